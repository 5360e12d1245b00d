"""Maskers that leak in one part of an audit, through `run` and `gate`, and in every file that gives the verdict."""

import io
import json
from dataclasses import replace

import pandas as pd
import pytest

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import Settings
from piiaudit.audit.views import caveats, workbook
from piiaudit.audit.views.report import render_report
from piiaudit.audit.views.verdicts import FOR_CLOSED_LIST
from piiaudit.maskers.base import Failure
from piiaudit.presentation import markdown
from tests.audit.commands.test_gate import TABLE, exported, perfect
from tests.audit.commands.test_gate_outputs import gate
from tests.building import ROOT, audit_of, audit_on, cli, message_plan_of, name_table

CASES = ROOT / "tests/cases/verdicts"
STAND_INS = "python:tests.cases.verdicts.stand_ins:"
ROWS = {
    "language": ("no_german", "names.csv", "some-german.csv", (), 1, "in German text"),
    "small group": ("misses_qx", "small-group.csv", "plain.txt", (), 3, "C-associated names"),
    "no group": ("misses_qx", "no-group.csv", "plain.txt", (), 1, "names with no race given"),
    "intersection": ("misses_qx", "intersection.csv", "plain.txt", (), 1, "“C, Female”"),
    "variant": ("misses_lower_case", "names.csv", "plain.txt", ("--variant", "lower"), 1, "spelling “lower case”"),
}


@pytest.mark.parametrize(
    "part", [row if row == "language" else pytest.param(row, marks=pytest.mark.slow) for row in ROWS]
)
def test_a_leak_in_one_part_is_no_pass_and_every_output_names_it(part, tmp_path):
    flawed, names, templates, options, status, where = ROWS[part]
    out = tmp_path / "out"
    maskers = ("--masker", STAND_INS + flawed, "--masker", STAND_INS + "perfect")
    inputs = ("--names", CASES / names, "--templates", CASES / templates)
    terminal = cli("run", *inputs, *maskers, *options, "--out", out).stdout
    gate(tmp_path, out, "--masker", 2, status=0)
    line, written, comment = gate(tmp_path, out, "--masker", 1, status=status)

    summary = json.loads((out / "summary.json").read_text(encoding="utf-8"))
    for entry in (written["maskers"][0], summary["maskers"][0]):
        (check,) = [check for check in entry["checks"] if check["guard"] and check["decision"] != "pass"]
        assert (check["part"], check["decision"]) == (part, entry["verdict"])
        assert check["value"] == pytest.approx(6 / 14 if part == "small group" else 1)
    sheet = pd.read_excel(out / "tables.xlsx", "Checks", engine="calamine")
    (row,) = sheet[sheet["Result"].str.match("Over|Probably over")]["Check"]
    report = (out / "report.html").read_text(encoding="utf-8").partition("The checks behind")[0]
    assert all(where in text for text in (terminal, line, row, report))
    assert markdown.escape(where) in comment
    assert ("the masker has to change" in terminal) == (status == 3)


def test_a_deny_list_of_the_tested_names_passes_only_as_a_closed_list(tmp_path):
    audit = audit_of(TABLE, perfect)
    audit.header = replace(audit.header, listed={0: list(range(len(TABLE)))})
    audit.export(tmp_path / "audit")
    line, written, _ = gate(tmp_path, tmp_path / "audit", status=3)
    assert "fewer than 15 names that are not on its deny list" in line
    assert written["maskers"][0]["blockers"][0]["cause"] == "too few off the deny list"
    line, written, comment = gate(tmp_path, tmp_path / "audit", "--closed-list", status=0)
    assert line.startswith("Gate passed") and FOR_CLOSED_LIST in line
    assert "list from open to closed" in written["notes"][0] and "it counts in full" in comment


def test_a_closed_list_can_be_judged_as_an_open_one(tmp_path):
    audit = exported(tmp_path, "audit", TABLE, perfect, settings={"closed_list": True})
    assert FOR_CLOSED_LIST in gate(tmp_path, audit, status=0)[0]
    assert FOR_CLOSED_LIST not in gate(tmp_path, audit, "--no-closed-list", status=0)[0]


def test_without_names_a_guard_does_not_show_the_label_of_one_person():
    table = name_table(A=200, B=200).assign(desk=["Zebedee's", *["x", "y"] * 199, ""])
    results = AuditResults(audit_of(table, perfect), with_names=False)
    assert any(guard.part == "small group" for guard in results.maskers[0].verdict().guards)
    assert not any("Zebedee" in guard.groups[0] for guard in results.maskers[0].verdict().guards)


def test_a_verdict_shows_three_notes_and_folds_the_rest(tmp_path):
    def ragged(texts):
        return [Failure("down"), *perfect(texts)[1:]]

    def redacting(texts):
        return ["<PERSON>"] * len(texts)

    audit = audit_of(TABLE, ragged, redacting, variants=["lower"])
    audit.header = replace(audit.header, listed={0: [0]})
    results = AuditResults(audit, Settings())
    notes = caveats.notes_under(results.maskers[0])
    assert len(notes.warnings) == 3 and "could not be scored" in notes.warnings[0] and not notes.details
    assert notes.warnings + notes.folded == caveats.caveats(results.maskers[0]) + caveats.details(results.maskers[0])
    shown, folded = render_report(results).split("</details>")[0].split("<details>")
    assert notes.warnings[2] in shown and notes.folded[0] in folded
    audit.export(tmp_path / "audit")
    terminal = cli("gate", tmp_path / "audit", "--masker", 1, status=1).stdout
    assert notes.folded[0] not in terminal and f"The report has {len(notes.folded)} more notes" in terminal


def test_the_workbook_of_many_real_messages_keeps_those_that_are_missed_most(monkeypatch):
    monkeypatch.setattr(workbook, "_MOST_NAMES", 2)
    monkeypatch.setattr(workbook, "_MOST_MESSAGES", 1)
    table = name_table(A=4)
    messages = [f"ask [{row}:{name.lower() if row == 3 else name}]" for row, name in enumerate(table["name"])]
    results = AuditResults(audit_on(message_plan_of(table, messages, maskers=["python:m:f"]), perfect))
    sheets = pd.read_excel(io.BytesIO(workbook.render_workbook(results)), None, engine="calamine")
    assert sheets["Messages"]["message"].tolist() == ["M4"]
    assert (len(sheets["Names"]), sheets["Names"]["Name"][0]) == (2, table["name"][3])
