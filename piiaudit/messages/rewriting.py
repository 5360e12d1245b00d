"""This step rewrites a draft as a template: one person becomes the slot, and all other personal data is invented."""

import importlib
import re
from collections.abc import Collection, Iterator
from functools import cache
from random import Random
from typing import NamedTuple

import regex

from piiaudit.corpus import seeded
from piiaudit.corpus.model import Origin, Template
from piiaudit.corpus.slot_forms import SlotForm
from piiaudit.inputs.message_words import by_language, pattern, words_of_kind
from piiaudit.messages import words as lexicon
from piiaudit.messages.draft import Draft
from piiaudit.messages.identifiers import Identifier, invent
from piiaudit.messages.people import MentionedPerson, NameMention, title_before

_LOCALES = {"de": "de_DE", "fr": "fr_FR", "es": "es_ES", "it": "it_IT", "nl": "nl_NL", "pt": "pt_PT"}
# Text that a file of templates would take for its own marks.
_LIKE_A_MARK = re.compile(r"\{(?=\{ *name *[|}]|\{pii:)", re.IGNORECASE)


class _Edit(NamedTuple):
    start: int
    end: int
    replacement: str | SlotForm
    is_pii: bool = True


def to_template(draft: Draft, real_name_keys: Collection[str]) -> Template:
    """Return a draft that names somebody as a template.

    `real_name_keys` has the keys of all the names in the input, which no invented name may have.
    """
    assert draft.audited is not None
    random = Random(seeded.number(draft.seed, f"invented {draft.number}"))
    edits = [*_identifier_edits(draft, random), *_name_edits(draft, random, real_name_keys)]
    parts, other_pii, forms = _apply(edits, draft.text)
    return Template(
        parts=tuple(parts),
        other_pii=tuple(map(tuple, other_pii)),
        forms=tuple(forms),
        language=draft.language,
        message=draft.thread,
        kinds=draft.kinds,
        origin=Origin(found_by=tuple(sorted(draft.audited.finders)), reviewed=draft.status == "accepted"),
    )


def _apply(edits: list[_Edit], text: str) -> tuple[list[str], list[list[tuple[int, int]]], list[SlotForm]]:
    """Return the parts of the text between the slots, the ranges of invented PII in each, and each slot's form."""
    parts = [""]
    other_pii: list[list[tuple[int, int]]] = [[]]
    forms = []
    position = 0
    for start, end, replacement, is_pii in sorted(edits, key=lambda edit: edit.start):
        parts[-1] += _LIKE_A_MARK.sub("{ ", text[position:start])
        position = max(position, end)
        if isinstance(replacement, SlotForm):
            forms.append(replacement)
            parts.append("")
            other_pii.append([])
        else:
            if is_pii:
                other_pii[-1].append((len(parts[-1]), len(parts[-1]) + len(replacement)))
            parts[-1] += replacement
    parts[-1] += _LIKE_A_MARK.sub("{ ", text[position:])
    return parts, other_pii, forms


def _name_edits(draft: Draft, random: Random, real_name_keys: Collection[str]) -> Iterator[_Edit]:
    """Yield a slot for each mention of the audited person, and an invented name for each of anyone else."""
    taken = {word.key for word in draft.words}
    for person in draft.people:
        if person is draft.audited:
            for mention in person.mentions:
                yield _Edit(mention.start, mention.end, person.form(mention))
                yield from _gender_neutral_edits(draft, mention)
        else:
            name = _invented_name(draft, person, random, real_name_keys, taken)
            for mention in person.mentions:
                yield _Edit(mention.start, mention.end, person.form(mention).write(name))


def _identifier_edits(draft: Draft, random: Random) -> Iterator[_Edit]:
    """Yield an invented value for each identifier. A value that comes up twice is replaced by the same one."""
    values: dict[str, str] = {}
    for start, end, kind in (*draft.identifiers, *_made_from_names(draft)):
        value = draft.text[start:end]
        invented = values.setdefault(value, re.sub("[{}]", "", invent(value, kind, random)))
        yield _Edit(start, end, invented, is_pii=bool(invented))


