"""What would help, worked out from stored detections alone."""

from collections.abc import Collection, Sequence

import numpy as np

from piiaudit.studies.names.results.audit import Audit
from piiaudit.studies.names.scoring.coverage import SPAN, cover
from piiaudit.studies.names.scoring.outcomes import Outcomes
from piiaudit.studies.names.setup import Settings


def what_if(
    audit: Audit,
    maskers: Sequence[int],
    settings: Settings,
    *,
    also_hide: Collection[str] = (),
    extra: np.ndarray | None = None,
) -> Outcomes:
    """Outcomes if `maskers` all ran and their masks were joined.

    `also_hide` are further labels that count as hiding, and `extra` are further person spans.
    """
    extra = np.empty(0, SPAN) if extra is None else extra
    with audit.lock:
        found = [audit.detections(masker) for masker in maskers]
        spans = np.concatenate([*(one.spans for one in found), extra])
        added = np.ones(len(extra), bool)
        person = np.concatenate([*(one.is_person(one.spans, settings.count_labels) for one in found), added])
        chosen = np.concatenate([*(one.has_label(one.spans, also_hide) for one in found), added])
        by_person, by_any = (cover(audit.layout, audit.plan.size, some) for some in (spans[person], spans))
        counted = by_any if settings.rule == "any" else by_person
        if also_hide and settings.rule == "person":
            counted = cover(audit.layout, audit.plan.size, spans[person | chosen])
        return audit.judge(found, by_person, by_any, counted, settings)


def alone_and_together(audit: Audit, first: int, second: int, settings: Settings) -> tuple[Outcomes, Outcomes]:
    """The first masker alone and with the second, both over the cases that the two have scored."""
    with audit.lock:
        return audit.outcomes(first, settings, beside=[second]), what_if(audit, [first, second], settings)


def other_labels(audit: Audit, masker: int, also: Collection[str] = ()) -> list[str]:
    """The labels, other than a person's, that the masker has given; those most often on names first."""
    with audit.lock:
        found = audit.detections(masker)
        spans, labels = found.spans[~found.is_person(found.spans, also)], found.labels
    on_names = np.bincount(spans["label"], spans["on_name"], len(labels))
    return [labels[index] for index in sorted(np.unique(spans["label"]), key=lambda index: -on_names[index])]
