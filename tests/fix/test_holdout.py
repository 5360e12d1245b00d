from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from piiaudit.audit.creation import load_plan
from piiaudit.audit.setup import Settings, Setup
from piiaudit.corpus import catalog
from piiaudit.corpus.model import Selection
from piiaudit.errors import InputError
from piiaudit.fix.holdout_names import holdout_source
from piiaudit.fix.holdout_templates import make_holdout
from tests.building import made_up, name_table


def planned(folder, table, **setup):
    table.to_csv(folder / "names.csv", index=False)
    return load_plan(Setup(names=str(folder / "names.csv"), **setup))


def holdout_of(plan, used=(), at_hand=True, other=None, texts=None):
    settings = plan.setup.settings
    source = holdout_source(plan, settings.groupings, plan.setup.names if at_hand else None, other)
    return make_holdout(plan, settings, source, used, texts)


def searched(plan, holdout):
    return set(plan.names.table["name"][holdout.names_searched])


def test_the_unused_rest_of_a_file_is_used_and_a_second_attempt_gets_others(tmp_path):
    plan = planned(tmp_path, name_table(A=700, B=700), selection=Selection(per_group=200))
    holdout = holdout_of(plan)
    first = holdout.draw(150).table
    second = holdout_of(plan, [first]).names.table
    assert holdout.names_searched.all() and not holdout.notes
    assert [len(first), len(second)] == [300, 700]
    assert len({*plan.names.table["name"], *first["name"], *second["name"]}) == 1400
    assert holdout_of(plan, [first, second]).names is None


@pytest.mark.parametrize("at_hand", [True, False])
def test_a_list_with_no_unused_names_is_split_the_same_way_for_every_attempt(at_hand, tmp_path):
    plan = planned(tmp_path, name_table(A=300, B=90))
    holdout = holdout_of(plan, at_hand=at_hand)
    assert holdout.names.table["team"].value_counts().to_dict() == {"A": 200, "B": 60}
    assert searched(plan, holdout) == set(plan.names.table["name"]) - set(holdout.names.table["name"])
    assert "260 of the audit's 390 names were held back" in holdout.notes[0] and "That has a cost" in holdout.notes[0]
    again = holdout_of(plan, [holdout.draw(30).table], at_hand)
    assert searched(plan, again) == searched(plan, holdout) and len(again.names.table) == 200


def test_a_group_with_no_unused_names_is_split_and_never_left_out(tmp_path):
    plan = planned(tmp_path, name_table(A=900, B=20, C=6), selection=Selection(per_group=200))
    holdout = holdout_of(plan)
    assert holdout.names.table["team"].value_counts().to_dict() == {"A": 700, "B": 15, "C": 4}
    assert len(searched(plan, holdout)) == 200 + 5 + 2
    assert holdout_of(plan, [holdout.draw(15).table]).names is None


def test_other_names_leave_the_whole_audit_to_the_search(tmp_path):
    plan = planned(tmp_path, name_table(A=50, B=50))
    name_table(A=200, B=200)[20:].to_csv(tmp_path / "more.csv", index=False)
    holdout = holdout_of(plan, other=str(tmp_path / "more.csv"))
    assert holdout.names_searched.all() and len(holdout.names.table) == 300 and "another source" in holdout.notes[0]
    with pytest.raises(InputError, match="cannot be grouped by 'team'"):
        holdout_of(plan, other="census-first")
    name_table(A=200)[60:].to_csv(tmp_path / "more.csv", index=False)
    assert holdout_of(plan, other=str(tmp_path / "more.csv")).names is None


def test_a_built_in_table_gives_rarer_names_where_it_must_and_says_so():
    plan = load_plan(Setup())
    holdout = holdout_of(plan)
    assert set(holdout.names.table["name"]).isdisjoint(plan.names.table["name"])
    assert (
        holdout.names.table["count"].min() >= 250
        and "at least 250 people, where the audit's belonged to at least 1,000" in holdout.notes[0]
    )
    by_race = holdout_of(load_plan(Setup(settings=Settings(groupings=("race",)))))
    assert by_race.names.table["count"].min() >= 1000 and not by_race.notes


@pytest.mark.parametrize(("per_group", "at_hand"), [(None, True), (None, False), (300, True), (300, False)])
def test_people_are_split_by_rows_and_still_stand_for_everyone(per_group, at_hand, tmp_path):
    names = [f"{first} {last}" for first in made_up("A", 60) for last in made_up("B", 50)]
    table = pd.DataFrame({"name": names, "team": ["X"] * 2850 + ["Y"] * 150})
    plan = planned(tmp_path, table, selection=Selection(unit="person", per_group=per_group))
    holdout = holdout_of(plan, at_hand=at_hand)
    drawn = holdout.draw(120).table
    assert set(drawn["name"]).isdisjoint(searched(plan, holdout)) and drawn["name"].is_unique
    assert drawn["team"].value_counts().to_dict() == {"X": 120, "Y": 100}
    assert drawn.groupby("team")["weight"].sum().to_dict() == pytest.approx({"X": 2850, "Y": 150})


def test_namesakes_are_different_people(tmp_path):
    table = pd.DataFrame({"name": ["Ann", "Abe", "Ada"] * 100, "team": "X"})
    plan = planned(tmp_path, table, selection=Selection(unit="person"))
    holdout = holdout_of(plan)
    both = pd.concat([plan.names.table[holdout.names_searched], holdout.names.table])
    assert both["name"].value_counts().to_dict() == {"Ann": 100, "Abe": 100, "Ada": 100}


def test_people_in_a_table_of_counts_are_drawn_afresh():
    plan = load_plan(Setup(selection=Selection(unit="person", per_group=200)))
    holdout = holdout_of(plan)
    drawn = holdout.draw(200)
    assert holdout.names_searched.all() and drawn.population == plan.names.population
    assert list(drawn.table["name"]) != list(plan.names.table["name"])
    assert drawn.table["weight"].sum() == pytest.approx(plan.names.table["weight"].sum(), rel=0.01)


def test_with_scope_similar_the_validation_gets_other_messages_of_every_kind():
    plan = load_plan(Setup(templates="support", settings=Settings(scope="similar")))
    paired = tuple(replace(one, message=str(at // 2)) for at, one in enumerate(plan.templates.templates))
    plan = replace(plan, templates=replace(plan.templates, templates=paired))
    holdout = holdout_of(plan)
    seen = [paired[at] for at in np.flatnonzero(holdout.templates_searched)]
    assert (len(seen), len(holdout.templates.templates)) == (60, 120)
    assert {one.message for one in seen}.isdisjoint(one.message for one in holdout.templates.templates)
    assert {one.kinds for one in seen} == {one.kinds for one in holdout.templates.templates}
    assert holdout_of(plan, texts=catalog.load_templates("chat")).templates_searched.all()
    with pytest.raises(InputError, match="every template"):
        holdout_of(plan, texts=plan.templates)
