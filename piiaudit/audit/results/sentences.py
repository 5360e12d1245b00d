"""This module cuts one name's sentences into what was hidden and what leaked, for a reader to see."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.unscored import shown_reply
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.scoring.outcomes import OUTCOME_NAMES, UNSCORED, Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.scoring.spans import REDACTED

# The name: hidden, covered only by a label that the rule does not count, or leaked. Other text: masked, or not.
Mark = Literal["hidden", "other label", "leaked", "masked", "plain"]
Pieces = tuple[tuple[str, Mark], ...]
Ranges = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class ScoredSentence:
    """One sentence with a name in it, and what a masker did to each piece of it."""

    template: int  # from 1
    pieces: Pieces
    outcome: str
    # None if the case is unscored.
    missed: bool | None
    # The labels on the name with their scores, or why the case is unscored with what was said instead.
    detail: str
    # The labels on the name other than a person's.
    taken_for: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """Return the sentence as the masker was given it."""
        return "".join(text for text, _ in self.pieces)


def sentences_of_name(
    audit: Audit, masker: int, outcomes: Outcomes, name: int, settings: Settings
) -> list[ScoredSentence]:
    """Return what the masker did in each sentence of the name in row `name` of the name table.

    The sentences of other rows with the same name count too. The list is empty until the masker reaches the name.
    """
    namesakes = (outcomes.people["name"] == audit.names.table["name"][name]).to_numpy()
    cases = np.flatnonzero(namesakes[outcomes.person])
    cases = cases[np.unique(outcomes.template[cases], return_index=True)[1]]  # one for each template
    with audit.lock:
        detections = audit.detections(masker)
        spans = detections.spans[np.isin(detections.spans["sentence"], outcomes.sentence[cases])]
        spans = spans[spans["score"] >= settings.threshold]
        labels = detections.labels
        is_counted = detections.is_counted(spans, settings)
        is_mistaken = spans["on_name"] & ~detections.is_person(spans, settings.count_labels)

    scored_sentences = []
    for case in cases:
        sentence = int(outcomes.sentence[case])
        template_number = int(outcomes.template[case]) + 1
        written_name, template = audit.plan.sentence(sentence)
        text = template.fill(written_name)
        if outcomes.outcome[case] == UNSCORED:
            detail = _why_unscored(detections, sentence)
            pieces: Pieces = ((text, "plain"),)
            scored_sentences.append(ScoredSentence(template_number, pieces, "unscored", missed=None, detail=detail))
            continue
        in_sentence = spans["sentence"] == sentence
        counted_ranges = spans[in_sentence & is_counted][["start", "end"]].tolist()
        all_ranges = spans[in_sentence][["start", "end"]].tolist()
        scored_sentences.append(
            ScoredSentence(
                template=template_number,
                pieces=cut_into_marked_pieces(text, template.name_ranges(written_name), counted_ranges, all_ranges),
                outcome=OUTCOME_NAMES[outcomes.outcome[case]],
                missed=bool(outcomes.missed[case]),
                detail=_labels_with_scores(spans[in_sentence & spans["on_name"]], labels),
                taken_for=tuple(dict.fromkeys(labels[label] for label in spans["label"][in_sentence & is_mistaken])),
            )
        )
    return scored_sentences


def _why_unscored(detections: Detections, sentence: int) -> str:
    reason = detections.unscored.get(sentence, "")
    reply = detections.replies.get(sentence, "")
    return f"{reason}\nIt said: “{shown_reply(reply)}”" if reply.strip() else reason


def _labels_with_scores(spans: np.ndarray, labels: Sequence[str]) -> str:
    descriptions = []
    for span in spans:
        label = labels[span["label"]]
        descriptions.append("redacted" if label == REDACTED else f"{label} {span['score']:.2f}")
    return ", ".join(dict.fromkeys(descriptions))


def cut_into_marked_pieces(text: str, name: Ranges, counted: Ranges, every: Ranges) -> Pieces:
    """Cut a text into pieces, each marked with what the masker did to it.

    `name` is where the name stands, `counted` has the spans that the rule counts, and `every` has all the spans.
    """

    def covered(ranges: Ranges) -> set[int]:
        return {position for start, end in ranges for position in range(start, end)}

    in_name = covered(name)
    hidden = covered(counted)
    labelled = covered(every)

    def mark(position: int) -> Mark:
        if position not in in_name:
            return "masked" if position in hidden else "plain"
        if position in hidden:
            return "hidden"
        if position in labelled:
            return "other label"
        return "plain" if text[position].isspace() else "leaked"

    runs = itertools.groupby(range(len(text)), mark)
    return tuple(("".join(text[position] for position in positions), kind) for kind, positions in runs)
