"""Plans in which a name meets only some templates, or stands in several rows, against plain loops over the cases."""

import zlib

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from piiaudit.audit import audit_file
from piiaudit.audit.creation import create_audit
from piiaudit.audit.output import AuditOutput
from piiaudit.audit.results import explanations
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.compare import compare_audits
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.sentences import sentences_of_name
from piiaudit.audit.setup import Settings
from piiaudit.engine.runner import execute
from tests import toy_maskers
from tests.building import TEMPLATES, audit_of, made_up, plan_of
from tests.toy_maskers import spec

RANDOM = np.random.default_rng(3)
# 40 names in 150 rows, so that most stand in several rows and teams.
PEOPLE = pd.DataFrame({"name": RANDOM.choice(made_up("A", 40), 150), "team": list("XYZ") * 50})
ASSIGNMENT = pd.DataFrame(
    [(row, template) for row in range(150) for template in RANDOM.permutation(4)[: 1 + row % 5 % 3]],
    columns=["name", "template"],
)


def expected():
    cases = (
        PEOPLE.loc[ASSIGNMENT["name"]].assign(template=ASSIGNMENT["template"].to_numpy() + 1).reset_index(names="row")
    )
    cases["text"] = [TEMPLATES[case.template - 1].format(name=case.name) for case in cases.itertuples()]
    return cases.assign(missed=[zlib.crc32(text.encode()) % 3 == 0 for text in cases["text"]])


@pytest.fixture(scope="module")
def results():
    return AuditResults(audit_of(PEOPLE, toy_maskers.erratic, dealt=ASSIGNMENT, variants=["lower"]))


def test_equal_sentences_are_masked_once_and_the_plan_survives_storing(tmp_path):
    run = create_audit(plan_of(PEOPLE, dealt=ASSIGNMENT, maskers=[spec("capitals")]))
    execute(run)
    assert sorted((tmp_path / "sent.txt").read_text(encoding="utf-8").splitlines()) == sorted(set(expected()["text"]))
    Audit.of(run).export(tmp_path / "a.piiaudit")
    outcomes = Audit.of(audit_file.save(audit_file.read(tmp_path / "a.piiaudit"), "colleague")).outcomes()
    cases = zip(outcomes.person, outcomes.template, strict=True)
    assert list(cases) == sorted(ASSIGNMENT.itertuples(index=False, name=None))


def test_rates_and_tests(results):
    cases, table = expected(), results.maskers[0].rates("team").table.set_index("group")
    assert dict(table["fnr"]) == pytest.approx(dict(cases.groupby("team")["missed"].mean()))
    assert (list(table["names"]), dict(table["scored"])) == ([50] * 3, dict(cases.groupby("team").size()))
    assert not table["unscored"].any()
    padded = np.r_[cases[cases["team"] == "Y"].groupby("row")["missed"].mean(), 0, 1]
    assert tuple(table.loc["Y", ["low", "high"]]) == pytest.approx(stats.ttest_1samp(padded, 0).confidence_interval())
    friedman = stats.friedmanchisquare(*cases.pivot_table("missed", "team", "template").to_numpy())
    assert results.maskers[0].template_test("team").statistic == pytest.approx(friedman.statistic)
    by_template = explanations.by_template(results.maskers[0].outcomes())
    assert list(by_template["fnr"]) == pytest.approx(list(cases.groupby("template")["missed"].mean()))
    taken = explanations.taken_for(results.audit, 0, results.maskers[0].outcomes(), "team", Settings())
    assert list(taken["cases"]) == list(cases.groupby("team")["missed"].sum())


def test_the_results_folder_lists_the_cases(results, tmp_path):
    AuditOutput(results).write(tmp_path)
    rows, columns = (
        pd.read_csv(tmp_path / "outcomes.csv", keep_default_na=False),
        ["name", "team", "template", "missed"],
    )
    cases = expected().sort_values(["row", "template"])
    assert rows.loc[rows["variant"] == "", columns].to_numpy().tolist() == cases[columns].to_numpy().tolist()
    lower = rows[rows["variant"] == "lower"]
    assert list(lower["variant_text"]) == list(cases["name"].str.lower())
    assert list(lower["template"]) == list(cases["template"])
    assert "the groups get the same mix" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_names_sentences_are_those_of_all_its_rows(results):
    own = expected()[lambda cases: cases["name"] == PEOPLE["name"][2]].drop_duplicates("text").sort_values("template")
    found = sentences_of_name(results.audit, 0, results.maskers[0].outcomes(), 2, Settings())
    assert [(one.template, one.text, one.missed) for one in found] == list(
        own[["template", "text", "missed"]].itertuples(index=False, name=None)
    )


def test_a_comparison_pairs_cases_by_name_and_template(results):
    before = audit_of(pd.DataFrame({"name": made_up("A", 20)}), toy_maskers.nothing, templates=TEMPLATES[2::-1])
    cases = expected()[lambda cases: cases["name"].isin(made_up("A", 20)) & (cases["template"] < 4)]
    found = compare_audits(before, 0, results.audit, 0, Settings())
    assert (found.paired, found.templates) == (len(cases), 3)
    assert dict(found.names["after"]) == pytest.approx(dict(cases.groupby("row")["missed"].mean()))
    assert set(found.names["before"]) == {1}
