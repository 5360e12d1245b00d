"""This module gathers, from a saved audit, the observations that a masker's verdict is worked out from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from piiaudit.audit import audit_file
from piiaudit.audit.results import diagnostics, text_kinds
from piiaudit.audit.results.observations import Blocker, Cause, Observations
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.verdict import MAX_UNSCORED
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.engine import codec
from piiaudit.maskers.redacted import is_release

# A score may pass 1 by this much through rounding alone.
_HIGHEST_SCORE = 1.01


def observe(
    audit: Audit, masker: int, settings: Settings, audited: Outcomes, kinds: Mapping[str, Sequence[str]]
) -> Observations:
    """Gather what was seen of the masker at this position, beside its `audited` outcomes and the kinds of text."""
    population = audit.names.population
    self_found = np.zeros(audit.plan.template_count, bool)
    if audit.templates.from_messages:
        self_found = text_kinds.slots_found_by(audit.named.templates, audit.named.maskers[masker])
    blockers: list[Blocker] = []
    if audit.complete:  # they only rule out a pass, which an unfinished run cannot have
        blockers += _run_blockers(audit, masker, settings, audited)
        if unchecked := _unchecked_messages(audit, masker, settings):
            blockers.append(Blocker("unchecked messages", unchecked))
        if unjoined := _unjoined_outputs(audit, masker):
            blockers.append(Blocker("unjoined output", unjoined))
        blockers += _module_blockers(audit)
        if self_found.all() and audit.templates.unreviewed:
            blockers.append(Blocker("own slots only", len(self_found)))
    return Observations(
        audited=audited,
        other_people=audit.other_people(masker, settings),
        variants={variant: audit.outcomes(masker, settings, variant) for variant in audit.setup.variants},
        second_answers=_second_outcomes(audit, masker, settings, audited),
        kinds=kinds,
        self_found=np.flatnonzero(self_found).tolist(),
        deny_listed=audit.header.listed.get(masker, ()),
        counted_apart=population is not None and population.apart,
        blockers=tuple(blockers),
    )


def _module_blockers(audit: Audit) -> Iterator[Blocker]:
    """A fix is confirmed only if the code that is handed over does what was validated."""
    check = audit.header.validation.module_check if audit.header.validation else None
    if check and check.blocks_a_pass:
        causes: dict[str, Cause] = {"differs": "module differs", "failed": "module failed"}
        yield Blocker(causes.get(check.outcome, "module not run"), check.differing_texts)


def _unchecked_messages(audit: Audit, masker: int, settings: Settings) -> int:
    """Return how many messages could not be checked, or 0 if they are too few to matter.

    A verdict on a release, or on these messages only, speaks for every one of them. A sample may lack as large a
    share as may be unscored.
    """
    matches = audit.plan.matches
    if matches is None:
        return 0
    speaks_for_each = is_release(audit.maskers[masker].spec) or settings.scope == "these"
    return matches.unchecked if speaks_for_each or matches.unchecked >= MAX_UNSCORED * matches.messages else 0


def _unjoined_outputs(audit: Audit, masker: int) -> int:
    """Return how many texts of a release have no original, or 0 if they are as few as may be unscored."""
    matches = audit.plan.matches
    if matches is None or not is_release(audit.maskers[masker].spec):
        return 0
    return matches.unjoined_outputs if matches.unjoined_outputs >= MAX_UNSCORED * matches.messages else 0


def second_detections(audit: Audit, masker: int) -> Detections:
    """Read a masker's second answers to those sentences that were answered both times."""
    record = audit.maskers[masker]
    first = audit.detections(masker)
    second = Detections(audit.plan, audit.layout, record.person_labels)
    try:
        answers = [
            (sentence, answer)
            for sentence, answer in record.second_answers.items()
            if answer and codec.is_answer(answer) and (first.scored[sentence] or sentence in first.replies)
        ]
        second.add(answers)
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise audit_file.damaged("This audit") from error
    return second


def _second_outcomes(audit: Audit, masker: int, settings: Settings, audited: Outcomes) -> Outcomes | None:
    """Judge the audited cases by their second answers, or return None if the masker is asked only once."""
    if not audit.maskers[masker].second_answers:
        return None
    with audit.lock:
        second = second_detections(audit, masker)
        asked = audited.in_cases(second.attempted[audited.sentence])
        outcome, missed = second.judge(asked.sentence, asked.targets, settings)
    # These answers are a sample, even where the people are everybody.
    return replace(asked, outcome=outcome, missed=missed, partial=True)


def _run_blockers(audit: Audit, masker: int, settings: Settings, audited: Outcomes) -> Iterator[Blocker]:
    """Yield what is wrong with the run in a way that could make its figures look too good."""
    record = audit.maskers[masker]
    detections = audit.detections(masker)
    if not audited.scored.any():
        return
    by_any_label = diagnostics.under_any_label(audit, masker, audited, settings).over_masking
    if audited.over_masking <= settings.policy.max_over_masking < by_any_label:
        yield Blocker("wide masks", by_any_label)
    # A masker that joins several language models rightly has several.
    models = record.costs.usage.models
    if record.spec.startswith("llm:") and len(models) > 1:
        yield Blocker("several models", len(models))
    highest_score = float(detections.spans["score"].max(initial=0))
    if settings.threshold > 0 and highest_score > _HIGHEST_SCORE >= settings.threshold:
        yield Blocker("scores over 1", highest_score)
    if record.spec.startswith("recorded:") and detections.redacts:
        misplaced = _misplaced_share(audit.named, masker)
        if misplaced >= MAX_UNSCORED:
            yield Blocker("misplaced results", misplaced)


def _misplaced_share(audit: Audit, masker: int) -> float:
    """Return the share of sentences whose redacted text is, unchanged, another sentence of the audit."""
    as_answers = [codec.encode(text) for text in audit.plan.texts()]
    known = set(as_answers)
    answers = audit.source.encoded_results(masker)
    misplaced = sum(answer != own and answer in known for own, answer in zip(as_answers, answers, strict=True))
    return misplaced / len(as_answers)
