"""Scores a masker's person entities by precision, recall and F1, matched by coverage and by exact span."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from piiaudit.alignment.char_ranges import Range
from piiaudit.maskers.base import Failure, Result, Span
from piiaudit.name_labels import USUAL, is_person
from piiaudit.scoring.diagnostics import (
    DiscardedByThreshold,
    UncountedLabels,
    discarded_by_threshold,
    uncounted_labels,
)
from piiaudit.scoring.spans import REDACTED, covers, overlap, overlapping, reaching, to_spans, trimmed
from piiaudit.studies.passages.model import FilledPassage

Matching = Literal["coverage", "exact"]
MATCHINGS: tuple[Matching, ...] = ("coverage", "exact")
METRICS = ("precision", "recall", "f1")
# The columns that count gold entities, true positives and false positives.
COUNTS = ["entities", "found", "false"]


@dataclass(frozen=True, eq=False)
class Scores:
    """The counts for one masker's answers under one matching, by text and by entity."""

    # A row a text that has an answer, indexed by its place among the cases: group, document, scored, then COUNTS
    # (zero where unscored).
    texts: pd.DataFrame
    # A row an entity of a scored text: case, group, name, start, end, found.
    entities: pd.DataFrame
    # Why texts are unscored, with how many.
    unscored: dict[str, int]
    redacted: bool
    discarded: DiscardedByThreshold | None = None
    uncounted: UncountedLabels | None = None


def metrics(entities: ArrayLike, found: ArrayLike, false: ArrayLike) -> dict[str, np.ndarray]:
    """Return precision, recall and F1. Each is NaN with nothing to divide by: no predictions is no data, not 0."""
    gold, hits, extra = (np.asarray(count, dtype=float) for count in (entities, found, false))
    with np.errstate(invalid="ignore"):
        return {"precision": hits / (hits + extra), "recall": hits / gold, "f1": 2 * hits / (gold + hits + extra)}


def score(
    cases: Sequence[FilledPassage],
    results: Sequence[Result | None],
    person_labels: Collection[str] = (USUAL,),
    threshold: float = 0.0,
) -> dict[Matching, Scores]:
    """Score one masker's results under each matching. A case whose result is None has not been run, and is skipped."""
    person_labels = {REDACTED, *person_labels}
    tables = {matching: _ScoreTables() for matching in MATCHINGS}
    causes = _MissCauses(person_labels, threshold)
    unscored: Counter[str] = Counter()
    for index, (case, result) in enumerate(zip(cases, results, strict=True)):
        if result is None:
            continue
        gold = [(entity.start, entity.end) for entity in case.entities]
        spans = to_spans(case.text, result, gold)
        if isinstance(spans, Failure):
            unscored[spans.reason] += 1
            for table in tables.values():
                table.add_unscored(index, case)
            continue
        predicted = [span for span in reaching(spans, threshold) if is_person(span.label, person_labels)]
        matches = match(case.text, gold, predicted)
        for matching, (found, false_positives) in matches.items():
            tables[matching].add_scored(index, case, found, false_positives)
        covered, _ = matches["coverage"]
        causes.add(case.text, gold, covered, spans)
    redacted = any(isinstance(result, str) for result in results)
    return {
        matching: Scores(
            texts=table.texts(),
            entities=table.entities(),
            unscored=dict(unscored),
            redacted=redacted,
            discarded=causes.discarded(),
            uncounted=causes.uncounted(),
        )
        for matching, table in tables.items()
    }


def match(text: str, gold: Sequence[Range], predicted: Sequence[Span]) -> dict[Matching, tuple[list[bool], int]]:
    """Return, for each matching, which gold entities were found and the number of false positives."""
    guesses = _as_entities(text, gold, predicted)
    covered = [covers(text, entity, predicted) for entity in gold]
    on_no_entity = sum(not any(overlap(guess, entity) for entity in gold) for guess in guesses)
    exact = [entity in guesses for entity in gold]
    return {"coverage": (covered, on_no_entity), "exact": (exact, len(guesses) - sum(exact))}


