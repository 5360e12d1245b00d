"""This module finds the spans that lie on one person's name, in a text that may name several people."""

from collections.abc import Sequence

import numpy as np

from piiaudit.audit.plan import Plan

NO_LABEL = -1


def touches(spans: np.ndarray, mentions: Sequence[tuple[int, int]]) -> np.ndarray:
    """Flag the spans of one sentence that overlap any of these mentions."""
    starts, ends = np.array(mentions).T
    return np.asarray(((spans["start"][:, None] < ends) & (spans["end"][:, None] > starts)).any(axis=1))


def strongest_labels(plan: Plan, spans: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return, for each audited target, the label of the highest-scoring span on its name, or `NO_LABEL`."""
    spans = spans[spans["on_name"]]
    spans = spans[np.lexsort((-spans["score"], spans["sentence"]))]
    sentences = plan.targets.sentence_of(targets)
    firsts = np.searchsorted(spans["sentence"], sentences, "left")
    lasts = np.searchsorted(spans["sentence"], sentences, "right")
    has_spans = firsts < lasts
    labels = np.full(len(targets), NO_LABEL, np.int32)
    labels[has_spans] = spans["label"][firsts[has_spans]]

    # `on_name` does not say whose name, so a message with several audited people needs a closer look.
    audited_people = np.bincount(plan.targets.sentence_of(np.flatnonzero(plan.targets.is_audited)))
    for index in np.flatnonzero(has_spans & (audited_people[sentences] > 1)):
        candidates = spans[firsts[index] : lasts[index]]
        own = candidates[touches(candidates, plan.mentions_of(int(targets[index])))]
        labels[index] = own["label"][0] if len(own) else NO_LABEL
    return labels
