"""The parts of an audit that can fail a masker or block its pass, and the checks without an interval."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import guards as simulation
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.observations import Observations
from piiaudit.audit.results.parts import intersections
from piiaudit.audit.results.verdict import verdict
from piiaudit.audit.setup import PolicyLimits, Settings
from piiaudit.audit.views import checks, verdicts
from piiaudit.corpus.model import Origin
from piiaudit.maskers.base import Span
from tests.building import (
    TEMPLATES,
    audit_of,
    audit_on,
    crossed_outcomes,
    message_plan_of,
    name_table,
    outcomes_of,
    plan_of,
)
from tests.toy_maskers import NAME

TABLE = name_table(A=200, B=200)


def clean(names, templates=10):
    return np.zeros((names, templates))


def some_missed(missed, names):
    return clean(names) + (np.arange(names) < missed)[:, None]


def judged(outcomes, groupings=("team",), level=0.95, **further):
    return verdict(Observations(outcomes, **further), groupings, PolicyLimits(), level=level)


def perfect(texts):
    return [[Span(*name.span(), "PERSON", 1.0) for name in NAME.finditer(text)] for text in texts]


def first_person(texts):
    return [spans[:1] for spans in perfect(texts)]


def reasons(audit, settings=None):
    masker = AuditResults(audit, settings).maskers[0]
    return masker.verdict().decision, " ".join(verdicts.reasons(masker))


@pytest.mark.parametrize(
    ("missed", "names", "decision"),
    [(6, 14, "not enough evidence"), (3, 3, "not enough evidence"), (1, 3, "pass"), (1, 1, "pass"), (14, 14, "fail")],
)
def test_a_small_group_blocks_by_its_own_bound(missed, names, decision):
    found = judged(outcomes_of(A=clean(600), B=clean(600), C=some_missed(missed, names)))
    (guard,) = found.guards
    padded = np.r_[np.arange(names) < missed, 0, 1]
    one_sided = stats.ttest_1samp(padded, 0.1, alternative="greater").confidence_interval().low
    assert (found.decision, guard.bound) == (decision, pytest.approx(max(one_sided, 0)))


@pytest.mark.parametrize("level", [0.95, 0.999])
def test_guards_have_their_own_error_rate_and_leave_the_policys_intervals_alone(level):
    cells = np.random.default_rng(0).random((400, 10)) < 0.2
    outcomes = crossed_outcomes(TABLE, cells)
    alone = judged(outcomes, level=level)
    found = judged(outcomes, level=level, kinds={"form": list("aaaaabbbbb")})
    assert [(check.low, check.high) for check in found.checks] == [(check.low, check.high) for check in alone.checks]
    # Each name weighs as much as its five cases, so they are equal.
    interval = stats.ttest_1samp(np.r_[cells[:, :5].mean(1), 0, 1], 0).confidence_interval(1 - 0.8 * (1 - level) / 6)
    assert (found.guards[0].low, found.guards[0].high) == pytest.approx(tuple(interval))


def test_one_hard_template_blocks_text_like_it_but_fails_only_itself():
    cells = clean(400, 200)
    cells[:, 0] = 1
    outcomes = crossed_outcomes(TABLE, cells)
    kinds = {"language": ["German"] + ["English"] * 199}
    assert judged(outcomes, kinds=kinds).decision == "fail"
    similar = judged(replace(outcomes, scope="similar"), kinds=kinds)
    assert (similar.decision, similar.unsettled, similar.is_blocked) == ("not enough evidence", [], True)


def test_unscored_cases_cannot_hide_a_part_but_a_stray_one_does_not_block():
    kinds = {"language": ["German"] + ["English"] * 199}
    cells = clean(400, 200)
    cells[:8, 0] = np.nan
    assert judged(crossed_outcomes(TABLE, cells), kinds=kinds).decision == "pass"
    cells[:, 0] = np.nan
    found = judged(crossed_outcomes(TABLE, cells), kinds=kinds)
    assert (found.decision, found.too_many_unscored) == ("not enough evidence", ())
    assert found.blockers == (("unscored", 1.0, "language", "language", "German"),)


def test_intersections_are_those_not_planned_and_none_where_attributes_are_counted_apart():
    assert intersections(["a", "b", "c"]) == ["a+b", "a+c", "b+c", "a+b+c"]
    assert intersections(["a", "b", "b+a"]) == intersections(["a"]) == []
    people = TABLE.assign(sex=np.where(np.arange(400) < 200, "", "F"), team=np.where(np.arange(400) < 200, "A", ""))
    outcomes = crossed_outcomes(people, clean(400))
    assert {guard.part for guard in judged(outcomes, ["team", "sex"]).guards} == {"no group"}
    assert judged(outcomes, ["team", "sex"], counted_apart=True).guards == ()


def test_of_thousands_of_intersections_the_leaking_one_is_found_and_none_of_one_person_is_listed():
    rng = np.random.default_rng(0)
    people = pd.DataFrame({by: rng.integers(40, size=8000).astype(str) for by in "ab"})
    people.loc[:11] = "7"
    cells = clean(8000, 1) + (people == "7").all(axis=1).to_numpy()[:, None]
    found = judged(crossed_outcomes(people, cells), ["a", "b"])
    sizes = (people["a"] + "+" + people["b"]).value_counts()
    assert [check.groups for check in found.failed] == [("7+7",)]
    assert len(found.guards) == 300 and min(sizes[guard.groups[0]] for guard in found.guards) > 1


def test_other_people_are_a_check_of_the_policy_weighed_by_their_cases():
    crowd = "{name} met {{other:Cuaaa}}, {{other:Cuaab}} and {{other:Cuaac}}"
    templates = ("{{other:Duaaa}} rang {name}", crowd, *TEMPLATES * 20)
    assert reasons(audit_of(TABLE, perfect, templates=templates[:6])) == ("pass", "")

    def not_c(texts):
        return [
            [span for span in spans if text[span.start] != "C"]
            for text, spans in zip(texts, perfect(texts), strict=True)
        ]

    decision, said = reasons(audit_of(TABLE, not_c, templates=templates[:6]))
    assert decision == "fail" and "75.0% of the other people" in said and "limit of 10%" in said


@pytest.mark.parametrize(("masker", "decision"), [(perfect, "pass"), (first_person, "not enough evidence")])
def test_a_few_other_people_in_real_messages_are_guarded(masker, decision):
    messages = [f"ask [{row}:{name}] about it" for row, name in enumerate(TABLE["name"])]
    messages[:3] = [f"{message} with [x:Cuaaa]" for message in messages[:3]]
    found, said = reasons(audit_on(message_plan_of(TABLE, messages, maskers=["python:m:f"]), masker))
    assert found == decision
    assert ("too few other people" if decision == "pass" else "the masker has to change") in said


def test_someone_who_writes_often_counts_once_in_a_kind_of_real_messages():
    messages = [f"ask [{row}:{name}] about it" for row, name in enumerate(TABLE["name"])]
    plan = message_plan_of(TABLE, messages + [f"[0:nobody] wrote {n}" for n in range(300)], maskers=["python:m:f"])
    masker = AuditResults(audit_on(plan, perfect)).maskers[0]
    found = judged(masker.outcomes(), kinds={"queue": ["sales"] * 700})
    assert (found.guards[0].decision, found.guards[0].value) == ("pass", pytest.approx(300 / 301 / 400))


def test_some_names_keep_only_the_other_people_of_their_own_messages():
    messages = [f"[{row}:{name}] met [x:Cuaaa]" for row, name in enumerate(TABLE["name"])]
    seen = (
        AuditResults(audit_on(message_plan_of(TABLE, messages, maskers=["python:m:f"]), perfect))
        .maskers[0]
        .observations()
    )
    some = seen.of_names([3, 250])
    assert some.audited.people.index.tolist() == [3, 250]
    assert sorted(some.other_people.sentence) == sorted(some.audited.sentence)
    assert verdict(seen.of_names([]), ["team"], PolicyLimits()).decision == "not enough evidence"


def test_second_answers_that_miss_fail_a_masker():
    audit = audit_of(TABLE, perfect)
    audit.maskers[0].second_answers.update(dict.fromkeys(range(0, 1600, 16), "[]"))
    decision, said = reasons(audit)
    assert decision == "fail" and "100.0% of the names when asked a second time" in said
    assert "when asked a second time" in verdicts.overall_headline(AuditResults(audit))


def test_a_pass_must_hold_off_the_deny_list():
    def with_list(a, b, listed, closed_list=False):
        return judged(replace(outcomes_of(A=a, B=b), closed_list=closed_list), deny_listed=listed)

    most = [row for row in range(2000) if row % 1000 >= 100]
    # A third of the 100 newcomers in each group are missed, which is 3% of all.
    assert with_list(some_missed(33, 1000), some_missed(33, 1000), ()).decision == "pass"
    leaky = with_list(some_missed(33, 1000), some_missed(33, 1000), most)
    assert (leaky.decision, leaky.worst("fnr").value, leaky.set_aside) == ("fail", pytest.approx(0.33), 1800)
    assert "not on its deny list" in checks.failure_sentences(leaky, "name")[0]
    assert with_list(clean(1000), clean(1000), most).decision == "pass"
    assert with_list(clean(1000), 1 - some_missed(100, 1000), most).decision == "fail"
    for listed, groups in ((range(2000), ["A", "B"]), (range(995), ["A"])):
        found = with_list(clean(1000), clean(1000), listed)
        assert (found.decision, [blocker.group for blocker in found.blockers]) == ("not enough evidence", groups)
        assert with_list(clean(1000), clean(1000), listed, closed_list=True).decision == "pass"


def test_a_closed_list_of_ten_who_are_all_hidden_passes_and_says_for_whom():
    table = name_table(A=5, B=5)
    plan = message_plan_of(
        table, [f"ask [{row}:{name}]" for row, name in enumerate(table["name"])], maskers=["python:m:f"]
    )
    audit = audit_on(plan, perfect)
    assert reasons(audit)[0] == "not enough evidence"
    decision, said = reasons(audit, Settings(closed_list=True))
    assert decision == "pass" and "only to the people on it" in said


def test_scores_over_one_block_a_pass_only_under_a_threshold():
    def percent_scores(texts):
        return [[span._replace(score=40.0) for span in spans] for spans in perfect(texts)]

    audit = audit_of(TABLE, percent_scores)
    assert reasons(audit)[0] == "pass"
    decision, said = reasons(audit, Settings(threshold=0.5))
    assert decision == "not enough evidence" and "gives scores of up to 40" in said


def test_recorded_results_that_have_slipped_block_a_pass():
    def slipped(texts):
        return texts[1:] + texts[:1]

    def redacted(texts):
        return [NAME.sub("<PERSON>", text) for text in texts]

    plan = plan_of(TABLE, ["please tell {name} that the order is ready"], maskers=["recorded:results.csv"])
    assert reasons(audit_on(plan, redacted))[0] == "pass"
    masker = AuditResults(audit_on(plan, slipped)).maskers[0]
    assert (masker.outcomes().fnr, masker.verdict().decision) == (0, "not enough evidence")
    assert masker.verdict().blockers[0][:2] == ("misplaced results", 1.0)


def test_answers_from_several_models_block_a_pass():
    audit = audit_on(plan_of(TABLE, maskers=["llm:some-model"]), perfect)
    assert reasons(audit)[0] == "pass"
    record = audit.maskers[0]
    usage = replace(record.costs.usage, models=("small", "large"))
    audit.maskers[0] = replace(record, costs=replace(record.costs, usage=usage))
    assert "got its answers from 2 different models" in reasons(audit)[1]


@pytest.mark.parametrize(
    ("own", "reviewed", "decision"), [(40, False, "not enough evidence"), (40, True, "pass"), (39, False, "fail")]
)
def test_slots_that_the_masker_found_itself_cannot_carry_a_pass(own, reviewed, decision):
    def blind_in_the_last(texts):
        return [[] if text.endswith(" 39") else spans for text, spans in zip(texts, perfect(texts), strict=True)]

    plan = plan_of(TABLE, [f"ask {{name}} about {number}" for number in range(40)], maskers=["python:m:my_model"])
    templates = tuple(
        replace(template, origin=Origin(("my_model" if number < own else "another",), reviewed))
        for number, template in enumerate(plan.templates.templates)
    )
    plan = replace(plan, templates=replace(plan.templates, templates=templates))
    assert reasons(audit_on(plan, blind_in_the_last))[0] == decision


def test_the_simulated_masker_has_the_stated_rates():
    seen = simulation.simulate(np.random.default_rng(0), simulation.Design(per_group=20_000), "language")
    rates = {guard.groups[0]: guard.value for guard in verdict(seen, ["race"], PolicyLimits()).guards}
    assert (rates["German"], rates["English"]) == pytest.approx((0.10, 0.03), abs=0.006)


@pytest.mark.slow
@pytest.mark.parametrize("part", simulation.PARTS)
def test_a_masker_just_at_the_limit_seldom_fails(part):
    assert simulation.wrong_fails(simulation.Design(), part, audits=40) <= 0.05


@pytest.mark.slow
def test_a_masker_that_misses_3_in_100_passes_nearly_as_often_as_without_guards():
    without, with_guards = simulation.passes(simulation.Design(per_group=600), audits=40)
    assert without >= 0.8 and with_guards >= without - 0.05
