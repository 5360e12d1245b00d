"""Takes the text of real messages out of an audit, so that it gives the same figures and can be passed on.

Every offset stays. Between two neighbouring boundaries (of a mention, of other PII, or of any masker's span) a message
becomes as many filler characters as it had visible ones, and then its spaces. So the words' lengths are gone too.

Templates that nobody has reviewed are taken out of a hand-over likewise. Their spaces stay where they are, since the
boundaries differ from name to name.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.sanitising.plans import kinds_without_names
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.scoring.roles import CharacterRoles
from piiaudit.corpus.model import Template, TemplateSet
from piiaudit.engine import codec
from piiaudit.engine.stored import MaskerRecord
from piiaudit.inputs.files import READ_AS
from piiaudit.maskers.base import Failure, Span
from piiaudit.presentation.numbering import Numbering
from piiaudit.scoring.spans import REDACTED

FILLER = "x"
# A masker's own words for a failure can quote the message.
_NO_ANSWER = Failure("The masker gave no answer. Its reason is kept only with the saved audit.")
_QUOTATION = re.compile(r"“([^“”]*)”")


def without_text(header: AuditHeader, layout: CharacterRoles, detections: Sequence[Detections]) -> AuditFile:
    """Return an audit with nothing that could quote a message or an unreviewed template.

    `detections` has each masker's.
    """
    plan = header.plan
    second = [second_detections(layout, record) for record in header.maskers]
    texts = [" ".join(template.parts) for template in plan.templates.templates]
    if plan.as_written:
        boundaries = _span_boundaries(plan.size, [*detections, *filter(None, second)])
        # What ties the messages of one conversation together may be its subject line.
        conversations = (layout.clusters + 1).tolist()
        blanked = tuple(map(_blanked, plan.templates.templates, boundaries, conversations))
        templates = replace(plan.templates, templates=blanked, notes=_without_quotations(plan.templates.notes, texts))
    else:
        templates = _without_unreviewed(plan.templates)
    withheld = replace(
        header,
        plan=replace(plan, templates=replace(templates, text_withheld=True), original_hashes=plan.hashes),
        maskers=list(map(without_second_texts, header.maskers, second)),
        run_notes=_without_quotations(header.run_notes, texts),
        validation=header.validation.without_module_error() if header.validation else None,
    )
    return AuditFile(withheld, [_encoded(masker) for masker in detections])


def _without_unreviewed(templates: TemplateSet) -> TemplateSet:
    """Blank the templates that had no review, and number the kinds of text that could name somebody."""
    kinds = kinds_without_names(templates, Numbering())
    shown = []
    for template in templates.templates:
        parts = template.parts
        if template.origin and not template.origin.reviewed:
            parts = tuple(re.sub(r"\S", FILLER, part) for part in parts)
        shown.append(replace(template, parts=parts, kinds=kinds[template.kinds], digest=template.pairing_key))
    return replace(templates, templates=tuple(shown), notes=())


def second_detections(layout: CharacterRoles, record: MaskerRecord) -> Detections | None:
    """Read the answers to the messages that a masker was asked about twice, or return None if there are none."""
    answers = [(sentence, answer) for sentence, answer in record.second_answers.items() if answer]
    if not answers:
        return None
    detections = Detections(layout.plan, layout, record.person_labels)
    detections.add(answers)
    return detections


def without_second_texts(record: MaskerRecord, second: Detections | None) -> MaskerRecord:
    """Return the record with its second answers as the spans in `second`, with no redacted text and no reply."""
    if second is None:
        return record
    results = _encoded(second)
    return replace(record, second_answers={sentence: results[sentence] for sentence in record.second_answers})


def _span_boundaries(size: int, detections: Iterable[Detections]) -> list[list[int]]:
    """Return, for each message, where any span starts or ends."""
    spans = np.concatenate([masker.spans for masker in detections])
    spans = spans[np.argsort(spans["sentence"], kind="stable")]
    offsets = np.column_stack([spans["start"], spans["end"]]).ravel().tolist()
    firsts = (2 * np.searchsorted(spans["sentence"], np.arange(size + 1))).tolist()
    return [offsets[first:last] for first, last in pairwise(firsts)]


def _blanked(message: Template, span_boundaries: Sequence[int], conversation: int) -> Template:
    (text,) = message.parts
    boundaries = {0, len(text), *span_boundaries}
    for start, end in message.other_pii[0]:
        boundaries.update((start, end))
    for person in message.people:
        for _, start, end in person:
            boundaries.update((start, end))
    pieces = [text[start:end] for start, end in pairwise(sorted(boundaries))]
    blank = "".join([(FILLER * len("".join(piece.split()))).ljust(len(piece)) for piece in pieces])
    return replace(message, parts=(blank,), message=str(conversation) if message.message else "")


def _encoded(detections: Detections) -> list[str | None]:
    """Return a masker's result for each sentence as spans, with no redacted text and no reply."""
    spans = detections.spans[np.argsort(detections.spans["sentence"], kind="stable")]
    labels = detections.labels
    rows = spans[["start", "end", "label", "score"]].tolist()
    firsts = np.searchsorted(spans["sentence"], np.arange(len(detections.attempted) + 1)).tolist()
    results: list[str | None] = [None] * len(detections.attempted)
    for sentence in np.flatnonzero(detections.scored).tolist():
        own = rows[firsts[sentence] : firsts[sentence + 1]]
        if detections.redacts and all(labels[label] == REDACTED for _, _, label, _ in own):
            results[sentence] = codec.encode_hidden(row[:2] for row in own)
        else:
            results[sentence] = codec.encode([Span(start, end, labels[n], score) for start, end, n, score in own])
    for sentence, failure in failures_without_text(detections).items():
        results[sentence] = codec.encode(failure)
    return results


def failures_without_text(detections: Detections) -> dict[int, Failure]:
    """Return why each unscored sentence is so. Only a reason that came with a reply is in our own words, and stays."""
    return {
        sentence: Failure(reason, reply="") if sentence in detections.replies else _NO_ANSWER
        for sentence, reason in detections.unscored.items()
    }


def _without_quotations(notes: Sequence[str], texts: Sequence[str]) -> tuple[str, ...]:
    """Blank what the notes quote of the messages. A heading that they name stays, unless a message has it too."""

    def blanked(quotation: re.Match[str]) -> str:
        words = quotation[1].removesuffix("…").split()
        is_in_text = any(all(word in text for word in words) for text in texts)
        return "“…”" if is_in_text or READ_AS in quotation.string else quotation[0]

    return tuple(_QUOTATION.sub(blanked, note) for note in notes)
