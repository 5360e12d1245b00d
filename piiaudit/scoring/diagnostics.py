"""The warnings that a study's figures come from its set-up, or leave cases out, and not from the masker alone.

Each study counts its own cases. Whether the counts call for a warning, and its words, are decided here.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from piiaudit.presentation.wording import count, listed_in_quotes, percent, plural

# A cause is pointed out once it accounts for this share of the cases.
HALF = 0.5
_MOST_LABELS = 3
# A label is named only if it is at least this frequent, relative to the commonest one.
_LEAST_RELATIVE_FREQUENCY = 0.25


def commonest_reason(reasons: Mapping[str, int]) -> str:
    """Return the reason that left most cases unscored, or "" if there is none. Ties go by the alphabet."""
    return min(reasons, key=lambda reason: (-reasons[reason], reason), default="")


@dataclass(frozen=True)
class UnscoredCases:
    """The cases for which a masker gave no usable answer, and which no figure includes."""

    unscored: int
    # Of all the masker's cases.
    share: float
    # Empty where it may not be shown.
    reason: str

    def describe(self, masker: str, noun: str, breakdown: str = "") -> str:
        """Put it in words. `noun` is the study's word for a case, and `breakdown` a sentence on where they lie."""
        amount = f"{count(self.unscored, noun)} ({percent(self.share)})"
        verb = "counts" if self.unscored == 1 else "count"
        sentences = [f"{masker}: {amount} could not be scored, and {verb} as neither hidden nor missed."]
        if breakdown:
            sentences.append(breakdown)
        if self.reason:
            sentences.append(f"The commonest reason: {self.reason}")
        return " ".join(sentences)


def unscored_cases(unscored: int, cases: int, reasons: Mapping[str, int]) -> UnscoredCases | None:
    """Diagnose the cases that could not be scored, if there are any. `reasons` says how often each was given."""
    if not unscored:
        return None
    return UnscoredCases(unscored, unscored / cases, commonest_reason(reasons))


@dataclass(frozen=True)
class DiscardedByThreshold:
    """A score threshold that discards all that a masker found, or that alone makes most cases misses."""

    threshold: float
    highest_score: float
    # Of the scored cases: those that are missed, but would not be without the threshold.
    share: float

    @property
    def everything(self) -> bool:
        return self.highest_score < self.threshold

    def describe(self, masker: str, noun: str) -> str:
        """Put it in words. `noun` is the study's word for what should be hidden."""
        if self.everything:
            effect = (
                f"The score threshold of {self.threshold:g} discards every {noun} that {masker} found: "
                f"its highest score is {self.highest_score:.4g}."
            )
        else:
            effect = (
                f"{masker} marks {percent(self.share)} of the {plural(noun)} with a score under the threshold of "
                f"{self.threshold:g}, so they count as missed."
            )
        return f"{effect} You can lower the threshold without a new run."


def discarded_by_threshold(
    threshold: float, *, highest_score: float | None, discarded: int, scored: int
) -> DiscardedByThreshold | None:
    """Diagnose the threshold, if it lies above every score or alone makes over half of the scored cases misses.

    `highest_score` is that of the spans on any target, or None if there is no such span. `discarded` is the number of
    cases that are missed, but would not be without the threshold.
    """
    if not threshold or highest_score is None:
        return None
    diagnostic = DiscardedByThreshold(threshold, highest_score, share=discarded / max(scored, 1))
    if diagnostic.everything or diagnostic.share > HALF:
        return diagnostic
    return None


@dataclass(frozen=True)
class UncountedLabels:
    """The labels under which a masker often covers its targets, although the study does not count them."""

    # The commonest first.
    labels: tuple[str, ...]
    # Of the cases that were looked at: those covered under these labels, and those covered under rarer ones.
    share: float
    rarer_share: float

    def describe(self, masker: str, noun: str, among: str, remedy: str) -> str:
        """Put it in words.

        `noun` is the study's word for what should be hidden, `among` names the cases that were looked at, and `remedy`
        says how a label is made to count in this study.
        """
        quoted = listed_in_quotes(self.labels)
        if len(self.labels) == 1:
            labels = f"the label {quoted}, which does not count here"
        else:
            labels = f"the labels {quoted}, which do not count here"
        sentences = [f"In {percent(self.share)} of {among}, {masker} covered the {noun} with {labels}."]
        if self.share < HALF:
            sentences.append(f"Other such labels cover a further {percent(self.rarer_share)}.")
        sentences.append(f"If your system hides what is labelled so, {remedy}.")
        return " ".join(sentences)


def uncounted_labels(cases_by_label: Mapping[str, int], cases: int) -> UncountedLabels | None:
    """Diagnose the labels that do not count, if they cover the target in at least half of `cases`.

    `cases_by_label` says in how many of those cases each such label did.
    """
    covered = sum(cases_by_label.values())
    if not covered or covered < cases * HALF:
        return None
    ranked = sorted(cases_by_label, key=lambda label: -cases_by_label[label])
    least = cases_by_label[ranked[0]] * _LEAST_RELATIVE_FREQUENCY
    labels = tuple(label for label in ranked[:_MOST_LABELS] if cases_by_label[label] >= least)
    named = sum(cases_by_label[label] for label in labels)
    return UncountedLabels(labels, share=named / cases, rarer_share=(covered - named) / cases)