def _as_entities(text: str, gold: Sequence[Range], predicted: Sequence[Span]) -> list[Range]:
    """Join spans that overlap or have only spaces between them, as a first name and a surname often do."""
    places = {trimmed(text, (span.start, span.end)) for span in predicted}
    entities: list[Range] = []
    for place in sorted(place for place in places if place is not None):
        if entities and _continues(text, gold, entities[-1], place):
            start, end = entities[-1]
            entities[-1] = (start, max(end, place[1]))
        else:
            entities.append(place)
    return entities


def _continues(text: str, gold: Sequence[Range], previous: Range, following: Range) -> bool:
    """Tell whether two predictions are parts of one entity."""
    if overlap(previous, following):
        return True
    # A span that is already a whole name is not spoiled by its neighbour.
    if previous in gold or following in gold:
        return False
    return not text[previous[1] : following[0]].strip(" ")


class _ScoreTables:
    """Collects the rows of `Scores.texts` and `Scores.entities` under one matching."""

    def __init__(self) -> None:
        self._texts: list[tuple[object, ...]] = []
        self._entities: list[tuple[object, ...]] = []

    def add_unscored(self, index: int, case: FilledPassage) -> None:
        self._texts.append((index, case.group, case.document, False, 0, 0, 0))

    def add_scored(self, index: int, case: FilledPassage, found: Sequence[bool], false_positives: int) -> None:
        self._texts.append((index, case.group, case.document, True, len(found), sum(found), false_positives))
        for entity, is_found in zip(case.entities, found, strict=True):
            self._entities.append((index, case.group, entity.name, entity.start, entity.end, is_found))

    def texts(self) -> pd.DataFrame:
        table = pd.DataFrame(self._texts, columns=["case", "group", "document", "scored", *COUNTS])
        return table.astype({"scored": bool} | dict.fromkeys(COUNTS, int)).set_index("case")

    def entities(self) -> pd.DataFrame:
        table = pd.DataFrame(self._entities, columns=["case", "group", "name", "start", "end", "found"])
        return table.astype({"found": bool})


@dataclass
class _MissCauses:
    """Counts the entities that are missed only because of the threshold, or of a label that does not count."""

    person_labels: Collection[str]
    threshold: float
    entities: int = 0
    under_threshold: int = 0
    by_other_label: Counter[str] = field(default_factory=Counter)
    # The scores of the spans on entities.
    person_scores: set[float] = field(default_factory=set)
    other_scores: set[float] = field(default_factory=set)

    def add(self, text: str, gold: Sequence[Range], covered: Sequence[bool], spans: Sequence[Span]) -> None:
        self.entities += len(gold)
        if self.threshold:
            for span in overlapping(spans, gold):
                scores = self.person_scores if is_person(span.label, self.person_labels) else self.other_scores
                scores.add(span.score)
        for entity, is_covered in zip(gold, covered, strict=True):
            if not is_covered:
                self._add_miss(text, entity, overlapping(spans, [entity]))

    def _add_miss(self, text: str, entity: Range, spans: Sequence[Span]) -> None:
        if not covers(text, entity, spans):
            return
        as_person = [span for span in spans if is_person(span.label, self.person_labels)]
        if covers(text, entity, as_person):
            self.under_threshold += 1
        else:
            others = [span for span in spans if span not in as_person]
            strongest = max(others, key=lambda span: span.score)
            self.by_other_label[strongest.label] += 1

    def discarded(self) -> DiscardedByThreshold | None:
        highest = max(self.person_scores or self.other_scores, default=None)
        return discarded_by_threshold(
            self.threshold, highest_score=highest, discarded=self.under_threshold, scored=self.entities
        )

    def uncounted(self) -> UncountedLabels | None:
        return uncounted_labels(self.by_other_label, self.entities)
