"""The balanced assignment of templates to names."""

import numpy as np
import pandas as pd
import pytest

from piiaudit.audit.creation import load_plan
from piiaudit.audit.setup import Setup
from tests.building import name_table, plan_of


def cases_of(plan):
    forms = plan.forms.iloc[plan.cases.form].reset_index(drop=True)
    rows = plan.names.table.iloc[forms["name"]].reset_index(drop=True)
    return rows.assign(row=forms["name"], variant=forms["variant"], template=plan.cases.template)


@pytest.mark.parametrize("per_name", [1, 3, 4, 7, 39])
def test_each_name_gets_its_number_and_every_group_meets_every_template_equally_often(per_name):
    cases = cases_of(load_plan(Setup(templates="chat", per_name=per_name)))
    assert set(cases.groupby("row")["template"].nunique()) == {per_name} and len(cases) == 800 * per_name
    for by, most in (("race", 1), ("gender", 2)):
        usage = pd.crosstab(cases[by], cases["template"])
        assert usage.shape[1] == 40 and (usage.max(axis=1) - usage.min(axis=1)).max() <= most


def test_by_default_a_name_gets_a_few_of_the_default_templates_and_all_of_a_named_set():
    default = load_plan(Setup())
    assert (default.setup.templates, default.per_name, default.setup.per_name) == ("mixed", 4, 4)
    cases = cases_of(default)
    assert pd.crosstab(cases["race"], cases["template"]).min(axis=None) >= 3
    assert load_plan(Setup(templates="chat")).crossed and load_plan(Setup(templates="support")).crossed


def test_variants_and_maskers_get_the_same_assignment_and_another_seed_another():
    def assignment(plan, variant=""):
        return cases_of(plan).query("variant == @variant").groupby("name")["template"].agg(tuple).to_dict()

    table = name_table(A=30, B=21)
    plan = plan_of(table, per_name=2, variants=["lower"])
    assert (
        assignment(plan)
        == assignment(plan, "lower")
        == assignment(plan_of(table, per_name=2, maskers=["spacy:en_core_web_sm"]))
    )
    assert assignment(plan) == assignment(plan_of(table, per_name=2, settings={"groupings": ()}))
    assert assignment(plan) != assignment(plan_of(table, per_name=2, selection={"seed": 1}))


def test_every_name_is_as_likely_to_get_any_template():
    table = name_table(A=3, B=2)
    usage = np.zeros((5, 4))
    for seed in range(240):
        cases = cases_of(plan_of(table, per_name=3, selection={"seed": seed}))
        np.add.at(usage, (cases["row"], cases["template"]), 1 / 240)
    assert usage == pytest.approx(0.75, abs=0.09)


@pytest.mark.parametrize("per_name", [None, 4, 5])
def test_all_templates_or_more_is_fully_crossed(per_name):
    plan = plan_of(name_table(A=5)[["name"]], per_name=per_name)
    assert plan.crossed and plan.size == 20
