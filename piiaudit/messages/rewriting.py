"""A draft as a template: one person becomes the slot, and everyone and everything else is invented."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from random import Random
from typing import NamedTuple

import regex

from piiaudit.corpus import seeded
from piiaudit.corpus.model import Origin, Template
from piiaudit.corpus.slot_forms import SlotForm
from piiaudit.inputs.message_words import by_language, listed, pattern
from piiaudit.messages import words as lexicon
from piiaudit.messages.draft import Draft
from piiaudit.messages.identifiers import invent
from piiaudit.messages.people import MentionedPerson, NameMention, title_before
from piiaudit.messages.scan import outside

_LOCALES = {"de": "de_DE", "fr": "fr_FR", "es": "es_ES", "it": "it_IT", "nl": "nl_NL", "pt": "pt_PT"}
# Text that a file of templates would take for its own marks.
_LIKE_A_MARK = re.compile(r"\{(?=\{ *name *[|}]|\{pii:)", re.IGNORECASE)


class _Edit(NamedTuple):
    start: int
    end: int
    new: str | SlotForm
    is_pii: bool = True


def to_template(draft: Draft, real: Collection[str]) -> Template | None:
    """None without a person. `real` has the keys of all the names in the input, which no invented one may have."""
    if (audited := draft.audited) is None:
        return None
    random = Random(seeded.number(draft.seed, f"invented {draft.number}"))
    taken = {word.key for word in draft.words}
    edits = list(_identifiers(draft, random))
    for person in draft.people:
        name = "" if person is audited else _invented_name(draft, person, random, real, taken)
        for mention in person.mentions:
            form = person.form(mention)
            edits.append(_Edit(mention.start, mention.end, form.write(name) if name else form))
            edits += () if name else _for_anyone(draft, mention)
    parts, forms, position = [""], [], 0
    ranges: list[list[tuple[int, int]]] = [[]]
    for start, end, new, is_pii in sorted(edits, key=lambda edit: edit.start):
        parts[-1] += _LIKE_A_MARK.sub("{ ", draft.text[position:start])
        position = max(position, end)
        if isinstance(new, SlotForm):
            forms.append(new)
            parts.append("")
            ranges.append([])
        else:
            ranges[-1] += [(len(parts[-1]), len(parts[-1]) + len(new))] * is_pii
            parts[-1] += new
    parts[-1] += _LIKE_A_MARK.sub("{ ", draft.text[position:])
    origin = Origin(tuple(sorted(audited.finders)), draft.status == "accepted")
    pii = tuple(map(tuple, ranges))
    return Template(tuple(parts), pii, tuple(forms), draft.language, draft.thread, draft.kinds, origin)


def _identifiers(draft: Draft, random: Random) -> Iterator[_Edit]:
    """A value that comes up twice is replaced by the same one."""
    values: dict[str, str] = {}
    for start, end, kind in (*draft.identifiers, *_made_from_names(draft)):
        value = draft.text[start:end]
        invented = values.setdefault(value, re.sub("[{}]", "", invent(value, kind, random)))
        yield _Edit(start, end, invented, bool(invented))


def _made_from_names(draft: Draft) -> Iterator[tuple[int, int, str]]:
    """Such as aokafor, #AdaOkafor and Okafors."""
    names = [word for person in draft.people for mention in person.mentions for word in mention.words]
    keys = {word.key for word in names if len(word.key) > 2}
    for word in outside(draft.words, [mark[:2] for mark in draft.marks]):
        rests = [word.key.replace(key, "", 1) for key in keys if word.key.startswith(key) or word.key.endswith(key)]
        joined = any(rest in keys for rest in rests) or not keys.isdisjoint(map(lexicon.fold, word.text.split("-")[1:]))
        added = any(0 < len(rest) <= 2 and len(word.key) - len(rest) > 3 for rest in rests)
        if joined or (added and not lexicon.is_ordinary(word, draft.language)):
            yield word.start, word.end, "handle"


def _for_anyone(draft: Draft, mention: NameMention) -> Iterator[_Edit]:
    """A title or greeting that tells the sex gives way to one that fits every name, and is as plain a sign of one."""
    text, start = draft.text, mention.start
    words = by_language()["en"] | by_language().get(draft.language, {})
    if title := title_before(text, start, draft.language, "female", "male"):
        start = title.start()
        if title.end(1) + 1 < mention.start and text[title.end(1) : mention.start].strip():  # Frau Dr. Berg
            yield _Edit(start, title.end(1) + 1, "", False)
        else:
            dot = "." * (title[1].endswith(".") and not words["any_title"].endswith("."))
            yield _Edit(start, title.end(1), _cased(words["any_title"] + dot, title[1]), False)
    elif title := title_before(text, start, draft.language, "neutral"):
        start = title.start()
    greeting = regex.compile(rf"({pattern('gendered', language=draft.language)}) +\Z")
    if "any_greeting" in words and (found := greeting.search(text, max(0, start - 40), start)):
        yield _Edit(found.start(1), found.end(1), _cased(words["any_greeting"], found[1]), False)


def _cased(new: str, old: str) -> str:
    return new.lower() if old.islower() else new.upper() if old.isupper() and len(old) > 2 else new


def _invented_name(
    draft: Draft, person: MentionedPerson, random: Random, real: Collection[str], taken: set[str]
) -> str:
    def titled(sex: str) -> bool:
        return any(title_before(draft.text, each.start, draft.language, sex) for each in person.mentions)

    sex = next(filter(titled, ("female", "male")), None) or random.choice(("female", "male"))
    chosen = []
    for kind in (f"first_names_{sex}", "last_names"):
        pool = _pool(_LOCALES.get(draft.language, "en_GB"), kind)
        drawn = (random.choice(pool) for _ in range(100))
        # Where a long customer list has every usual name, one is made up of syllables.
        made_up = (invent("Ababab", "handle", random) for _ in range(100))
        free = (name for names in (drawn, made_up) for name in names if lexicon.fold(name) not in real)
        chosen.append(next(name for name in free if lexicon.fold(name) not in taken))
        taken.add(lexicon.fold(chosen[-1]))
    return " ".join(chosen)


@cache
def _pool(locale: str, kind: str) -> list[str]:
    import importlib

    provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
    return sorted(
        {name for name in getattr(provider, kind) if name.isalpha() and name.lower() not in listed("particle")}
    )
