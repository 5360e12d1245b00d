"""What is offered and forecast for a list that is everybody, against the verdicts of real audits."""

from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from piiaudit.audit import sizing
from piiaudit.audit.creation import create_audit, load_names, load_plan
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.views import closed_list, forecast, unit_and_scope
from piiaudit.corpus import catalog
from piiaudit.engine.runner import execute
from tests import toy_maskers
from tests.audit.test_sizing import decision, perfect, templates
from tests.browser import finding, settle
from tests.building import audit_of, audit_on, made_up, message_plan_of, name_table

EVEN = (72,) * 10 + (70,)
UNEVEN = (300, 150, 90, 70, 50, 40, 30, 25, 16, 15, 4)


def customers(folder, sizes, unit="person", template_count=100, per_group=None, **setup):
    """The set-up of an audit of a file with a row a customer."""
    rows = [
        (f"{name} Okafor", f"Country {initial}")
        for initial, size in zip("ABCDEFGHIJK", sizes, strict=False)
        for name in made_up(initial, size)
    ]
    pd.DataFrame(rows, columns=["Customer name", "Country"]).to_csv(folder / "customers.csv", index=False)
    (folder / "templates.txt").write_text("\n".join(templates(template_count)))
    files = {"names": str(folder / "customers.csv"), "templates": str(folder / "templates.txt")}
    return Setup(**files, selection={"unit": unit, "per_group": per_group}, **setup)


def judged(setup, function=perfect):
    return AuditResults(audit_on(load_plan(setup), function)).maskers[0]


@pytest.mark.parametrize("unit", ["name", "person"])
def test_790_customers_with_no_miss_are_offered_a_closed_list_and_pass_with_it(tmp_path, unit):
    masker = judged(customers(tmp_path, EVEN, unit, per_name=4))
    assert masker.verdict().decision == "not enough evidence"
    assert "piiaudit gate 'my results' --closed-list" in closed_list.advice(masker, Path("my results"))
    assert "--closed-list" in forecast.cannot_pass_warning(masker.audit.plan)
    assert decision(masker.audit, closed_list=True) == "pass"


def test_small_groups_get_as_many_templates_as_they_need(tmp_path):
    setup = customers(tmp_path, UNEVEN, template_count=60, per_name=4, settings={"closed_list": True})
    per_name = sizing.per_name_needed(load_names(setup)[1], catalog.load_templates(setup.templates), setup.settings)
    assert per_name < 10 and judged(setup.model_copy(update={"per_name": per_name})).verdict().decision == "pass"

    too_few = judged(setup)
    assert too_few.verdict().decision == "not enough evidence"
    assert f"{per_name} templates for each person" in forecast.cannot_pass_warning(too_few.audit.plan)
    still_open = AuditResults(too_few.audit, too_few.settings.model_copy(update={"closed_list": False})).maskers[0]
    for masker in (too_few, still_open):
        assert "in 10 templates (--closed-list --per-name 10)" in closed_list.advice(masker, Path("out"))


@pytest.mark.parametrize(
    ("sizes", "per_group", "per_name", "scope", "count"),
    [
        ((5, 4), None, None, "these", 3),
        ((20, 20), None, 2, "these", 20),
        ((20, 20), None, 6, "these", 20),
        ((50, 50), 45, None, "these", 3),
        ((500, 30), 30, None, "these", 3),
        ((20, 20), None, None, "similar", 10),
        ((20, 20), None, None, "similar", 60),
    ],
)
def test_the_warning_comes_exactly_when_a_perfect_masker_does_not_pass(
    tmp_path, sizes, per_group, per_name, scope, count
):
    settings = {"closed_list": True, "scope": scope}
    masker = judged(customers(tmp_path, sizes, "person", count, per_group, per_name=per_name, settings=settings))
    assert (forecast.cannot_pass_warning(masker.audit.plan) is None) == (masker.verdict().decision == "pass")


@pytest.mark.parametrize("size", [51, 52, 53])
def test_the_forecast_counts_the_check_of_other_people(size):
    texts = ["call {name} today", "tell {name} about {{other:Zed}}"]
    audit = audit_of(name_table(A=size, B=size, C=3), perfect, templates=texts, settings={"policy": {"max_gap": 0.07}})
    assert (forecast.cannot_pass_warning(audit.plan) is None) == (decision(audit) == "pass")


def test_a_built_in_set_is_never_offered_as_a_closed_list():
    masker = judged(Setup(templates="chat", per_name=2, selection={"per_group": 20}))
    assert masker.verdict().decision == "not enough evidence" and closed_list.advice(masker) is None
    assert "closed" not in forecast.cannot_pass_warning(masker.audit.plan)


def test_a_table_of_counts_that_is_drawn_with_replacement_is_not_exact(tmp_path):
    setup = customers(tmp_path, (), template_count=2, per_group=38, settings={"closed_list": True})
    name_table(A=20, B=20).assign(count=2).to_csv(setup.names, index=False)
    masker = judged(setup)
    assert (
        masker.verdict().worst("fnr").high
        == judged(setup.model_copy(update={"settings": Settings()})).verdict().worst("fnr").high
    )
    assert "as if it were a sample" in unit_and_scope.basis_sentence(masker.results)


def test_real_messages_are_offered_as_all_that_matter():
    table = name_table(A=20, B=20)
    plan = message_plan_of(table, [f"ask [{row}:{name}] now" for row, name in enumerate(table["name"])])
    audit = audit_on(plan, perfect)
    assert unit_and_scope.size_phrase(plan) == "40 people in 40 messages"
    assert "--closed-list --scope these" in forecast.cannot_pass_warning(plan)
    assert "--closed-list --scope these" in closed_list.advice(AuditResults(audit).maskers[0], Path("out"))
    closed = AuditResults(audit, audit.settings.model_copy(update={"closed_list": True, "scope": "these"}))
    assert closed.maskers[0].verdict().decision == "pass" and forecast.design_of(plan, closed.settings).is_exact
    assert "only to these 40 messages. They say nothing about people" in unit_and_scope.basis_sentence(closed)


@pytest.mark.parametrize("size", [40, 70])
def test_the_forecast_for_similar_messages_is_the_verdict(size):
    table = name_table(A=size, B=size + 200)
    plan = message_plan_of(table, [f"ask [{row}:{name}] now" for row, name in enumerate(table["name"])])
    assert (forecast.cannot_pass_warning(plan) is None) == (decision(audit_on(plan, perfect)) == "pass")


def test_the_button_closes_the_list_and_the_settings_open_it_again(visit, tmp_path):
    run = create_audit(customers(tmp_path, (20, 20), template_count=3, maskers=[toy_maskers.spec("capitals")]))
    execute(run)
    page = visit(audit=run.id)
    page.get_by_role("button", name="My list is everybody").first.click()
    expect(finding(page)).to_contain_text("passes the policy")
    settle(page)
    page.reload()
    expect(finding(page)).to_contain_text("passes the policy")
    page.get_by_role("button", name="Settings").click()
    page.get_by_text(closed_list.LABEL).click()
    expect(finding(page)).to_contain_text("not enough evidence")
