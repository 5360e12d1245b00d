"""The gate, and what is said beside a verdict."""

import json
import shlex

import pytest

import piiaudit
from piiaudit.audit.output import AuditOutput
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import Settings
from piiaudit.audit.views.caveats import caveats, details, mixed_rules_warning
from piiaudit.maskers.base import Failure
from tests import toy_maskers
from tests.building import TEMPLATES, audit_of, cli, name_table, write_inputs
from tests.toy_maskers import spec

TABLE = name_table(A=200, B=200)


def perfect(texts):
    return [[(*m.span(), "PERSON", 0.85) for m in toy_maskers.NAME.finditer(text)] for text in texts]


def nearly_dead(texts):
    return [result if number % 50 == 0 else Failure("down") for number, result in enumerate(perfect(texts))]


def dead_for_b(texts):
    return [Failure("down") if " B" in text else result for text, result in zip(texts, perfect(texts), strict=True)]


def exported(tmp_path, name, *arguments, **options):
    audit_of(*arguments, **options).export(tmp_path / name)
    return tmp_path / name


def test_the_gate_names_the_audit_and_limits_that_are_not_its_own(tmp_path):
    cli("run", *write_inputs(tmp_path, TABLE), "--masker", spec("biased"), "--out", tmp_path / "out")
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    own = cli("gate", tmp_path / "out", "--max-gap", 5, status=1).stdout
    assert f"Audit {summary['id']}, run on {summary['created'][:10]}" in own
    assert "Changed since" not in own
    loose = cli("gate", tmp_path / "out", "--max-gap", 100, "--max-fnr", 100).stdout
    assert "gap limit from 5 points to 100 points; miss-rate limit from 10% to 100%" in loose


@pytest.mark.parametrize(
    ("table", "masker", "templates"),
    [
        (name_table(A=3, C=400), perfect, TEMPLATES),
        (name_table(A=3), perfect, TEMPLATES),
        (name_table(A=200), perfect, TEMPLATES),
        (TABLE, nearly_dead, TEMPLATES),
        (TABLE, dead_for_b, TEMPLATES),
        (TABLE, lambda texts: [Failure("down")] * len(texts), TEMPLATES),
        (TABLE, perfect, [TEMPLATES[0], "a {name}", "b {name}", "c {name}"]),
    ],
)
def test_too_little_in_common_with_the_baseline_is_not_enough_evidence(table, masker, templates, tmp_path):
    now, baseline = (
        exported(tmp_path, "now", TABLE, perfect),
        exported(tmp_path, "old", table, masker, templates=templates),
    )
    said = cli("gate", now, "--baseline", baseline, status=3).stdout.partition("NOT ENOUGH EVIDENCE: ")[2]
    assert said.startswith(("On the ", "The two have no scored name"))


def test_a_smaller_baseline_will_do_and_a_regression_in_a_small_overlap_still_fails(tmp_path):
    baseline = exported(tmp_path, "old", name_table(A=60, B=60), perfect)
    assert "On the 120 names" in cli("gate", exported(tmp_path, "now", TABLE, perfect), "--baseline", baseline).stdout
    worse = exported(tmp_path, "worse", name_table(A=12, C=200), toy_maskers.nothing)
    assert "REGRESSION" in cli("gate", worse, "--max-fnr", 100, "--baseline", baseline, status=1).stdout


def test_a_change_from_spans_to_redacted_text_is_compared_under_one_rule(tmp_path):
    now = exported(tmp_path, "now", TABLE, toy_maskers.biased)
    baseline = exported(tmp_path, "old", TABLE, lambda texts: [toy_maskers.NAME.sub("***", text) for text in texts])
    said = cli("gate", now, "--max-fnr", 100, "--max-gap", 100, "--baseline", baseline).stdout
    assert "under any label" in said


@pytest.mark.parametrize(
    ("masker", "threshold", "said"),
    [(toy_maskers.own_label, 0, "with the label “KUNDE”"), (perfect, 0.9, "its highest score is 0.85")],
)
def test_misses_that_the_settings_cause_are_named_with_the_command_that_mends_them(masker, threshold, said, tmp_path):
    path = exported(tmp_path, "audit", TABLE, masker, settings={"threshold": threshold})
    shown = cli("gate", path, status=1).stdout
    assert said in shown
    mended = cli(*shlex.split(shown.partition("To judge it so: piiaudit ")[2].splitlines()[0])).stdout
    assert "Changed since the audit was set up" in mended
    assert said not in mended


def test_counting_a_label_counts_its_over_masking_too():
    audit = audit_of(TABLE, toy_maskers.blanket)
    masker = AuditResults(audit).maskers[0]
    assert "“SECRET” too, that is 100.0%" in details(masker)[0]
    assert (masker.verdict().decision, masker.verdict().blockers[0].cause) == ("not enough evidence", "wide masks")
    counted = AuditResults(audit, Settings(count_labels=["SECRET"]))
    assert (counted.maskers[0].outcomes().over_masking, counted.maskers[0].verdict().decision) == (1, "fail")
    assert AuditResults(audit).maskers[0].outcomes().over_masking == 0


def test_a_sound_masker_gets_no_warning():
    results = AuditResults(audit_of(TABLE, perfect))
    assert caveats(results.maskers[0]) == []
    assert "the label “PERSON”" in details(results.maskers[0])[0]


@pytest.mark.parametrize("command", ["run", "passages"])
def test_a_threshold_of_85_is_refused(command, tmp_path):
    assert "write 0.85" in cli(command, "--threshold", 85, "--out", tmp_path / "out", status=2).stderr


def test_spans_beside_redacted_text_say_that_their_rule_is_stricter():
    results = AuditResults(audit_of(name_table(A=30, B=10), toy_maskers.biased, toy_maskers.redacting))
    assert (results.maskers[0].outcomes().fnr, bool(mixed_rules_warning(results))) == (0.25, True)
    assert mixed_rules_warning(AuditResults(results.audit, Settings(rule="any"))) is None
    assert "it would miss 0.0%" in caveats(results.maskers[0])[-1]


def test_a_variant_is_set_against_the_names_as_written(tmp_path):
    AuditOutput(AuditResults(audit_of(TABLE, perfect, variants=["lower"]))).write(tmp_path)
    (masker,) = json.loads((tmp_path / "summary.json").read_text())["maskers"]
    lower = masker["variants"]["lower"]
    assert (masker["verdict"], lower["names"], lower["fnr"], lower["fnr_as_written"]) == ("fail", 400, 1, 0)
    first_page = (tmp_path / "report.html").read_text(encoding="utf-8").partition("The checks behind")[0]
    assert "takes the miss rate from 0.0% to 100.0%" in first_page


def test_a_policy_in_points_is_refused_as_the_manual_says():
    with pytest.raises(piiaudit.AuditError, match=r"max_gap.*fractions"):
        piiaudit.Policy(max_gap=5)
