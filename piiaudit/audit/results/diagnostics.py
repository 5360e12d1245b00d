"""Misses that come from the audit's own settings rather than from the masker."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.audit.results.explanations import labels_given
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import OTHER_LABEL, Outcomes
from piiaudit.audit.setup import Settings

_MOST_LABELS = 3


@dataclass(frozen=True)
class UncountedLabels:
    labels: tuple[str, ...]
    # Of the missed cases.
    share: float


@dataclass(frozen=True)
class OverallRates:
    fnr: float
    over_masking: float


def under_any_label(audit: Audit, masker: int, outcomes: Outcomes, settings: Settings) -> OverallRates:
    with audit.lock:
        hidden = audit.detections(masker).by_any.over_masked(settings.threshold)
    missed = outcomes.missed & (outcomes.outcome != OTHER_LABEL)
    lenient = replace(outcomes, missed=missed, over_masked=hidden[outcomes.sentence])
    return OverallRates(lenient.fnr, lenient.over_masking)


def uncounted_labels(audit: Audit, masker: int, outcomes: Outcomes, settings: Settings) -> UncountedLabels | None:
    """The labels under which the name was fully covered in at least half of the misses."""
    covered, missed = outcomes.missed & (outcomes.outcome == OTHER_LABEL), outcomes.missed.sum()
    if not missed or covered.sum() < missed / 2:
        return None
    shares = (
        pd.Series(
            labels_given(audit, masker, outcomes, settings)[covered[outcomes.missed]], dtype=object
        ).value_counts()
        / missed
    )
    shares = shares[shares >= shares.iloc[0] / 4].head(_MOST_LABELS)
    return UncountedLabels(tuple(shares.index), float(shares.sum())) if shares.sum() >= 0.5 else None


def highest_discarded(audit: Audit, masker: int, settings: Settings) -> float | None:
    """The highest score on any name, if the threshold lies above it and so discards them all."""
    if not settings.threshold:
        return None
    with audit.lock:
        found = audit.detections(masker)
        spans = found.spans[found.spans["on_name"]]
        counted = spans[found.counts(spans, settings)]
    scores = (counted if len(counted) else spans)["score"]
    return float(scores.max()) if len(scores) and scores.max() < settings.threshold else None


def labels_used(audit: Audit, masker: int, settings: Settings) -> tuple[list[str], list[str]]:
    """The labels that the masker gave: those that the rule counts, and the rest. Those covering most come first."""
    with audit.lock:
        found = audit.detections(masker)
        labels, sizes = found.labels, np.zeros(len(found.labels))
        for spans in np.array_split(found.spans, 16):  # in parts, to save memory
            kept = spans[spans["score"] >= settings.threshold]
            sizes += np.bincount(kept["label"], kept["end"] - kept["start"], len(labels))
        counted = found.counted_labels(settings)
    given = [labels[index] for index in np.argsort(-sizes, kind="stable") if sizes[index]]
    return [label for label in given if label in counted], [label for label in given if label not in counted]
