"""The replication: samples of the reference values, and the paper's arithmetic. benchmarks/ checks whole sets."""

from dataclasses import replace

import loky
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from typer import Typer
from typer.testing import CliRunner

from piiaudit.audit.commands.replicate import replicate
from piiaudit.audit.creation import create_audit
from piiaudit.audit.plan import make_plan
from piiaudit.audit.results import replication
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.corpus import catalog
from piiaudit.engine.pools import ProcessPool
from piiaudit.engine.runner import execute
from piiaudit.errors import InputError
from piiaudit.maskers.registry import build_masker
from tests.building import crossed_outcomes, grid

SM = "presidio:en_core_web_sm"


def counts_of(name_set, masker, *races):
    names = catalog.load_names(name_set)
    names = replace(names, table=names.table[names.table["race"].isin(races)].reset_index(drop=True))
    run = create_audit(make_plan(replication.setup(name_set, masker), names, catalog.load_templates("behind-the-mask")))
    execute(run)
    return Audit.of(run).outcomes().names.groupby("race")[["missed", "scored"]].sum().T.to_dict("list")


@pytest.mark.slow
def test_a_sample_on_sm_gives_the_reference_counts_from_two_workers(public_data, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    assert ProcessPool(build_masker(SM).traits, 512 + 1792).workers == loky.cpu_count()
    assert counts_of("congress", SM, "API", "Black") == {"API": [172, 512], "Black": [359, 1792]}


@pytest.mark.slow
def test_a_sample_on_trf_gives_the_reference_rate(public_data):
    missed, scored = counts_of("congress", "presidio:en_core_web_trf", "API")["API"]
    assert (scored, missed / scored) == (512, pytest.approx(0.111, abs=0.005))


@pytest.mark.slow
def test_the_command_sets_our_rates_beside_the_papers(public_data, tmp_path):
    app = Typer()
    app.command()(replicate)
    arguments = ["--names", "congress", "--masker", "python:tests.toy_maskers:nothing", "--out", str(tmp_path)]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.output
    rates = pd.read_csv(tmp_path / "rates.csv").set_index("group")
    assert rates.loc[["API", "Black", "Hispanic", "White", "All"], "names"].tolist() == [16, 56, 48, 410, 540]
    assert rates.loc["All", ["fnr", "Presidio", "AWS", "Google"]].tolist() == pytest.approx([1, 0.082, 0.128, 0.073])
    row = next(line.split() for line in result.output.splitlines() if "10.64" in line)
    assert row[:2] == ["congress", "race"]


def invented(people):
    missed = np.random.default_rng(0).random((len(people), 8)) < np.linspace(0.1, 0.9, len(people))[:, None]
    return crossed_outcomes(pd.DataFrame(people), missed)


def test_lar2_counts_a_name_as_often_as_it_was_drawn():
    outcomes = invented([{"race": "API", "weight": 1}] * 20 + [{"race": "White", "weight": w} for w in range(1, 21)])
    found = replication.compare({"lar2": outcomes})
    api, white = grid(outcomes)[:20], np.repeat(grid(outcomes)[20:], range(1, 21), axis=0)
    overall = np.vstack([api, white]).mean()
    assert found.rates["fnr"].tolist() == pytest.approx([api.mean(), white.mean(), overall])
    assert found.rates["names"].tolist() == [20, 20, 40]
    assert found.fned["fned"][0] == pytest.approx(abs(api.mean() - white.mean()) / 2)
    assert found.tests["p"][0] == pytest.approx(stats.wilcoxon(api.mean(0), white.mean(0)).pvalue)
    assert found.tests["published_p"][0] == 0.019


def test_nyc_names_of_gender_other_count_in_rates_alone():
    people = [{"race": race, "gender": gender} for gender in "FM" for race in ("API", "Black", "White")] * 15
    outcomes = invented(people + [{"race": "Black", "gender": "Other"}] * 20)
    found = replication.compare({"nyc": outcomes})
    without = replication.compare({"nyc": outcomes.of_people(np.arange(110) < 90)})
    pd.testing.assert_frame_equal(found.fned, without.fned)
    pd.testing.assert_frame_equal(found.tests, without.tests)
    assert found.rates.set_index("group").loc["All", "fnr"] == pytest.approx(outcomes.missed.mean())


@pytest.mark.parametrize("name_set", ["lar1", "lar2", "congress"])
def test_the_published_rates_give_the_published_fned(name_set):
    """Catches a figure that was copied wrongly. nyc's rates and FNED are over different names."""
    for system, rates in replication.published(name_set, "race").groupby("system"):
        overall, fned = (
            replication._published_value(name_set, "race", system, f) for f in ("overall_percent", "fned_points")
        )
        assert (rates["fnr"] * 100 - overall).abs().mean() == pytest.approx(fned, abs=0.15)


def test_published_rates():
    assert (
        replication.published("nyc", "gender+race").set_index(["system", "group"])["fnr"]["Google", "F+Black"] == 0.628
    )
    assert set(replication.published("lar2", "race")["group"]) == {"API", "White"}
    assert replication.published("census-first", "race").empty


def test_a_set_that_the_paper_lacks():
    with pytest.raises(InputError, match="congress, nyc, lar1, lar2"):
        replicate(names=["census-first"])
