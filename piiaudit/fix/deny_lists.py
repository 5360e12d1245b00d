"""Prepares a recipe's deny list: it gains the parts of its names, and for a validation loses the tested people."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from piiaudit.audit.plan import Plan
from piiaudit.audit.scoring.roles import CharacterRoles, visible_characters
from piiaudit.corpus.matcher.vocabulary import words_of
from piiaudit.corpus.model import Template
from piiaudit.corpus.name_parts import looks_full, split_names, words_of_name
from piiaudit.maskers.export_runtime.hiding import DenyList, whole_words
from piiaudit.presentation.wording import count

_WORD = re.compile(r"[^\W_]+")
_INITIALS = re.compile(r"[A-Za-z]|(\w\.)+")
# The limit on over-masking is lowered in steps of a tenth of a point.
_STEPS = 1000


@dataclass(frozen=True)
class ReducedDenyList:
    """A deny list as a validation runs it."""

    entries: tuple[str, ...]
    taken_off: int
    # At most this share of the validation's other text would also be hidden with the whole list.
    unmeasured_over_masking: float

    @property
    def note(self) -> str:
        """Say how the tested list differs from the one that is handed over."""
        note = (
            "A pass must hold for people who are not on the deny list. So the validation left out the entries that "
            f"share a word with a tested name: {self.taken_off:,} of "
            f"{count(self.taken_off + len(self.entries), 'name')}. Each part of a full name counts as a name here. The "
            "recipe that is handed over has the whole list."
        )
        if self.unmeasured_over_masking:
            note += (
                f" Those names would also hide up to {self.unmeasured_over_masking:.1%} of the other text, so the "
                "validation's limit on other text hidden is lower by that much."
            )
        return note


def with_name_parts(names: Sequence[str]) -> tuple[str, ...]:
    """Add each word of a full name, since a text seldom repeats all of it. Titles, initials and particles stay out."""
    parts = []
    for name in split_names([name for name in names if looks_full(name)]):
        further_words = (word for word in words_of_name(name.written) if word.lower() not in words_of("particle"))
        parts += [name.given, name.family, *further_words]
    return tuple(dict.fromkeys([*names, *(part for part in parts if part and not _INITIALS.fullmatch(part))]))


def without_tested_people(entries: Sequence[str], plan: Plan, *, widens: bool) -> ReducedDenyList:
    """Drop each entry that could hide a part of anybody's name in the plan. `widens` is the recipe's `whole_words`."""
    tested_words = {word for name in _tested_names(plan) for word in _words(name)}
    kept = tuple(entry for entry in entries if tested_words.isdisjoint(_words(entry)))
    taken_off = set(entries) - set(kept)
    hidden_share = _share_of_other_text_hidden(DenyList(taken_off), plan, widens) if taken_off else 0.0
    return ReducedDenyList(kept, len(taken_off), math.ceil(hidden_share * _STEPS) / _STEPS)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _tested_names(plan: Plan) -> Iterator[str]:
    for name in plan.form_names:
        yield from (name.written, name.given, name.family)
    for template in plan.templates.templates:
        for person in template.people:
            yield from (template.parts[part][start:end] for part, start, end in person)


def _share_of_other_text_hidden(deny_list: DenyList, plan: Plan, widens: bool) -> float:
    hidden = [_other_characters_hidden(deny_list, template, widens) for template in plan.templates.templates]
    if not any(hidden):
        return 0.0
    weights = np.ones(len(plan.forms))
    if plan.names.unit == "person":
        weights = plan.names.table["weight"].to_numpy(float)[plan.forms["name"]]
    uses = np.bincount(plan.cases.template, weights[plan.cases.form], plan.template_count)
    return float(uses @ hidden) / float(uses @ CharacterRoles(plan).outside)


def _other_characters_hidden(deny_list: DenyList, template: Template, widens: bool) -> int:
    """Count the characters of a template that the list hides, and that are nobody's name and no other PII."""
    total = 0
    for number, text in enumerate(template.parts):
        found = deny_list.find(text)
        if not found:
            continue
        is_hidden = np.zeros(len(text), bool)
        for start, end in whole_words(text, found) if widens else found:
            is_hidden[start:end] = True
        mentions = [(start, end) for person in template.people for part, start, end in person if part == number]
        for start, end in (*template.other_pii[number], *mentions):
            is_hidden[start:end] = False
        total += int((is_hidden & visible_characters(text)).sum())
    return total
