"""Counts the misses that come from a name audit's own settings, for the diagnostics that all studies share."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from piiaudit.audit.results.explanations import labels_given
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import OTHER_LABEL, Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.scoring import diagnostics
from piiaudit.scoring.diagnostics import DiscardedByThreshold, UncountedLabels


@dataclass(frozen=True)
class OverallRates:
    """A masker's miss rate and over-masking across all groups."""

    fnr: float
    over_masking: float


def under_any_label(audit: Audit, masker: int, outcomes: Outcomes, settings: Settings) -> OverallRates:
    """Return the rates that the masker would have if every label counted as hiding."""
    with audit.lock:
        hidden = audit.detections(masker).any_label_coverage.over_masked(settings.threshold)
    missed = outcomes.missed & (outcomes.outcome != OTHER_LABEL)
    lenient = replace(outcomes, missed=missed, over_masked=hidden[outcomes.sentence])
    return OverallRates(lenient.fnr, lenient.over_masking)


def uncounted_labels(audit: Audit, masker: int, outcomes: Outcomes, settings: Settings) -> UncountedLabels | None:
    """Return the few labels, not counted by the audit, that fully cover the name in at least half of the misses."""
    covered = outcomes.outcome[outcomes.missed] == OTHER_LABEL
    if not covered.any():
        return None
    cases_by_label = Counter(labels_given(audit, masker, outcomes, settings)[covered])
    diagnostic = diagnostics.uncounted_labels(cases_by_label, cases=len(covered))
    # The user is offered to count these labels, which is little help unless they alone make half of the misses.
    if diagnostic and diagnostic.share >= diagnostics.HALF:
        return diagnostic
    return None


def discarded_by_threshold(audit: Audit, masker: int, settings: Settings) -> DiscardedByThreshold | None:
    """Diagnose a threshold that discards all that the masker found on names, or alone makes most cases misses."""
    if not settings.threshold:
        return None
    with audit.lock:
        detections = audit.detections(masker)
        on_names = detections.spans[detections.spans["on_name"]]
        counted = on_names[detections.is_counted(on_names, settings)]
        outcomes = audit.outcomes(masker, settings)
        covered_at_some_threshold = detections.counted_coverage(settings).whole_name_score[outcomes.targets] > -np.inf
    scores = counted["score"] if len(counted) else on_names["score"]
    return diagnostics.discarded_by_threshold(
        settings.threshold,
        highest_score=float(scores.max()) if len(scores) else None,
        discarded=int((outcomes.missed & covered_at_some_threshold).sum()),
        scored=int(outcomes.scored.sum()),
    )


def highest_discarded(audit: Audit, masker: int, settings: Settings) -> float | None:
    """Return the highest score on any name, if the threshold discards so much that lowering it should be offered."""
    diagnostic = discarded_by_threshold(audit, masker, settings)
    return diagnostic.highest_score if diagnostic else None


def labels_used(audit: Audit, masker: int, settings: Settings) -> tuple[list[str], list[str]]:
    """Return the labels that the masker gave: those that the rule counts, and the rest, the most covering first."""
    with audit.lock:
        detections = audit.detections(masker)
        labels = detections.labels
        characters = np.zeros(len(labels))
        for part in np.array_split(detections.spans, 16):  # in parts, to save memory
            spans = part[part["score"] >= settings.threshold]
            characters += np.bincount(spans["label"], spans["end"] - spans["start"], len(labels))
        counted = detections.counted_labels(settings)
    given = [labels[index] for index in np.argsort(-characters, kind="stable") if characters[index]]
    return [label for label in given if label in counted], [label for label in given if label not in counted]
