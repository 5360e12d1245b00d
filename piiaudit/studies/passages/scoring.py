"""Precision, recall and F1 for person entities, by exact span and by coverage."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from piiaudit.alignment.ranges import hidden_ranges
from piiaudit.maskers.base import Failure, Result, Span
from piiaudit.name_labels import USUAL, is_person
from piiaudit.presentation.sanitising import without_folders
from piiaudit.studies.passages.model import FilledPassage

Matching = Literal["coverage", "exact"]
MATCHINGS: tuple[Matching, ...] = ("coverage", "exact")
METRICS = ("precision", "recall", "f1")
COUNTS = ["entities", "found", "false"]

Range = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Scores:
    """One masker's answers under one matching."""

    # A row a text that has an answer, indexed by its place among the cases: group, document, scored, then COUNTS
    # (zero where unscored).
    texts: pd.DataFrame
    # A row an entity of a scored text: case, group, name, start, end, found.
    entities: pd.DataFrame
    # Why texts are unscored, with how many.
    unscored: dict[str, int]
    redacted: bool
    # Missed entities that are covered by detections which do not count: under the threshold, or else by their labels.
    discarded: int = 0
    other_labels: dict[str, int] = field(default_factory=dict)


def metrics(entities: ArrayLike, found: ArrayLike, false: ArrayLike) -> dict[str, np.ndarray]:
    """NaN where there is nothing to divide by: no predictions is "no data" for precision, not 0."""
    gold, hits, extra = (np.asarray(count, dtype=float) for count in (entities, found, false))
    with np.errstate(invalid="ignore"):
        return {"precision": hits / (hits + extra), "recall": hits / gold, "f1": 2 * hits / (gold + hits + extra)}


def score(
    cases: Sequence[FilledPassage],
    results: Sequence[Result | None],
    person_labels: Collection[str] = (USUAL,),
    threshold: float = 0.0,
) -> dict[Matching, Scores]:
    texts: dict[Matching, list[tuple[object, ...]]] = {matching: [] for matching in MATCHINGS}
    entities: dict[Matching, list[tuple[object, ...]]] = {matching: [] for matching in MATCHINGS}
    unscored: Counter[str] = Counter()
    discarded, other_labels = 0, Counter[str]()
    for index, (case, result) in enumerate(zip(cases, results, strict=True)):
        if result is None:
            continue
        gold = [(entity.start, entity.end) for entity in case.entities]
        predicted = _predicted(case.text, gold, result, person_labels, threshold)
        if isinstance(predicted, Failure):
            unscored[without_folders(predicted.reason)] += 1
            for rows in texts.values():
                rows.append((index, case.group, case.document, False, 0, 0, 0))
            continue
        matches = match(case.text, gold, predicted)
        if isinstance(result, list) and len(predicted) < len(result):
            for entity in (entity for entity, hit in zip(gold, matches["coverage"][0], strict=True) if not hit):
                over = [span for span in result if span.start < entity[1] and entity[0] < span.end]
                others = sorted({span.label for span in over if not is_person(span.label, person_labels)})
                if _covers(case.text, entity, [span for span in over if span.label not in others]):
                    discarded += 1
                elif _covers(case.text, entity, over):
                    other_labels[" with ".join(others)] += 1
        for matching, (found, false) in matches.items():
            texts[matching].append((index, case.group, case.document, True, len(gold), sum(found), false))
            entities[matching] += [
                (index, case.group, name, start, end, hit)
                for (start, end, name), hit in zip(case.entities, found, strict=True)
            ]
    return {
        matching: Scores(
            pd.DataFrame(texts[matching], columns=["case", "group", "document", "scored", *COUNTS])
            .astype({"scored": bool} | dict.fromkeys(COUNTS, int))
            .set_index("case"),
            pd.DataFrame(entities[matching], columns=["case", "group", "name", "start", "end", "found"]).astype(
                {"found": bool}
            ),
            dict(unscored),
            redacted=any(isinstance(result, str) for result in results),
            discarded=discarded,
            other_labels=dict(other_labels),
        )
        for matching in MATCHINGS
    }


def match(text: str, gold: Sequence[Range], predicted: Sequence[Range]) -> dict[Matching, tuple[list[bool], int]]:
    """For each matching: which gold entities were found, and the number of false positives."""
    guesses = _as_entities(text, gold, predicted)
    hidden = {position for start, end in guesses for position in range(start, end)}
    covered = [all(position in hidden or text[position].isspace() for position in range(*entity)) for entity in gold]
    astray = sum(not any(start < right and left < end for left, right in gold) for start, end in guesses)
    exact = [entity in guesses for entity in gold]
    return {"coverage": (covered, astray), "exact": (exact, len(guesses) - sum(exact))}


def _covers(text: str, entity: Range, spans: Sequence[Span]) -> bool:
    return all(text[at].isspace() or any(span.start <= at < span.end for span in spans) for at in range(*entity))


def _as_entities(text: str, gold: Sequence[Range], predicted: Sequence[Range]) -> list[Range]:
    """Join spans that overlap or have only spaces between them, as a first name and a surname often do."""
    trimmed = set()
    for start, end in predicted:
        if (piece := text[start:end]).strip():
            trimmed.add((start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())))
    joined: list[Range] = []
    for start, end in sorted(trimmed):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        # A span that is already a whole name is not spoiled by its neighbour.
        elif (
            joined
            and not text[joined[-1][1] : start].strip(" ")
            and joined[-1] not in gold
            and (start, end) not in gold
        ):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined


def _predicted(
    text: str, gold: Sequence[Range], result: Result, person_labels: Collection[str], threshold: float
) -> list[Range] | Failure:
    if isinstance(result, Failure):
        return result
    if isinstance(result, str):
        return hidden_ranges(text, result, gold)
    return [
        (span.start, span.end) for span in result if is_person(span.label, person_labels) and span.score >= threshold
    ]
