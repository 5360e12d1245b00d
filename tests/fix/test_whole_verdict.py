"""The search knows what a verdict checks: other people, guards, deny lists and closed lists."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from piiaudit.audit.creation import load_plan
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import Setup
from piiaudit.corpus.model import TESTED_SHARE
from piiaudit.fix import searched_cases, validation
from piiaudit.fix.available_maskers import maskers_of
from piiaudit.fix.deny_lists import without_tested_people
from piiaudit.fix.examples import changed_sentences
from piiaudit.fix.holdout_names import HoldoutSource, holdout_source
from piiaudit.fix.holdout_templates import make_holdout
from piiaudit.fix.search import RecipeSearch
from piiaudit.fix.views import wording
from piiaudit.maskers.base import Span
from tests.building import TEMPLATES, audit_on, made_up, name_table, plan_of

POOL = name_table(A=800, B=800)
AUDITED = POOL.groupby("team").head(200).reset_index(drop=True)
WITH_OTHERS = ("{name} wrote to {{other:Olga}} and {{other:Otto}} today", "please call {name} today")


def hiding(pattern, label="PERSON", unless="$^"):
    def masker(texts):
        return [
            [] if re.search(unless, text) else [Span(*found.span(), label, 0.9) for found in re.finditer(pattern, text)]
            for text in texts
        ]

    return masker


CAPITALS = hiding(r"[A-Z][a-z]+")


def search_on(plan, *functions, pool=POOL, listed=None):
    specs = tuple(f"python:m:m{number}" for number in range(len(functions)))
    audit = audit_on(replace(plan, setup=plan.setup.model_copy(update={"maskers": specs})), *functions)
    audit.header.listed.update(listed or {})
    groupings = audit.settings.groupings
    if pool is None:
        source = holdout_source(audit.plan, groupings, audit.setup.names)
    else:
        source = HoldoutSource(audit.plan, groupings, "names.csv", plan_of(pool).names, audit.setup.selection)
    return RecipeSearch(audit, maskers_of(audit, specs), make_holdout(audit.plan, audit.settings, source))


def validated(search, function):
    plan = validation.with_recipe(validation.design(search, search.best[0]), "python:m:recipe", None)
    return AuditResults(audit_on(plan, function)).maskers[0]


def test_a_recipe_must_hide_the_other_people_too():
    plan = plan_of(AUDITED, WITH_OTHERS)
    audited_only = hiding(r"[AB]u[a-z]+|Otto")
    alone = search_on(plan, audited_only)
    assert alone.best[0].estimate.other_people.value == 0.5
    assert "miss 50.0% of the other people named in the text" in wording.headline(alone)
    (leak,) = changed_sentences(alone, AuditResults(alone.audit).maskers[0], alone.best[0].recipe)
    assert ("Olga", "leaked") in leak.after

    # The second masker never touches an audited name, and its label is of use only for other people.
    joined = search_on(plan, audited_only, hiding("Olga", "LOCATION")).best[0]
    assert (joined.outlook, len(joined.recipe.maskers), joined.estimate.over_masking.value) == ("likely", 2, 0)


def with_last_template(**changes):
    plan = plan_of(AUDITED, [f"note {number} is for {{name}} today" for number in range(19)] + ["x {name}"])
    *usual, last = (replace(one, language="en", kinds=(("channel", "chat"),)) for one in plan.templates.templates)
    return replace(plan, templates=replace(plan.templates, templates=(*usual, replace(last, **changes))))


@pytest.mark.parametrize(
    ("changes", "place"),
    [({"language": "de"}, "in German text"), ({"kinds": (("channel", "log"),)}, "in text whose channel is “log”")],
)
def test_a_leak_in_one_kind_of_text_is_named_and_mended(changes, place):
    plan = with_last_template(**changes)
    flawed = hiding(r"[A-Z][a-z]+", unless="^x ")
    alone = search_on(plan, flawed)
    assert alone.best[0].estimate.worst_group.value == pytest.approx(0.05)
    assert f"still miss 100.0% of the names {place}" in wording.headline(alone)
    assert "log" not in wording.headline(alone, with_names=False)
    assert validated(alone, flawed).verdict().decision == "fail"
    assert len(search_on(plan, flawed, hiding(r"(?<=^x )\w+")).best[0].recipe.maskers) == 2


@pytest.mark.parametrize(
    ("team", "site", "part"), [("A", "south", "intersection"), ("C", "north", "small group"), ("", "north", "no group")]
)
def test_a_leak_among_a_few_people_stands_in_the_way(team, site, part):
    many = name_table(A=400, B=400).assign(site=["north"] * 600 + ["south"] * 200)
    few = pd.DataFrame({"name": made_up("Z", 14), "team": team, "site": site})
    spare = pd.concat([many, few]).assign(name=lambda table: table["name"] + "x")
    audited = pd.concat([many, few], ignore_index=True)
    pool = pd.concat([audited, spare], ignore_index=True)
    best = search_on(plan_of(audited, TEMPLATES[:2]), hiding(r"[AB][a-z]+"), pool=pool).best[0]
    assert best.outlook == "over a limit"
    assert (best.estimate.worst_part.part, best.estimate.worst_part.value) == (part, pytest.approx(1))


def test_a_variant_is_searched_and_run_in_the_validation_too():
    plan = plan_of(AUDITED, variants=["lower"])
    assert "miss 100.0% of the names in the spelling “lower case”" in wording.headline(search_on(plan, CAPITALS))
    any_case = hiding(r"(?i)\b[ab]u[a-z]{3}\b")
    search = search_on(plan, CAPITALS, any_case)
    assert [step.masker.record.title for step in search.best[0].recipe.masker_steps] == ["m1"]
    assert validated(search, any_case).verdict().decision == "pass"
    assert [guard.part for guard in validated(search, CAPITALS).verdict().failed] == ["variant"]


def test_a_deny_list_inside_a_masker_earns_nothing():
    knows_the_list = hiding(r"[AB]ua[a-g][a-z]")  # 182 of each 200
    listed = np.flatnonzero(AUDITED["name"].str.match("[AB]ua[a-g]")).tolist()
    assert search_on(plan_of(AUDITED), knows_the_list).best[0].estimate.fnr == pytest.approx(0.09)
    assert search_on(plan_of(AUDITED), knows_the_list, listed={0: listed}).best[0].estimate.fnr == 1
    assert "own configuration" in wording.headline(search_on(plan_of(AUDITED), CAPITALS, listed={0: list(range(400))}))


def test_everybody_who_is_tested_comes_off_the_list_and_what_that_hides_comes_off_the_limit():
    plan = plan_of(pd.DataFrame({"name": ["Will Okafor", "Bo Li"]}), ["{name} will ask {{other:Olga}} today"])
    reduced = without_tested_people(["WILL", "Okafor, Will", "Olga Berg", "Zed", "today"], plan, widens=False)
    assert (reduced.entries, reduced.taken_off) == (("Zed", "today"), 3)
    assert reduced.unmeasured_over_masking == pytest.approx(len("will") / len("willasktoday"), abs=0.001)
    assert validation.with_recipe(plan, "recipe:r.toml", reduced).setup.settings.policy.max_over_masking == 0


def test_long_documents_are_sampled_by_their_length_and_shown_by_passages(monkeypatch):
    monkeypatch.setattr(searched_cases, "_MOST_CHARACTERS", 400_000)
    plan = plan_of(AUDITED, [f"{'some words ' * 90}{number} for {{name}} {'and more ' * 20}" for number in range(4)])
    search = search_on(plan, hiding("Au[a-z]+"))
    cases = search.estimator.searched.audited
    assert len(cases.people) == len(cases.person) == 400 and set(cases.template) == {0, 1, 2, 3}
    for example in changed_sentences(search, AuditResults(search.audit).maskers[0], search.best[0].recipe):
        assert "leaked" in dict(example.after).values() and len("".join(text for text, _ in example.after)) < 400
    assert max(map(len, wording.leak_sentences(search, search.best[0].recipe))) < 300


@pytest.mark.parametrize("unit", ["person", "name"])
def test_a_good_recipe_is_confirmed_on_a_closed_list_of_790(unit, tmp_path):
    table = pd.DataFrame({"name": made_up("A", 790), "country": [f"Land {'ABCDEFGHIJK'[n % 11]}" for n in range(790)]})
    table.to_csv(tmp_path / "customers.csv", index=False)
    setup = {"names": str(tmp_path / "customers.csv"), "templates": "chat", "per_name": 4, "selection": {"unit": unit}}
    names_only = hiding(r"(?i)Au[a-z]{3}(?![a-z])")

    as_open = search_on(load_plan(Setup(**setup)), names_only, pool=None)
    assert validated(as_open, names_only).verdict().decision == "not enough evidence"

    search = search_on(load_plan(Setup(**setup, settings={"closed_list": True})), names_only, pool=None)
    result = validated(search, names_only)
    verdict = result.verdict()
    assert verdict.decision == "pass" and verdict.closed_list
    assert not any(check.evidence.exact for check in verdict.checks)
    tested = result.audit.names.table
    assert set(tested["name"]).isdisjoint(search.estimator.searched.audited.people["name"])
    shares = tested["country"].value_counts() / table["country"].value_counts()
    assert tested[TESTED_SHARE].to_numpy() == pytest.approx(shares[tested["country"]].to_numpy())