def _made_from_names(draft: Draft) -> Iterator[Identifier]:
    """Yield the unmarked words that hold a name of the message, such as aokafor, #AdaOkafor and Okafors."""
    names = [word for person in draft.people for mention in person.mentions for word in mention.words]
    keys = {word.key for word in names if len(word.key) > 2}
    for word in draft.unmarked_words:
        if _is_made_from(word, keys, draft.language):
            yield Identifier(word.start, word.end, "handle")


def _is_made_from(word: lexicon.Word, name_keys: set[str], language: str) -> bool:
    affixes = [word.key.replace(key, "", 1) for key in name_keys if word.key.startswith(key) or word.key.endswith(key)]
    after_hyphens = [lexicon.fold(part) for part in word.text.split("-")[1:]]
    if not name_keys.isdisjoint([*affixes, *after_hyphens]):
        return True
    has_short_affix = any(0 < len(affix) <= 2 and len(word.key) - len(affix) > 3 for affix in affixes)
    return has_short_affix and not lexicon.is_ordinary(word, language)


def _gender_neutral_edits(draft: Draft, mention: NameMention) -> Iterator[_Edit]:
    """Replace a title or greeting that tells the sex with one that fits every name, and is as plain a sign of one."""
    words = by_language()["en"] | by_language().get(draft.language, {})
    gendered_title = title_before(draft.text, mention.start, draft.language, "female", "male")
    if gendered_title:
        yield _neutral_title_edit(draft.text, gendered_title, words["any_title"])
    if "any_greeting" not in words:
        return
    title = gendered_title or title_before(draft.text, mention.start, draft.language, "neutral")
    start = title.start() if title else mention.start
    gendered_greeting = regex.compile(rf"({pattern('gendered', language=draft.language)}) +\Z")
    if greeting := gendered_greeting.search(draft.text, max(0, start - 40), start):
        neutral = _in_case_of(greeting[1], words["any_greeting"])
        yield _Edit(greeting.start(1), greeting.end(1), neutral, is_pii=False)


def _neutral_title_edit(text: str, title: regex.Match[str], neutral: str) -> _Edit:
    has_second_title = text[title.end(1) : title.end()].strip() != ""
    if has_second_title:  # "Frau Dr. Berg" needs no other
        return _Edit(title.start(), title.end(1) + 1, "", is_pii=False)
    if title[1].endswith(".") and not neutral.endswith("."):
        neutral += "."
    return _Edit(title.start(), title.end(1), _in_case_of(title[1], neutral), is_pii=False)


def _in_case_of(original: str, replacement: str) -> str:
    if original.islower():
        return replacement.lower()
    if original.isupper() and len(original) > 2:
        return replacement.upper()
    return replacement


def _invented_name(
    draft: Draft, person: MentionedPerson, random: Random, real_name_keys: Collection[str], taken: set[str]
) -> str:
    """Invent a full name that suits the language and the person's title, and add the keys of its parts to `taken`."""

    def is_free(name: str) -> bool:
        key = lexicon.fold(name)
        return key not in real_name_keys and key not in taken

    sex = _sex_by_title(draft, person) or random.choice(("female", "male"))
    parts = []
    for kind in (f"first_names_{sex}", "last_names"):
        candidates = _candidate_names(_faker_names(_LOCALES.get(draft.language, "en_GB"), kind), random)
        part = next(filter(is_free, candidates))
        parts.append(part)
        taken.add(lexicon.fold(part))
    return " ".join(parts)


def _sex_by_title(draft: Draft, person: MentionedPerson) -> str | None:
    for sex in ("female", "male"):
        if any(title_before(draft.text, mention.start, draft.language, sex) for mention in person.mentions):
            return sex
    return None


def _candidate_names(pool: list[str], random: Random) -> Iterator[str]:
    for _ in range(100):
        yield random.choice(pool)
    # Where a long customer list has every usual name, one is made up of syllables.
    for _ in range(100):
        yield invent("Ababab", "handle", random)


@cache
def _faker_names(locale: str, kind: str) -> list[str]:
    provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
    return sorted(
        {name for name in getattr(provider, kind) if name.isalpha() and name.lower() not in words_of_kind("particle")}
    )
