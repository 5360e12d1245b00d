"""Which characters a masker's spans cover, worked out once for every threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import add

import numpy as np

from piiaudit.audit.plan import Plan

# A span's `label` indexes its masker's list of labels.
SPAN = np.dtype(
    [("sentence", "i4"), ("start", "i4"), ("end", "i4"), ("label", "i4"), ("score", "f8"), ("on_name", "?")]
)
_PIECE = np.dtype([("sentence", "i4"), ("characters", "i4"), ("score", "f8")])
_IGNORED, _NAME, _OUTSIDE = range(3)
_CHUNK_CHARACTERS = 1_000_000


def _roles(text: str, role: int, ignored: Sequence[tuple[int, int]] = ()) -> bytes:
    roles = bytearray(_IGNORED if character.isspace() else role for character in text)
    for start, end in ignored:
        roles[start:end] = bytes(len(roles[start:end]))
    return bytes(roles)


@dataclass(frozen=True, eq=False)
class Chunk:
    """The texts of some sentences laid end to end, with a role for each character."""

    sentences: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    roles: np.ndarray

    @property
    def in_name(self) -> np.ndarray:
        return np.asarray(self.roles == _NAME)

    @property
    def outside(self) -> np.ndarray:
        return np.asarray(self.roles == _OUTSIDE)

    def place(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = np.searchsorted(self.sentences, spans["sentence"])
        if ((spans["start"] < 0) | (spans["start"] > spans["end"]) | (spans["end"] > self.lengths[rows])).any():
            raise ValueError("a span lies outside its text")
        return self.starts[rows] + spans["start"], self.starts[rows] + spans["end"]

    def touches_name(self, spans: np.ndarray) -> np.ndarray:
        before = np.concatenate(([0], np.cumsum(self.in_name)))
        starts, ends = self.place(spans)
        return np.asarray(before[ends] > before[starts])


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
        self.sentences_a_chunk = max(1, _CHUNK_CHARACTERS // longest)
        self.clusters = plan.templates.clusters
        self.outside = np.array([sum(part.count(_OUTSIDE) for part in parts) for parts in self._templates])

    def chunk(self, sentences: np.ndarray) -> Chunk:
        """`sentences` must be in ascending order."""
        forms, templates = self._form_of[sentences], self._template_of[sentences]
        to_fill = self._plan.to_fill
        texts = [
            self._in_forms(f, t) if to_fill[t].forms else self._forms[f].join(self._templates[t])
            for f, t in zip(forms.tolist(), templates.tolist(), strict=True)
        ]
        lengths = np.fromiter(map(len, texts), int, len(texts))
        return Chunk(sentences, np.cumsum(lengths) - lengths, lengths, np.frombuffer(b"".join(texts), np.uint8))

    def _in_forms(self, form: int, template: int) -> bytes:
        roles = []
        filled = self._plan.to_fill[template]
        for slot, written in zip(filled.forms, filled.written(self._plan.form_texts[form]), strict=True):
            # The comma of "Okafor, Ada" is the slot's, and tells nobody's name.
            commas = [(at, at + 1) for at, sign in enumerate(written) if sign == "," and slot.part == "reversed"]
            roles.append(_roles(written, _NAME, commas))
        return b"".join(map(add, self._templates[template], [*roles, b""]))


class Coverage:
    """For each sentence, the highest threshold at which some spans still cover all of the name, or any of it."""

    def __init__(self, size: int, *, whole_only: bool = False) -> None:
        self.whole = np.full(size, -np.inf)
        self.some = np.full(0 if whole_only else size, -np.inf)
        self._pieces = [np.empty(0, _PIECE)]

    def add(self, chunk: Chunk, spans: np.ndarray) -> None:
        starts, ends = chunk.place(spans)
        lengths = ends - starts
        covered = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
        best = np.full(len(chunk.roles), -np.inf)
        np.maximum.at(best, covered, np.repeat(spans["score"], lengths))

        name = chunk.in_name
        self.whole[chunk.sentences] = np.minimum.reduceat(np.where(name, best, np.inf), chunk.starts)
        if len(self.some):
            self.some[chunk.sentences] = np.maximum.reduceat(np.where(name, best, -np.inf), chunk.starts)

        # Hidden characters outside the name, kept as runs of one sentence and one score.
        over = np.flatnonzero(chunk.outside & (best > -np.inf))
        if len(over):
            sentences, scores = chunk.sentences[np.searchsorted(chunk.starts, over, "right") - 1], best[over]
            firsts = np.flatnonzero(np.r_[True, (sentences[1:] != sentences[:-1]) | (scores[1:] != scores[:-1])])
            pieces = np.empty(len(firsts), _PIECE)
            pieces["sentence"], pieces["score"] = sentences[firsts], scores[firsts]
            pieces["characters"] = np.diff(firsts, append=len(over))
            self._pieces.append(pieces)

    def over_masked(self, threshold: float) -> np.ndarray:
        """For each sentence, how many characters outside the name are hidden."""
        self._pieces = [np.concatenate(self._pieces)]
        pieces = self._pieces[0][self._pieces[0]["score"] >= threshold]
        hidden = np.zeros(len(self.whole), np.int32)
        np.add.at(hidden, pieces["sentence"], pieces["characters"])
        return hidden.astype(np.min_scalar_type(hidden.max()))


def cover(layout: CharacterRoles, size: int, spans: np.ndarray) -> Coverage:
    """The coverage of any set of spans, such as those of two maskers together."""
    coverage = Coverage(size)
    spans = spans[np.argsort(spans["sentence"], kind="stable")]
    sentences = np.unique(spans["sentence"])
    for start in range(0, len(sentences), layout.sentences_a_chunk):
        some = sentences[start : start + layout.sentences_a_chunk]
        first, last = np.searchsorted(spans["sentence"], (some[0], some[-1] + 1))
        coverage.add(layout.chunk(some), spans[first:last])
    return coverage
