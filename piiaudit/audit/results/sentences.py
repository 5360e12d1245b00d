"""This module cuts the texts that name a person into what was hidden and what leaked, for a reader to see."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from piiaudit.audit.results.mention_labels import touches
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.unscored import shown_reply
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.scoring.outcomes import OUTCOME_NAMES, UNSCORED, Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.presentation.excerpts import GAP, excerpt_ranges
from piiaudit.scoring.spans import REDACTED

# The name: hidden, covered only by a label that the rule does not count, leaked, or unscored. Somebody else's name:
# hidden under any label, or visible. Other text: masked, or not.
Mark = Literal["hidden", "other label", "leaked", "unscored", "other hidden", "other visible", "masked", "plain"]
Pieces = tuple[tuple[str, Mark], ...]
Ranges = Sequence[tuple[int, int]]

# A long text is shown round this many places at most, which are chosen by their marks in this order.
_MOST_PLACES = 6
_MARKS_BY_INTEREST = ("leaked", "other label", "unscored", "hidden", "other visible")


@dataclass(frozen=True)
class ScoredSentence:
    """One person in one text, and what a masker did to each piece of that text."""

    template: int  # from 1
    # What a reader knows the text by: a real message's own label, or a template's number.
    label: str
    # Empty where the text of a real message is withheld.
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
        """Return the text as the masker was given it."""
        return "".join(text for text, _ in self.pieces)

    @property
    def exposed(self) -> bool:
        """Return whether some of the name stays visible."""
        return self.outcome in ("partial", "leaked")


def sentences_of_name(
    audit: Audit, masker: int, outcomes: Outcomes, name: int, settings: Settings
) -> list[ScoredSentence]:
    """Return what the masker did in each sentence of the name in row `name` of a template audit's name table.

    The sentences of other rows with the same name count too. The list is empty until the masker reaches the name.
    """
    namesakes = (outcomes.people["name"] == audit.names.table["name"][name]).to_numpy()
    cases = np.flatnonzero(namesakes[outcomes.person])
    cases = cases[np.unique(outcomes.template[cases], return_index=True)[1]]  # one for each template
    return scored_targets(audit, masker, outcomes.targets[cases], settings)


def scored_targets(audit: Audit, masker: int, targets: np.ndarray, settings: Settings) -> list[ScoredSentence]:
    """Return what the masker did to each of these targets, which may be audited people or others."""
    with audit.lock:
        detections = audit.detections(masker)
        spans = detections.spans[np.isin(detections.spans["sentence"], audit.plan.targets.sentence_of(targets))]
        spans = spans[spans["score"] >= settings.threshold]
        return [_scored_target(audit, detections, spans, target, settings) for target in targets.tolist()]


def _scored_target(
    audit: Audit, detections: Detections, spans: np.ndarray, target: int, settings: Settings
) -> ScoredSentence:
    plan = audit.plan
    sentence = int(plan.targets.sentence_of(np.array(target)))
    number = int(plan.sentences[1][sentence])
    label = plan.templates.templates[number].label or str(number + 1)
    text = "" if plan.templates.text_withheld else plan.text(sentence)
    mentions = plan.mentions_of(target)
    (outcome,), (missed,) = detections.judge(np.array([sentence]), np.array([target]), settings)
    if outcome == UNSCORED:
        pieces = _unscored_pieces(text, mentions)
        return ScoredSentence(number + 1, label, pieces, "unscored", None, _why_unscored(detections, sentence))

    spans = spans[spans["sentence"] == sentence]
    counted = spans[detections.is_counted(spans, settings)]
    everybody = list(itertools.chain.from_iterable(plan.mentions(sentence)))
    on_name = spans[touches(spans, mentions)]
    mistaken = on_name[~detections.is_person(on_name, settings.count_labels)]
    labels = detections.labels
    return ScoredSentence(
        template=number + 1,
        label=label,
        pieces=cut_into_marked_pieces(text, mentions, _ranges(counted), _ranges(spans), others=everybody),
        outcome=OUTCOME_NAMES[outcome],
        missed=bool(missed),
        detail=_labels_with_scores(on_name, labels),
        taken_for=tuple(dict.fromkeys(labels[label] for label in mistaken["label"])),
    )


def _ranges(spans: np.ndarray) -> Ranges:
    return list(spans[["start", "end"]].tolist())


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


def cut_into_marked_pieces(text: str, name: Ranges, counted: Ranges, every: Ranges, others: Ranges = ()) -> Pieces:
    """Cut a text into pieces, each marked with what the masker did to it.

    `name` is where the name stands, and `others` where anybody else's does. `counted` has the spans that the rule
    counts, and `every` has all the spans.
    """
    in_name = _covered(text, name)
    in_other = _covered(text, others)
    hidden = _covered(text, counted)
    labelled = _covered(text, every)
    is_ink = np.array([not character.isspace() for character in text], bool)
    return _pieces(
        text,
        {
            "hidden": in_name & hidden,
            "other label": in_name & labelled,
            "leaked": in_name & is_ink,
            "other hidden": in_other & labelled,
            "other visible": in_other & is_ink,
            "masked": hidden,
        },
    )


def _unscored_pieces(text: str, name: Ranges) -> Pieces:
    return _pieces(text, {"unscored": _covered(text, name)})


def _covered(text: str, ranges: Ranges) -> np.ndarray:
    flags = np.zeros(len(text), bool)
    for start, end in ranges:
        flags[start:end] = True
    return flags


def _pieces(text: str, flags_by_mark: dict[Mark, np.ndarray]) -> Pieces:
    """Cut a text where its mark changes. A character gets the first mark that flags it, and otherwise is plain."""
    marks: list[Mark] = [*flags_by_mark, "plain"]
    codes = np.select(list(flags_by_mark.values()), list(range(len(flags_by_mark))), default=len(flags_by_mark))
    starts = np.flatnonzero(np.diff(codes, prepend=-1)).tolist()
    return tuple((text[start:end], marks[codes[start]]) for start, end in itertools.pairwise([*starts, len(text)]))


def passages(pieces: Pieces) -> Pieces:
    """Keep of a long text only the passages round its names, the missed ones above all. A short text stays whole."""
    text = "".join(piece for piece, _ in pieces)
    edges = itertools.pairwise(itertools.accumulate((len(piece) for piece, _ in pieces), initial=0))
    placed = [(start, end, mark) for (start, end), (_, mark) in zip(edges, pieces, strict=True)]
    places = [(start, end) for wanted in _MARKS_BY_INTEREST for start, end, mark in placed if mark == wanted]

    kept: list[tuple[str, Mark]] = []
    shown_up_to = 0
    for first, last in excerpt_ranges(text, places[:_MOST_PLACES]):
        if first > shown_up_to:
            kept.append((GAP, "plain"))
        inside = [(max(start, first), min(end, last), mark) for start, end, mark in placed]
        kept += [(text[start:end], mark) for start, end, mark in inside if start < end]
        shown_up_to = last
    if shown_up_to < len(text):
        kept.append((GAP, "plain"))
    return tuple(kept)
