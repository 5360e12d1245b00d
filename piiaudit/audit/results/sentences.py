"""One name's sentences, cut into what was hidden and what leaked."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.unscored import shown_reply
from piiaudit.audit.scoring.detections import REDACTED
from piiaudit.audit.scoring.outcomes import OUTCOME_NAMES, UNSCORED, Outcomes
from piiaudit.audit.setup import Settings

# The name: hidden, covered only by a label that the rule does not count, or leaked. Other text: masked, or not.
Mark = Literal["hidden", "other label", "leaked", "masked", "plain"]
Pieces = tuple[tuple[str, Mark], ...]
Ranges = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class ScoredSentence:
    template: int  # from 1
    pieces: Pieces
    outcome: str
    missed: bool | None
    # The labels on the name with their scores, or why the case is unscored with what was said instead.
    detail: str
    # The labels on the name other than a person's.
    taken_for: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces)


def sentences(audit: Audit, masker: int, outcomes: Outcomes, name: int, settings: Settings) -> list[ScoredSentence]:
    """`name` is a row of the name table. Its namesakes' sentences count too. Empty until the masker reaches it."""
    namesakes = (outcomes.people["name"] == audit.names.table["name"][name]).to_numpy()
    cases = np.flatnonzero(namesakes[outcomes.person])
    cases = cases[np.unique(outcomes.template[cases], return_index=True)[1]]
    with audit.lock:
        found = audit.detections(masker)
        spans = found.spans[np.isin(found.spans["sentence"], outcomes.sentence[cases])]
        spans = spans[spans["score"] >= settings.threshold]
        counted, labels = found.counts(spans, settings), found.labels
        mistaken = spans["on_name"] & ~found.is_person(spans, settings.count_labels)
    result = []
    for case in cases:
        sentence, number, outcome = (
            int(outcomes.sentence[case]),
            int(outcomes.template[case]) + 1,
            outcomes.outcome[case],
        )
        form, template = audit.plan.sentence(sentence)
        text, own = template.fill(form), spans["sentence"] == sentence
        if outcome == UNSCORED:
            reason, reply = found.unscored.get(sentence, ""), found.replies.get(sentence, "")
            detail = f"{reason}\nIt said: “{shown_reply(reply)}”" if reply.strip() else reason
            result.append(ScoredSentence(number, ((text, "plain"),), "unscored", None, detail))
            continue
        given = dict.fromkeys(
            "redacted" if labels[span["label"]] == REDACTED else f"{labels[span['label']]} {span['score']:.2f}"
            for span in spans[own & spans["on_name"]]
        )
        places = (spans[some][["start", "end"]].tolist() for some in (own & counted, own))
        pieces = cut(text, template.name_ranges(form), *places)
        others = tuple(dict.fromkeys(labels[label] for label in spans["label"][own & mistaken]))
        missed = bool(outcomes.missed[case])
        result.append(ScoredSentence(number, pieces, OUTCOME_NAMES[outcome], missed, ", ".join(given), others))
    return result


def cut(text: str, name: Ranges, counted: Ranges, every: Ranges) -> Pieces:
    def covered(ranges: Ranges) -> set[int]:
        return {position for start, end in ranges for position in range(start, end)}

    in_name, hidden, labelled = map(covered, (name, counted, every))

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
