"""This step rewrites a draft as a template: one person becomes the slot, and all other personal data is invented."""

import importlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from random import Random
from typing import NamedTuple

from piiaudit.corpus import seeded
from piiaudit.corpus.model import Origin, PartRange, Template
from piiaudit.corpus.slot_forms import SlotForm
from piiaudit.inputs.message_words import words_of_kind
from piiaudit.messages import words as lexicon
from piiaudit.messages.certainty import Certainty
from piiaudit.messages.draft import Draft
from piiaudit.messages.identifiers import Identifier, invent
from piiaudit.messages.people import MentionedPerson, title_before
from piiaudit.messages.titles import SEXES, title_replacements

_LOCALES = {"de": "de_DE", "fr": "fr_FR", "es": "es_ES", "it": "it_IT", "nl": "nl_NL", "pt": "pt_PT"}
# Text that a file of templates would take for its own marks.
_LIKE_A_MARK = re.compile(r"\{(?=\{ *name *[|}]|\{pii:|\{other\d*:)", re.IGNORECASE)
_LONGEST_WORD = 100


class _Edit(NamedTuple):
    start: int
    end: int
    replacement: str | SlotForm
    # What a replacement is marked as: other PII, or a mention of the other person with this number, or neither.
    is_pii: bool = False
    person: int | None = None


def to_template(draft: Draft, real_name_keys: Collection[str]) -> Template:
    """Return a draft that names somebody as a template.

    `real_name_keys` has the keys of all the names in the input, which no invented name may have.
    """
    assert draft.audited is not None
    random = Random(seeded.number(draft.seed, f"invented {draft.number}"))
    edits = [*_identifier_edits(draft, random), *_name_edits(draft, random, real_name_keys)]
    return replace(
        _apply(edits, draft.text),
        language=draft.language,
        message=draft.thread,
        kinds=draft.kinds,
        origin=Origin(found_by=tuple(sorted(draft.audited.finders)), reviewed=draft.status == "accepted"),
    )


def _apply(edits: list[_Edit], text: str) -> Template:
    """Return the text with these edits as a template, with its slots and its marks."""
    pieces_by_part: list[list[str]] = [[]]
    other_pii: list[list[tuple[int, int]]] = [[]]
    people: dict[int, list[PartRange]] = defaultdict(list)
    forms = []
    position = 0
    part_length = 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        kept = _LIKE_A_MARK.sub("{ ", text[position : edit.start])
        pieces_by_part[-1].append(kept)
        position = max(position, edit.end)
        if isinstance(edit.replacement, SlotForm):
            forms.append(edit.replacement)
            pieces_by_part.append([])
            other_pii.append([])
            part_length = 0
            continue
        pieces_by_part[-1].append(edit.replacement)
        start = part_length + len(kept)
        part_length = start + len(edit.replacement)
        if edit.person is not None:
            people[edit.person].append(PartRange(len(forms), start, part_length))
        elif edit.is_pii:
            other_pii[-1].append((start, part_length))
    pieces_by_part[-1].append(_LIKE_A_MARK.sub("{ ", text[position:]))
    return Template(
        parts=tuple(map("".join, pieces_by_part)),
        other_pii=tuple(map(tuple, other_pii)),
        forms=tuple(forms),
        people=tuple(map(tuple, people.values())),
    )


def _name_edits(draft: Draft, random: Random, real_name_keys: Collection[str]) -> Iterator[_Edit]:
    """Yield a slot for each mention of the audited person, and an invented name for each of anyone else.

    What may be no person at all is replaced too, in case it is one. But it is marked as other PII, so that no masker
    fails for a name that stands where a product or a place stood.
    """
    taken = {word.key for word in draft.words}
    for number, person in enumerate(draft.people):
        mentions = zip(person.mentions, person.forms(), strict=True)
        if person is draft.audited:
            sex = random.choice(SEXES)
            for mention, form in mentions:
                yield _Edit(mention.start, mention.end, form)
                for start, end, title in title_replacements(draft.text, mention.start, draft.language, sex):
                    yield _Edit(start, end, title)
            continue
        name = _invented_name(draft, person, random, real_name_keys, taken)
        is_certain = draft.certainty(person) is Certainty.CERTAIN
        for mention, form in mentions:
            if is_certain:
                yield _Edit(mention.start, mention.end, form.write(name), person=number)
            else:
                yield _Edit(mention.start, mention.end, form.write(name), is_pii=True)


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
    splits = [(word.key[:length], word.key[length:]) for length in range(min(len(word.key), _LONGEST_WORD) + 1)]
    affixes = [end for start, end in splits if start in name_keys] + [
        start for start, end in splits if end in name_keys
    ]
    after_hyphens = [lexicon.fold(part) for part in word.text.split("-")[1:]]
    if not name_keys.isdisjoint([*affixes, *after_hyphens]):
        return True
    has_short_affix = any(0 < len(affix) <= 2 and len(word.key) - len(affix) > 3 for affix in affixes)
    return has_short_affix and not lexicon.is_ordinary(word, language)


def _invented_name(
    draft: Draft, person: MentionedPerson, random: Random, real_name_keys: Collection[str], taken: set[str]
) -> str:
    """Invent a full name that suits the language and the person's title, and add the keys of its parts to `taken`."""

    def is_free(name: str) -> bool:
        key = lexicon.fold(name)
        return key not in real_name_keys and key not in taken

    sex = _sex_by_title(draft, person) or random.choice(SEXES)
    parts = []
    for kind in (f"first_names_{sex}", "last_names"):
        candidates = _candidate_names(_faker_names(_LOCALES.get(draft.language, "en_GB"), kind), random)
        part = next(filter(is_free, candidates))
        parts.append(part)
        taken.add(lexicon.fold(part))
    return " ".join(parts)


def _sex_by_title(draft: Draft, person: MentionedPerson) -> str | None:
    for sex in SEXES:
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
