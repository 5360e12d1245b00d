"""Holds one masker's raw results over a plan's sentences, as arrays that grow while the run goes on."""

import copy
import math
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from piiaudit import limits
from piiaudit.alignment.documents import read_redaction
from piiaudit.audit.plan import Plan
from piiaudit.audit.scoring.coverage import SPAN, Coverage, cover
from piiaudit.audit.scoring.outcomes import HIDDEN, LEAKED, OTHER_LABEL, PARTIAL, UNSCORED
from piiaudit.audit.scoring.roles import CharacterRoles
from piiaudit.audit.setup import Settings
from piiaudit.engine import codec
from piiaudit.maskers.base import Failure, Span
from piiaudit.name_labels import is_person
from piiaudit.scoring.spans import REDACTED, to_spans


class Detections:
    """One masker's spans in a name audit, with how well they cover each target at any threshold.

    A sentence is known by its number in the plan.
    """

    def __init__(self, plan: Plan, layout: CharacterRoles, person_labels: Collection[str]) -> None:
        self._plan = plan
        self._layout = layout
        self._person_labels = {REDACTED, *person_labels}
        # Each label's number in the array of spans.
        self._labels: dict[str, int] = {}
        # One block that is filled as results come. Joining pieces would hold them twice, and room unused costs nothing.
        self._buffer = np.empty(2 * plan.size, SPAN)
        self._span_count = 0
        # A flag for each sentence.
        self.attempted = np.zeros(plan.size, bool)
        self.scored = np.zeros(plan.size, bool)
        # The reason for each unscored sentence.
        self.unscored: dict[int, str] = {}
        # What was said in place of a usable answer, for those of the unscored that had a reply.
        self.replies: dict[int, str] = {}
        # Whether any answer was redacted text.
        self.redacts = False
        # The coverage by spans of any label.
        self.any_label_coverage = Coverage(plan)
        self._by_person = Coverage(plan, whole_only=True)
        # The labels that `person_coverage` was last asked to count beyond the masker's own, and their coverage.
        self._with_extra_labels: tuple[list[str], Coverage] | None = None

    @property
    def labels(self) -> list[str]:
        """Every label that the masker has given. A span's `label` is a position in this list."""
        return list(self._labels)

    @property
    def spans(self) -> np.ndarray:
        """All spans so far, as an array of `SPAN`."""
        return self._buffer[: self._span_count]

    def person_labels(self, also: Collection[str] = ()) -> list[str]:
        """Return the labels given that mark a person. `also` has those that the user counts as well."""
        return [label for label in self._labels if label in also or is_person(label, self._person_labels)]

    def is_person(self, spans: np.ndarray, also: Collection[str] = ()) -> np.ndarray:
        """Flag the spans whose label marks a person, or is among `also`."""
        return self.has_label(spans, self.person_labels(also))

    def counted_labels(self, settings: Settings) -> list[str]:
        """Return the labels given that the audit's rule accepts as hiding a name."""
        return self.labels if settings.rule == "any" else self.person_labels(settings.count_labels)

    def is_counted(self, spans: np.ndarray, settings: Settings) -> np.ndarray:
        """Flag the spans that the audit's rule accepts as hiding a name, whatever their score."""
        return self.has_label(spans, self.counted_labels(settings))

    def person_coverage(self, also: Collection[str] = ()) -> Coverage:
        """Return the coverage by the spans whose label marks a person, or is among `also`."""
        labels = self.person_labels(also)
        if labels == self.person_labels():
            return self._by_person
        if self._with_extra_labels is None or self._with_extra_labels[0] != labels:
            spans = self.spans[self.has_label(self.spans, labels)]
            self._with_extra_labels = (labels, cover(self._layout, spans))
        _, coverage = self._with_extra_labels
        return coverage

    def counted_coverage(self, settings: Settings) -> Coverage:
        """Return the coverage by the spans that the audit's rule accepts as hiding a name."""
        return self.any_label_coverage if settings.rule == "any" else self.person_coverage(settings.count_labels)

    def judge(self, sentences: np.ndarray, targets: np.ndarray, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
        """Return the outcome of each target, and whether it is a miss. `sentences` has the sentence of each."""
        threshold = settings.threshold
        scored = self.scored[sentences]
        # The first condition that holds gives a target its outcome.
        conditions = {
            UNSCORED: ~scored,
            HIDDEN: (self.person_coverage(settings.count_labels).whole_name_score >= threshold)[targets],
            OTHER_LABEL: (self.any_label_coverage.whole_name_score >= threshold)[targets],
            PARTIAL: (self.any_label_coverage.any_part_score >= threshold)[targets],
        }
        outcome = np.select(list(conditions.values()), [np.int8(code) for code in conditions], default=np.int8(LEAKED))
        missed = scored & (self.counted_coverage(settings).whole_name_score < threshold)[targets]
        return outcome, missed

    def has_label(self, spans: np.ndarray, labels: Collection[str]) -> np.ndarray:
        """Flag the spans that have one of these labels."""
        return np.array([label in labels for label in self._labels], bool)[spans["label"]]

    def copy_for(
        self, layout: CharacterRoles, failures: dict[int, Failure], relabel: Callable[[str], str] = str
    ) -> "Detections":
        """Return a copy to read, for a plan that differs only in its characters, with these failures as its own.

        `relabel` must keep different labels apart. The arrays are shared, so no result may be added to the copy.
        """
        other = copy.copy(self)
        other._plan, other._layout = layout.plan, layout
        other._person_labels = {relabel(label) for label in (*self._person_labels, *self.person_labels())}
        other._labels = {relabel(label): number for label, number in self._labels.items()}
        other._with_extra_labels = None
        other.unscored = {sentence: failure.reason for sentence, failure in failures.items()}
        other.replies = {sentence: f.reply for sentence, f in failures.items() if f.reply is not None}
        return other

    def add(self, results: Sequence[tuple[int, str]]) -> None:
        """Take in each sentence with its encoded result. Only a failure is ever replaced, so no span goes stale."""
        ordered = sorted(dict(results).items())
        for page in self._layout.pages(np.array([sentence for sentence, _ in ordered], int)):
            sentences, encoded = zip(*ordered[page], strict=True)
            self._add_chunk(sentences, encoded)

    def _add_chunk(self, sentences: Sequence[int], encoded: Sequence[str]) -> None:
        spans, failures = self._read(sentences, encoded)
        chunk = self._layout.chunk(np.array(sentences))
        spans["on_name"] = chunk.touches_name(spans)
        self.any_label_coverage.add(chunk, spans)
        self._by_person.add(chunk, spans[self.is_person(spans)])
        self._with_extra_labels = None
        self._append(spans)
        self._mark_attempted(chunk.sentences, failures)

    def _read(self, sentences: Sequence[int], encoded: Sequence[str]) -> tuple[np.ndarray, dict[int, Failure]]:
        """Return the spans in these results, and the failure of each sentence that cannot be scored."""
        # Flat, since a list or tuple kept for each span would set off garbage collections that cost more than scoring.
        values: list[Any] = []
        failures = {}
        for sentence, result in zip(sentences, codec.decode_many(encoded), strict=True):
            spans = self._align(sentence, result) if isinstance(result, str) else result
            if isinstance(spans, Failure):
                failures[sentence] = spans
                continue
            if isinstance(spans, codec.HiddenRows):
                self.redacts = True
            for start, end, label, score in spans:
                label_number = self._labels.setdefault(str(label), len(self._labels))
                values += (sentence, start, end, label_number, score)
        return _span_array(values), failures

    def _align(self, sentence: int, redacted: str) -> list[Span] | Failure:
        self.redacts = True
        name, template = self._plan.sentence(sentence)
        text = template.fill(name)
        people = template.mentions(name)
        if template.has_slot and not template.people and len(text) <= limits.TEXT_CHARACTERS:
            return to_spans(text, redacted, sorted(people[0]))
        redaction = read_redaction(text, redacted, people)
        if isinstance(redaction, Failure):
            return Failure(redaction.reason, reply=redacted)
        return [Span(start, end, REDACTED, math.inf) for start, end in redaction.hidden]

    def _append(self, spans: np.ndarray) -> None:
        end = self._span_count + len(spans)
        if end > len(self._buffer):
            larger = np.empty(2 * end, SPAN)
            larger[: self._span_count] = self.spans
            self._buffer = larger
        self._buffer[self._span_count : end] = spans
        self._span_count = end

    def _mark_attempted(self, sentences: np.ndarray, failures: dict[int, Failure]) -> None:
        for retried in sentences[self.attempted[sentences]].tolist():
            self.unscored.pop(retried, None)
        for sentence, failure in failures.items():
            self.unscored[sentence] = failure.reason
            if failure.reply is not None:
                self.replies[sentence] = failure.reply
        self.attempted[sentences] = True
        self.scored[sentences] = True
        self.scored[list(failures)] = False


def _span_array(values: list[Any]) -> np.ndarray:
    """Build an array of `SPAN` from each span's sentence, start, end, label and score, laid end to end."""
    fields = ("sentence", "start", "end", "label", "score")
    spans = np.zeros(len(values) // len(fields), SPAN)
    for offset, field in enumerate(fields):
        spans[field] = np.fromiter(values[offset :: len(fields)], SPAN[field])
    return spans
