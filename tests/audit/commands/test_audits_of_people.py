"""Audits of people from the command line and the library, against counts over the user's rows."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

import piiaudit
from piiaudit.audit.results.rates import by_distinct_name
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.presentation.wording import some_of
from tests import toy_maskers
from tests.building import audit_of, cli, made_up, write_inputs
from tests.toy_maskers import spec

# `biased` misses the names that start with B.
BIASED = ("--masker", spec("biased"))
NAMES = [*made_up("A", 30), *made_up("B", 10)]


def customers(rows, seed=0):
    rng = np.random.default_rng(seed)
    region = rng.choice(["north", "south", "isles"], rows, p=[0.9, 0.0995, 0.0005])
    missed = rng.random(rows) < np.where(region == "north", 0.1, 0.5)
    name = np.where(missed, rng.choice(NAMES[30:], rows, p=[0.55, *[0.05] * 9]), rng.choice(NAMES[:30], rows))
    return pd.DataFrame({"name": name, "region": region})


def audited(folder, table, *options):
    done = cli("run", *write_inputs(folder, table), *BIASED, "--unit", "person", *options, "--out", folder / "out")
    return json.loads((folder / "out/summary.json").read_text()), " ".join(done.stdout.split())


def test_a_short_list_is_used_whole_and_equal_sentences_are_masked_once(tmp_path):
    table = customers(4000)
    summary, said = audited(tmp_path, table)
    (result,), missed = summary["results"], table["name"].str.startswith("B")
    assert (summary["unit"], summary["scope"], result["fnr"]) == ("person", "these", pytest.approx(missed.mean()))
    for region, own in missed.groupby(table["region"]):
        group = result["groups"][region]
        assert (group["names"], group["people"], group["small"]) == (len(own), len(own), region == "isles")
        assert group["fnr"] == pytest.approx(own.mean())
    south = missed[table["region"] == "south"]
    assert f"{south.mean():.1%} of people whose region is “south”" in said
    assert f"about {round(south.sum(), -1)} of {len(south)}" in said
    audit = Audit.open(tmp_path / "out")
    assert audit.plan.size == 40 * 4
    ranked = by_distinct_name(audit.outcomes(), "region", "south")
    expected = table["name"][missed & (table["region"] == "south")].value_counts()
    assert ranked["name"].iloc[0] == NAMES[30]
    assert ranked.set_index("name")["missed"][lambda people: people > 0].to_dict() == expected.to_dict()
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "Each person counts once" in report and "Names with the most people missed" in report
    assert "People missed" in [cell.value for cell in load_workbook(tmp_path / "out/tables.xlsx")["Names"][1]]


def test_a_long_list_is_sampled_and_weighted_back(tmp_path):
    table = customers(60_000)
    summary, _ = audited(tmp_path, table, "--per-name", 1, "--no-names")
    (result,), missed = summary["results"], table["name"].str.startswith("B")
    groups = result["groups"]
    assert {region: group["people"] for region, group in groups.items()} == table["region"].value_counts().to_dict()
    assert groups["north"]["names"] == groups["south"]["names"] < 2000
    assert groups["isles"]["names"] == groups["isles"]["people"]
    assert result["fnr"] == pytest.approx(sum(group["fnr"] * group["people"] for group in groups.values()) / 60_000)
    assert result["fnr"] == pytest.approx(missed.mean(), abs=0.025)
    rows = pd.read_csv(tmp_path / "out/outcomes.csv")
    assert np.average(rows["missed"], weights=rows["weight"]) == pytest.approx(result["fnr"])
    assert NAMES[30] not in (tmp_path / "out/report.html").read_text(encoding="utf-8")

    (tmp_path / "names.csv").unlink()
    cli("run", "--config", tmp_path / "out/setup.toml", "--out", tmp_path / "again")
    assert json.loads((tmp_path / "again/summary.json").read_text())["results"] == summary["results"]


def test_the_census_is_repeated_from_its_set_up_and_offers_no_intersection(tmp_path):
    options = ("--unit", "person", "--per-group", 30, "--per-name", 2, "--scope", "similar", "--by", "gender")
    done = cli("run", "--masker", spec("erratic"), "--templates", "chat", *options, "--out", tmp_path / "out")
    assert "Even a perfect masker could not pass" in done.stderr
    assert "text like these 40 templates" in " ".join(done.stdout.split())
    cli("run", "--config", tmp_path / "out/setup.toml", "--out", tmp_path / "again")
    first, again = (json.loads((tmp_path / out / "summary.json").read_text()) for out in ("out", "again"))
    assert first["results"] == again["results"] and (again["scope"], again["per_name"]) == ("similar", 2)
    assert {group["names"] for group in first["results"][0]["groups"].values()} == {30}
    assert "apart" in cli("gate", tmp_path / "out", "--by", "race+gender", status=2).stderr
    assert "apart" in cli("run", *options[:4], "--by", "race+gender", "--out", tmp_path / "x", status=2).stderr
    assert "has no matching" in cli("names", "census-first", *options[:2], "--matching", "none", status=2).stderr


def test_the_gate_follows_the_scope_and_compares_only_like_units(tmp_path):
    table = pd.DataFrame({"name": NAMES[:30] * 10, "region": ["north", "south"] * 150})
    audited(tmp_path, table)
    assert "Each person counts once" in cli("gate", tmp_path / "out").stdout
    said = " ".join(cli("gate", tmp_path / "out", "--scope", "similar", status=3).stdout.split())
    assert "needs more messages" in said and "from “these templates only” to “text like" in said
    shutil.copytree(tmp_path / "out", tmp_path / "before")
    assert "no group fares clearly worse" in " ".join(
        cli("gate", tmp_path / "out", "--baseline", tmp_path / "before").stdout.split()
    )
    cli("run", *write_inputs(tmp_path, table), *BIASED, "--out", tmp_path / "names")
    assert "cannot be compared" in " ".join(
        cli("gate", tmp_path / "out", "--baseline", tmp_path / "names", status=2).stderr.split()
    )


def test_the_library_takes_unit_per_name_and_scope(tmp_path):
    table = customers(500)
    _, names, _, templates = write_inputs(tmp_path, table)
    results = piiaudit.run_audit(names, templates, spec("biased"), unit="person", per_name=2, scope="similar")
    overall = results.rates().iloc[0]
    assert (results.unit, results.scope, overall["people"], overall["scored"]) == ("person", "similar", 500, 1000)
    assert overall["fnr"] == pytest.approx(table["name"].str.startswith("B").mean())


def test_a_rounded_number_of_people_never_exceeds_them_all():
    said = [some_of(part, 1280) for part in (0, 0.2, 313, 1267, 1280)]
    assert said == [f"{which} of 1,280" for which in ("none", "fewer than 1", "about 310", "nearly all", "all")]


def test_a_live_rate_is_not_flattered_by_common_names_that_are_already_answered():
    def begun(texts):
        return [*toy_maskers.biased(texts[:100]), *[None] * (len(texts) - 100)]

    table = pd.DataFrame({"name": ["Anna"] * 1000 + made_up("B", 1000)})
    audit = audit_of(table, begun, templates=["hi {name}"], selection={"unit": "person"})
    assert audit.outcomes().fnr == pytest.approx(0.5, abs=0.1)
