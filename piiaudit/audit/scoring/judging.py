"""Turns a masker's detections into outcomes: those of the audited names, and those of the other people."""

from dataclasses import replace

import numpy as np
import pandas as pd

from piiaudit.audit.plan import AS_WRITTEN, Plan
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.scoring.roles import CharacterRoles
from piiaudit.audit.setup import Settings
from piiaudit.audit.tested_shares import knows_share_tested


def audited_outcomes(layout: CharacterRoles, detections: Detections, settings: Settings, variant: str) -> Outcomes:
    """Score the cases of one variant, for the names whose cases the masker has all tried."""
    plan = layout.plan
    cases = plan.cases_of(variant)
    name_rows = plan.forms["name"].to_numpy(np.int32)[plan.cases.form[cases]]
    finished = _finished_names(plan, name_rows, detections.attempted[plan.cases.sentence[cases]], variant)
    of_finished_name = finished[name_rows]
    unfinished = not of_finished_name.all()
    if unfinished:  # which saves a large audit two copies
        cases = cases[of_finished_name]
        name_rows = name_rows[of_finished_name]
    sentence = plan.cases.sentence[cases]
    target = plan.targets.of_case[cases]
    outcome, missed = detections.judge(sentence, target, settings)
    return Outcomes(
        people=plan.names.table[finished],
        person=(np.cumsum(finished, dtype=np.int32) - 1)[name_rows],
        template=plan.cases.template[cases],
        sentence=sentence,
        outcome=outcome,
        missed=missed,
        over_masked=detections.counted_coverage(settings).over_masked(settings.threshold)[sentence],
        outside=layout.outside,
        unit=plan.names.unit,
        scope=settings.scope,
        clusters=layout.clusters,
        as_written=plan.as_written,
        closed_list=settings.closed_list,
        target=target,
        partial=unfinished or not knows_share_tested(plan.names, plan.as_written),
    )


def _finished_names(plan: Plan, name_rows: np.ndarray, attempted: np.ndarray, variant: str) -> np.ndarray:
    """Flag the rows of the name table whose cases have all been tried. Both arrays have a value a case."""
    has_cases = np.zeros(len(plan.names.table), bool)
    has_cases[name_rows] = True
    finished = has_cases.copy()
    finished[name_rows[~attempted]] = False
    if plan.names.unit == "person":
        # Someone further on is finished only because their name is common, which would flatter a live rate.
        running_order = plan.forms["name"][plan.forms["variant"] == variant].to_numpy()
        running_order = running_order[has_cases[running_order]]
        finished[running_order] = np.logical_and.accumulate(finished[running_order])
    return finished


def other_people_outcomes(layout: CharacterRoles, detections: Detections, settings: Settings) -> Outcomes | None:
    """Score the people who are named beside the audited ones, or return None if the plan has none.

    A case is one other person in one sentence. The rows of `people` are not those persons, who recur, but what the
    audit sampled: the audited names in whose sentences they stand or, for real messages, the conversations.
    """
    plan = layout.plan
    if plan.targets.is_audited.all():
        return None
    audited = audited_outcomes(layout, detections, settings, AS_WRITTEN)
    others = _by_conversation(layout, detections, audited) if plan.as_written else _by_audited_name(plan, audited)
    outcome, missed = detections.judge(others.sentence, others.targets, settings)
    scored = replace(others, outcome=outcome, missed=missed, over_masked=np.zeros(len(outcome), np.uint8))
    return scored.in_cases(np.ones(len(outcome), bool))  # leaves out the rows that have no other person


def _by_audited_name(plan: Plan, audited: Outcomes) -> Outcomes:
    """Return the other people's cases, not yet scored, under the audited name of each sentence."""
    targets, cases = plan.targets.in_sentences(audited.sentence)
    is_other = ~plan.targets.is_audited[targets]
    cases = cases[is_other]
    return replace(
        audited,
        person=audited.person[cases],
        template=audited.template[cases],
        sentence=audited.sentence[cases],
        target=targets[is_other],
        template_share=audited.share_of_templates_met,
    )


def _by_conversation(layout: CharacterRoles, detections: Detections, audited: Outcomes) -> Outcomes:
    """Return the other people's cases in the real messages that were tried, not yet scored, by conversation."""
    plan = layout.plan
    targets = np.flatnonzero(~plan.targets.is_audited)
    targets = targets[detections.attempted[plan.targets.sentence_of(targets)]]
    targets = targets[np.argsort(layout.clusters[plan.targets.sentence_of(targets)], kind="stable")]
    messages = plan.targets.sentence_of(targets)
    # A sample of the listed people brings only a sample of the others.
    has_every_message = bool((plan.names.table["weight"] == 1).all())
    return replace(
        audited,
        people=pd.DataFrame({"name": "", "weight": np.ones(plan.message_count)}),
        person=layout.clusters[messages],
        template=messages,
        sentence=messages,
        target=targets,
        # The conversations are the observations, so their luck must not be added a second time.
        scope="these",
        closed_list=audited.closed_list and audited.scope == "these" and has_every_message,
        # Every other person in every message weighs the same.
        as_written=False,
        partial=not detections.attempted.all(),
        template_share=1.0,
    )
