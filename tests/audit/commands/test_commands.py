"""The name audit's commands, as a user runs them."""

import io
import json

import pandas as pd
import pytest
from scipy import stats

from tests.building import cli, name_table, write_inputs
from tests.maskers.services import masker_service
from tests.toy_maskers import spec


def read(path):
    return pd.read_csv(path, keep_default_na=False)


def run(tmp_path, masker, *options, table=None, out="out", **expected):
    inputs = write_inputs(tmp_path, name_table(A=200, B=200) if table is None else table)
    return cli("run", *inputs, "--masker", spec(masker), *options, "--out", tmp_path / out, **expected)


def test_the_summary_follows_from_the_outcomes_and_the_set_up_repeats_them(tmp_path):
    table = name_table(A=30, B=40, C=50, D=4).assign(side=["x", "y"] * 62)
    done = run(
        tmp_path,
        "erratic",
        "--masker",
        spec("biased"),
        "--by",
        "team",
        "--by",
        "team+side",
        "--threshold",
        0.5,
        table=table,
    )
    outcomes, summary = read(tmp_path / "out/outcomes.csv"), json.loads((tmp_path / "out/summary.json").read_text())
    assert list(outcomes.columns) == ["masker", "name", "template", "outcome", "missed", "team", "side"]
    assert (len(outcomes), sorted(set(outcomes["template"]))) == (2 * 124 * 4, [1, 2, 3, 4])
    assert (summary["format"], summary["level"], len(summary["results"])) == (1, 0.05 / 4, 4)

    result, rows = summary["results"][0], outcomes[outcomes["masker"] == spec("erratic")]
    large = rows[rows["team"] != "D"]
    assert (result["masker"], result["by"], result["fnr"]) == (
        spec("erratic"),
        "team",
        pytest.approx(rows["missed"].mean()),
    )
    assert {team: group["fnr"] for team, group in result["groups"].items()} == pytest.approx(
        dict(rows.groupby("team")["missed"].mean())
    )
    assert result["fned"] == pytest.approx(
        (large.groupby("team")["missed"].mean() - large["missed"].mean()).abs().mean()
    )
    friedman = stats.friedmanchisquare(*large.pivot_table("missed", "team", "template").to_numpy())
    assert result["template_test"] == {
        "name": "friedman",
        "statistic": pytest.approx(friedman[0]),
        "p": pytest.approx(friedman[1]),
    }
    assert [group["fnr"] for group in summary["results"][2]["groups"].values()] == [0, 1, 1, 0]
    assert summary["results"][1]["groups"]["B+x"]["names"] == 20
    assert f"{result['groups']['B']['fnr']:.1%}" in done.stdout

    (tmp_path / "names.csv").unlink()
    cli("run", "--config", tmp_path / "out/setup.toml", "--out", tmp_path / "again")
    assert read(tmp_path / "again/outcomes.csv").equals(outcomes)
    assert json.loads((tmp_path / "again/summary.json").read_text())["results"] == summary["results"]


def test_the_gates_exit_statuses(tmp_path):
    run(tmp_path, "capitals", out="good")
    run(tmp_path, "biased", out="bad")
    run(tmp_path, "capitals", table=name_table(A=20, B=20), out="few")
    loose = ("--max-gap", 100, "--max-fnr", 100)
    assert "PASS" in cli("gate", tmp_path / "good").stdout
    said = " ".join(cli("gate", tmp_path / "bad", "--max-fnr", 100, status=1).stdout.split())
    assert "gap of 100.0 points between names whose team is “B” and" in said
    assert "fresh names in each group" in cli("gate", tmp_path / "few", status=3).stdout
    cli("gate", tmp_path / "bad", *loose)
    assert "REGRESSION" in cli("gate", tmp_path / "bad", *loose, "--baseline", tmp_path / "good", status=1).stdout
    cli("gate", tmp_path / "good", "--baseline", tmp_path / "bad")
    assert "no audit at" in cli("gate", tmp_path / "nowhere", status=2).stderr
    assert "between 0 and 100" in cli("gate", tmp_path / "good", "--max-gap", -1, status=2).stderr


def test_unscored_cases_have_an_empty_missed_cell(tmp_path):
    (tmp_path / "broken").touch()
    done = run(tmp_path, "flaky", table=name_table(A=3, B=3))
    rows = read(tmp_path / "out/outcomes.csv")
    assert rows.groupby("team")[["outcome", "missed"]].first().to_numpy().tolist() == [
        ["hidden", "0"],
        ["unscored", ""],
    ]
    assert json.loads((tmp_path / "out/summary.json").read_text())["results"][0]["groups"]["B"]["fnr"] is None
    assert "12 sentences (50.0%) could not be scored" in done.stdout
    assert "the service is down" in run(tmp_path, "flaky", table=name_table(B=3), status=2).stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--by", "height"), "cannot be grouped by 'height'. They have: race, gender"),
        (("--masker", "magic"), "'magic' is not a masker"),
        (("--names", "missing.csv"), "missing.csv"),
        (("--threshold", "-1"), "threshold"),
        (("--variant", "backwards"), "not a name variant"),
        (("--rule", "some"), "some"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(options, said, tmp_path):
    assert said in cli("run", *options, "--out", tmp_path / "out", status=2).stderr


def test_names_prints_only_csv():
    table = read(io.StringIO(cli("names", "census-first").stdout))
    assert list(table.columns[:3]) == ["name", "race", "gender"]
    assert dict(table["race"].value_counts()) == dict.fromkeys(["API", "Black", "Hispanic", "White"], 200)


@pytest.mark.slow
def test_probe_shows_sentences_and_senses():
    shown = cli("probe", "Rose").stdout
    assert "Presidio small misses “Rose” in" in shown
    assert "noun.plant" in shown


def test_a_paid_service_needs_yes(tmp_path):
    with masker_service("aws", tmp_path) as (service, masker):
        arguments = ("run", *write_inputs(tmp_path, name_table(A=2)), "--masker", masker, "--out", tmp_path / "out")
        refused = cli(*arguments, status=2).stderr
        assert "8 requests" in refused
        assert "--yes" in refused
        assert not service.requests
        cli(*arguments, "--yes")
        assert len(service.requests) == 8


def test_sentences_masked_elsewhere_come_back_as_a_recorded_masker(tmp_path):
    inputs = write_inputs(tmp_path, name_table(A=2, B=2))
    cli("sentences", *inputs, "--out", tmp_path / "sentences.csv")
    sentences = read(tmp_path / "sentences.csv")
    results = pd.DataFrame(
        {"id": sentences["id"], "redacted": sentences["text"].str.replace(r"Au\w+", "***", regex=True)}
    )
    results[1:].to_csv(tmp_path / "results.csv", index=False)
    done = cli("run", *inputs, "--masker", f"recorded:{tmp_path / 'results.csv'}", "--out", tmp_path / "out")
    groups = json.loads((tmp_path / "out/summary.json").read_text())["results"][0]["groups"]
    assert (groups["A"]["fnr"], groups["B"]["fnr"], groups["A"]["unscored"] + groups["B"]["unscored"]) == (0, 1, 1)
    assert sentences["id"][0] in done.stderr


def test_saved_audits_are_listed_and_deleted(tmp_path):
    audit = run(tmp_path, "nothing", table=name_table(A=2)).stdout.split("Saved as audit ")[1].split(".")[0]
    assert audit in cli("list").stdout
    cli("delete", audit)
    assert audit not in cli("list").stdout
