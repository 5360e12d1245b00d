"""Works out which characters a masker's spans cover, once for all thresholds.

This is `scoring.spans.covers` on arrays, for a million sentences at a time. A property test holds the two together.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from piiaudit.alignment.char_ranges import Range
from piiaudit.audit.plan import Plan
from piiaudit.scoring.spans import is_visible

# A span's `label` indexes its masker's list of labels.
SPAN = np.dtype(
    [("sentence", "i4"), ("start", "i4"), ("end", "i4"), ("label", "i4"), ("score", "f8"), ("on_name", "?")]
)
# A run of characters outside the name, in one sentence, that are hidden up to the same score.
_PIECE = np.dtype([("sentence", "i4"), ("characters", "i4"), ("score", "f8")])
_IGNORED, _NAME, _OUTSIDE = range(3)
_CHUNK_CHARACTERS = 1_000_000


def _roles(text: str, role: int, ignored: Sequence[Range] = ()) -> bytes:
    """Give each character of the text this role, except white space and the `ignored` ranges."""
    roles = bytearray(role if is_visible(character) else _IGNORED for character in text)
    for start, end in ignored:
        roles[start:end] = bytes(len(roles[start:end]))
    return bytes(roles)


@dataclass(frozen=True, eq=False)
class Chunk:
    """The texts of some sentences laid end to end, with a role for each character."""

    # For each sentence: its number in the plan, where its text starts in `roles`, and its length.
    sentences: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    roles: np.ndarray

    @property
    def in_name(self) -> np.ndarray:
        """A flag for each character: it is part of the name, and must be hidden."""
        return np.asarray(self.roles == _NAME)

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
        """Flag the spans that hold at least one character of the name."""
        name_characters_before = np.concatenate(([0], np.cumsum(self.in_name)))
        starts, ends = self.span_positions(spans)
        return np.asarray(name_characters_before[ends] > name_characters_before[starts])


class CharacterRoles:
    """The role of each character of a plan's sentences: name, outside the name, or ignored (spaces, other PII)."""

    def __init__(self, plan: Plan) -> None:
        self._form_of, self._template_of = plan.sentences
        self._plan = plan
        self._forms = [_roles(form, _NAME) for form in plan.form_texts]
        self._templates = [
            [_roles(part, _OUTSIDE, pii) for part, pii in zip(template.parts, template.other_pii, strict=True)]
            for template in plan.templates.templates
        ]
        longest_form = max(map(len, self._forms))
        longest = max(sum(map(len, parts)) + longest_form * (len(parts) - 1) for parts in self._templates)
        self.sentences_per_chunk = max(1, _CHUNK_CHARACTERS // longest)
        self.clusters = plan.templates.clusters
        # For each template, how many characters it has outside the name.
        self.outside = np.array([sum(part.count(_OUTSIDE) for part in parts) for parts in self._templates])

    def chunk(self, sentences: np.ndarray) -> Chunk:
        """Lay out these sentences, which must be in ascending order."""
        to_fill = self._plan.templates_to_fill
        texts = []
        for form, template in zip(
            self._form_of[sentences].tolist(), self._template_of[sentences].tolist(), strict=True
        ):
            if to_fill[template].forms:
                texts.append(self._roles_with_slot_forms(form, template))
            else:
                texts.append(self._forms[form].join(self._templates[template]))
        lengths = np.fromiter(map(len, texts), int, len(texts))
        return Chunk(sentences, np.cumsum(lengths) - lengths, lengths, np.frombuffer(b"".join(texts), np.uint8))

    def _roles_with_slot_forms(self, form: int, template: int) -> bytes:
        """Return the roles of a sentence whose slots write the name in their own ways, such as surname first."""
        to_fill = self._plan.templates_to_fill[template]
        roles, *parts_after = self._templates[template]
        names = to_fill.written(self._plan.form_texts[form])
        for slot, name, part_after in zip(to_fill.forms, names, parts_after, strict=True):
            # The comma of "Okafor, Ada" is the slot's, and tells nobody's name.
            commas = [(i, i + 1) for i, sign in enumerate(name) if sign == "," and slot.part == "reversed"]
            roles += _roles(name, _NAME, commas) + part_after
        return roles


class Coverage:
    """For each sentence, the highest threshold at which a set of spans still covers the name.

    `whole_name_score` is that for all of the name, and `any_part_score` for any of it.
    Minus infinity means that no threshold would do.
    """

    def __init__(self, size: int, *, whole_only: bool = False) -> None:
        self.whole_name_score = np.full(size, -np.inf)
        self.any_part_score = np.full(0 if whole_only else size, -np.inf)
        self._pieces = [np.empty(0, _PIECE)]

    def add(self, chunk: Chunk, spans: np.ndarray) -> None:
        """Take in all the spans of the chunk's sentences."""
        best = _best_scores(chunk, spans)
        in_name = chunk.in_name
        self.whole_name_score[chunk.sentences] = np.minimum.reduceat(np.where(in_name, best, np.inf), chunk.starts)
        if len(self.any_part_score):
            self.any_part_score[chunk.sentences] = np.maximum.reduceat(np.where(in_name, best, -np.inf), chunk.starts)
        self._add_over_masking(chunk, best)

    def _add_over_masking(self, chunk: Chunk, best: np.ndarray) -> None:
        hidden = np.flatnonzero(chunk.outside & (best > -np.inf))
        if not len(hidden):
            return
        sentences = chunk.sentences[np.searchsorted(chunk.starts, hidden, "right") - 1]
        scores = best[hidden]
        starts_a_piece = np.r_[True, (sentences[1:] != sentences[:-1]) | (scores[1:] != scores[:-1])]
        firsts = np.flatnonzero(starts_a_piece)
        pieces = np.empty(len(firsts), _PIECE)
        pieces["sentence"] = sentences[firsts]
        pieces["score"] = scores[firsts]
        pieces["characters"] = np.diff(firsts, append=len(hidden))
        self._pieces.append(pieces)

    def over_masked(self, threshold: float) -> np.ndarray:
        """Return, for each sentence, how many characters outside the name are hidden."""
        all_pieces = np.concatenate(self._pieces)
        self._pieces = [all_pieces]  # so that the next call has less to join
        pieces = all_pieces[all_pieces["score"] >= threshold]
        hidden = np.zeros(len(self.whole_name_score), np.int32)
        np.add.at(hidden, pieces["sentence"], pieces["characters"])
        return hidden.astype(np.min_scalar_type(hidden.max()))


def _best_scores(chunk: Chunk, spans: np.ndarray) -> np.ndarray:
    """Return, for each character of the chunk, the highest score of a span on it, or minus infinity."""
    starts, ends = chunk.span_positions(spans)
    lengths = ends - starts
    # Every span's positions, laid end to end.
    positions = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    best = np.full(len(chunk.roles), -np.inf)
    np.maximum.at(best, positions, np.repeat(spans["score"], lengths))
    return best


def cover(layout: CharacterRoles, size: int, spans: np.ndarray) -> Coverage:
    """Work out the coverage of any set of spans, such as those of two maskers together."""
    coverage = Coverage(size)
    spans = spans[np.argsort(spans["sentence"], kind="stable")]
    sentences = np.unique(spans["sentence"])
    for start in range(0, len(sentences), layout.sentences_per_chunk):
        batch = sentences[start : start + layout.sentences_per_chunk]
        first, last = np.searchsorted(spans["sentence"], (batch[0], batch[-1] + 1))
        coverage.add(layout.chunk(batch), spans[first:last])
    return coverage
