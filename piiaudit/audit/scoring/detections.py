"""One masker's raw results over a plan's sentences, as arrays that grow while the run goes on."""

import gc
import json
import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from piiaudit.alignment.ranges import hidden_ranges
from piiaudit.audit.plan import Plan
from piiaudit.audit.scoring.coverage import SPAN, CharacterRoles, Coverage, cover
from piiaudit.audit.setup import Settings
from piiaudit.engine.codec import failure_in
from piiaudit.maskers.base import Failure
from piiaudit.name_labels import is_person

# The label of what redacted text has hidden. It counts under either rule and at any threshold.
REDACTED = "(redacted)"


@contextmanager
def _without_collection() -> Iterator[None]:
    """A chunk's many short-lived lists set off full garbage collections, which took two thirds of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class Detections:
    def __init__(self, plan: Plan, layout: CharacterRoles, person_labels: Collection[str]) -> None:
        self._plan, self._layout = plan, layout
        self._person_labels = {REDACTED, *person_labels}
        self._labels: dict[str, int] = {}
        # One block that is filled as results come. Joining pieces would hold them twice, and room unused costs nothing.
        self._room, self._filled = np.empty(2 * plan.size, SPAN), 0
        self.attempted = np.zeros(plan.size, bool)
        self.scored = np.zeros(plan.size, bool)
        self.unscored: dict[int, str] = {}
        # What was said in place of a usable answer, for those of the unscored that had a reply.
        self.replies: dict[int, str] = {}
        self.redacts = False
        self._by_person = Coverage(plan.size, whole_only=True)
        self._widened: tuple[list[str], Coverage] | None = None
        self.by_any = Coverage(plan.size)

    @property
    def labels(self) -> list[str]:
        return list(self._labels)

    @property
    def spans(self) -> np.ndarray:
        return self._room[: self._filled]

    def person_labels(self, also: Collection[str] = ()) -> list[str]:
        """Of those that it has given."""
        return [label for label in self._labels if label in also or is_person(label, self._person_labels)]

    def is_person(self, spans: np.ndarray, also: Collection[str] = ()) -> np.ndarray:
        return self.has_label(spans, self.person_labels(also))

    def counted_labels(self, settings: Settings) -> list[str]:
        return self.labels if settings.rule == "any" else self.person_labels(settings.count_labels)

    def counts(self, spans: np.ndarray, settings: Settings) -> np.ndarray:
        """Which spans the rule accepts as hiding."""
        return self.has_label(spans, self.counted_labels(settings))

    def by_person(self, also: Collection[str] = ()) -> Coverage:
        labels = self.person_labels(also)
        if labels == self.person_labels():
            return self._by_person
        if self._widened is None or self._widened[0] != labels:
            self._widened = labels, cover(self._layout, self._plan.size, self.spans[self.has_label(self.spans, labels)])
        return self._widened[1]

    def has_label(self, spans: np.ndarray, labels: Collection[str]) -> np.ndarray:
        return np.array([label in labels for label in self._labels], bool)[spans["label"]]

    def add(self, results: Sequence[tuple[int, str]]) -> None:
        """Take in (sentence, encoded result). Only a failure is ever replaced, so no span goes stale."""
        ordered = sorted(dict(results).items())
        for start in range(0, len(ordered), self._layout.sentences_a_chunk):
            sentences, encoded = zip(*ordered[start : start + self._layout.sentences_a_chunk], strict=True)
            with _without_collection():
                self._add_chunk(sentences, json.loads(f"[{','.join(encoded)}]"))

    def _add_chunk(self, sentences: Sequence[int], results: list) -> None:
        rows, labels = [], self._labels
        unscored = {}
        for sentence, result in zip(sentences, results, strict=True):
            result = self._align(sentence, result) if isinstance(result, str) else failure_in(result) or result
            if isinstance(result, Failure):
                unscored[sentence] = result.reason
                if result.reply is not None:
                    self.replies[sentence] = result.reply
                continue
            for start, end, label, score in result:
                rows.append((sentence, start, end, labels.setdefault(str(label), len(labels)), score, False))
        chunk = self._layout.chunk(np.array(sentences))
        spans = np.array(rows, SPAN)
        spans["on_name"] = chunk.touches_name(spans)
        self.by_any.add(chunk, spans)
        self._by_person.add(chunk, spans[self.is_person(spans)])
        self._widened = None
        end = self._filled + len(spans)
        if end > len(self._room):
            kept, self._room = self.spans, np.empty(2 * end, SPAN)
            self._room[: self._filled] = kept
        self._room[self._filled : end], self._filled = spans, end
        for retried in chunk.sentences[self.attempted[chunk.sentences]].tolist():
            self.unscored.pop(retried, None)
        self.unscored.update(unscored)
        self.attempted[chunk.sentences] = self.scored[chunk.sentences] = True
        self.scored[list(unscored)] = False

    def _align(self, sentence: int, redacted: str) -> list | Failure:
        self.redacts = True
        name, template = self._plan.sentence(sentence)
        found = hidden_ranges(template.fill(name), redacted, template.name_ranges(name))
        if isinstance(found, Failure):
            return Failure(found.reason, redacted)
        return [(*at, REDACTED, math.inf) for at in found]
