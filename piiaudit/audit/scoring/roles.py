"""Gives each character of an audit's sentences a role: part of somebody's name, other text, or ignored."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from piiaudit.audit.plan import Plan
from piiaudit.audit.targets import Targets
from piiaudit.corpus.model import Template
from piiaudit.corpus.name_parts import PersonName
from piiaudit.corpus.slot_forms import SlotForm
from piiaudit.scoring.spans import is_visible

# White space and other PII are ignored. A sentence's people have the roles from `_FIRST_PERSON` upwards.
_IGNORED, _OUTSIDE, _FIRST_PERSON = range(3)
# Roles are kept as bytes, because joining those is far quicker than joining arrays.
_ROLE = np.dtype(np.uint16)
_IGNORED_BYTES, _NAME_BYTES = (np.array(role, _ROLE).tobytes() for role in (_IGNORED, _FIRST_PERSON))
_CHUNK_CHARACTERS = 1_000_000
# Unicode has no white space above U+3000, so the last entry stands for every higher code point.
_IS_VISIBLE = np.array([is_visible(chr(code)) for code in range(0x3002)])


def visible_characters(text: str) -> np.ndarray:
    """Flag each character of a text that is not white space."""
    code_points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return _IS_VISIBLE.take(code_points, mode="clip")


def _name_roles(name: str) -> bytes:
    """Return the roles of text that is all somebody's name."""
    if name.isprintable():  # so its only white space is the plain one, and no array is needed
        return _IGNORED_BYTES.join([_NAME_BYTES * len(word) for word in name.split(" ")])
    return np.where(visible_characters(name), _FIRST_PERSON, _IGNORED).astype(_ROLE).tobytes()


def _slot_roles(slot: SlotForm, name: PersonName, title: str, degree: str) -> bytes:
    """Return the roles of what a slot holds. A title, a degree and the comma of "Okafor, Ada" tell nobody's name."""
    text = slot.write(name)
    if slot.takes_whole(name) and (title or degree):
        title, degree = slot.in_case(title), slot.in_case(degree)
        text = text.removesuffix(degree).replace(title, " " * len(title), 1).ljust(len(text))
    if slot.part == "reversed":
        text = text.replace(",", " ")
    return _name_roles(text)


def _part_roles(template: Template) -> list[bytes]:
    """Return the roles of each of a template's parts. A person's name counts even where it lies inside other PII."""
    parts = [np.full(len(part), _OUTSIDE, _ROLE) for part in template.parts]
    for roles, ranges in zip(parts, template.other_pii, strict=True):
        for start, end in ranges:
            roles[start:end] = _IGNORED
    first_role = _FIRST_PERSON + 1 if template.has_slot else _FIRST_PERSON
    for role, person in enumerate(template.people, first_role):
        for part, start, end in person:
            parts[part][start:end] = role
    for roles, text in zip(parts, template.parts, strict=True):
        roles[~visible_characters(text)] = _IGNORED
    return [roles.tobytes() for roles in parts]


@dataclass(frozen=True, eq=False)
class Chunk:
    """The texts of some sentences laid end to end, with a role for each character."""

    # For each sentence: its number in the plan, where its text starts in `roles`, and its length.
    sentences: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    roles: np.ndarray
    targets: Targets

    @cached_property
    def name_positions(self) -> np.ndarray:
        """The position of each character that is part of anybody's name, and must be hidden."""
        return np.flatnonzero(self.roles >= _FIRST_PERSON)

    @cached_property
    def name_targets(self) -> np.ndarray:
        """The target that each of `name_positions` belongs to."""
        sentences = self.sentences[np.searchsorted(self.starts, self.name_positions, "right") - 1]
        return np.asarray(self.targets.starts[sentences] + (self.roles[self.name_positions] - _FIRST_PERSON))

    @property
    def in_name(self) -> np.ndarray:
        """A flag for each character: it is part of an audited name."""
        flags = np.zeros(len(self.roles), bool)
        flags[self.name_positions] = self.targets.is_audited[self.name_targets]
        return flags

    @property
    def outside(self) -> np.ndarray:
        """A flag for each character: hiding it is over-masking."""
        return np.asarray(self.roles == _OUTSIDE)

    def span_positions(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return where the spans start and end in `roles`."""
        rows = np.searchsorted(self.sentences, spans["sentence"])
        if ((spans["start"] < 0) | (spans["start"] > spans["end"]) | (spans["end"] > self.lengths[rows])).any():
            raise ValueError("a span lies outside its text")
        return self.starts[rows] + spans["start"], self.starts[rows] + spans["end"]

    def touches_name(self, spans: np.ndarray) -> np.ndarray:
        """Flag the spans that hold at least one character of an audited name."""
        audited_positions = self.name_positions[self.targets.is_audited[self.name_targets]]
        starts, ends = self.span_positions(spans)
        return np.asarray(np.searchsorted(audited_positions, ends) > np.searchsorted(audited_positions, starts))


class CharacterRoles:
    """The roles of the characters of a plan's sentences, which are laid out a chunk at a time."""

    def __init__(self, plan: Plan) -> None:
        self._form_of, self._template_of = plan.sentences
        self.plan = plan
        self._form_names = plan.form_names
        self._titles = list(zip(plan.forms["title"].tolist(), plan.forms["degree"].tolist(), strict=True))
        self._templates = [_part_roles(template) for template in plan.templates.templates]
        slots = [template.forms or (SlotForm(),) * (len(template.parts) - 1) for template in plan.templates_to_fill]
        self._slot_kinds = list(dict.fromkeys(chain.from_iterable(slots)))
        # For each template, the position of each of its slots among those kinds.
        self._slots = [list(map(self._slot_kinds.index, forms)) for forms in slots]
        longest_form = max(map(len, plan.form_texts)) * _ROLE.itemsize
        sizes = [sum(map(len, parts)) + longest_form * (len(parts) - 1) for parts in self._templates]
        # For each template, about how long its longest sentence is.
        self._longest = np.array(sizes) // _ROLE.itemsize
        self.clusters = plan.templates.clusters
        # For each template, how many characters it has that are no name and no other PII.
        self.outside = np.array(
            [np.count_nonzero(np.frombuffer(b"".join(parts), _ROLE) == _OUTSIDE) for parts in self._templates]
        )

    def pages(self, sentences: np.ndarray) -> Iterator[slice]:
        """Cut these sentences into runs that each make a chunk of bounded size."""
        page_numbers = np.cumsum(self._longest[self._template_of[sentences]]) // _CHUNK_CHARACTERS
        firsts = np.flatnonzero(np.diff(page_numbers, prepend=-1)).tolist()
        return map(slice, firsts, [*firsts[1:], len(sentences)])

    def chunk(self, sentences: np.ndarray) -> Chunk:
        """Lay out these sentences, which must be in ascending order."""
        texts = []
        # A name's sentences follow one another, so each kind of slot is worked out once for them all.
        latest_form = -1
        filled: dict[int, bytes] = {}
        for form, template in zip(
            self._form_of[sentences].tolist(), self._template_of[sentences].tolist(), strict=True
        ):
            if form != latest_form:
                latest_form, filled = form, {}
            texts.append(self._sentence_roles(form, template, filled))
        lengths = np.fromiter(map(len, texts), int, len(texts)) // _ROLE.itemsize
        roles = np.frombuffer(b"".join(texts), _ROLE)
        return Chunk(sentences, np.cumsum(lengths) - lengths, lengths, roles, self.plan.targets)

    def _sentence_roles(self, form: int, template: int, filled: dict[int, bytes]) -> bytes:
        """Return the roles of a sentence. `filled` keeps those of this form in each kind of slot that it has met."""
        roles, *parts_after = self._templates[template]
        for slot, part_after in zip(self._slots[template], parts_after, strict=True):
            if slot not in filled:
                filled[slot] = _slot_roles(self._slot_kinds[slot], self._form_names[form], *self._titles[form])
            roles += filled[slot] + part_after
        return roles
