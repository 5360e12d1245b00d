"""What the gate hands to a CI job."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from piiaudit.maskers.base import Failure
from piiaudit.presentation import markdown
from tests import toy_maskers
from tests.audit.commands.test_gate import TABLE, dead_for_b, exported, perfect
from tests.building import HOSTILE, audit_of, cli, hostile_table, name_table
from tests.toy_maskers import biased, everything, nothing

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def gate(tmp_path, *arguments, status):
    """The last line, the JSON and the Markdown."""
    files = tmp_path / "ci/gate.json", tmp_path / "ci/gate.md"
    done = cli("gate", *arguments, "--json", files[0], "--markdown", files[1], status=status)
    written = json.loads(files[0].read_bytes())
    assert (written["format"], written["exit_status"]) == (2, status)
    return (done.stdout or done.stderr).splitlines()[-1], written, files[1].read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("table", "maskers", "status", "line"),
    [
        (TABLE, [perfect], 0, r"Gate passed: perfect keeps the policy\."),
        (
            TABLE,
            [perfect, biased],
            1,
            r"Gate failed: biased misses 100\.0% of .*B.* limit of 10%.* gap of 100\.0 points .*“B” and .*“A”",
        ),
        (
            TABLE,
            [everything, nothing],
            1,
            r"Gate failed: everything hides 100\.0% of the other .* 1 other masker fails",
        ),
        (TABLE, [dead_for_b], 3, "Gate undecided: dead_for_b left 1% or more of the sentences unscored for B"),
        (
            name_table(A=20, B=20),
            [perfect],
            3,
            "Gate undecided: perfect misses 0.0% .* too close to the limit of 10%",
        ),
        (TABLE, [lambda texts: [Failure("down")] * len(texts)], 3, "Gate undecided: .* nothing could be scored"),
    ],
)
def test_the_last_line_says_why_and_the_files_say_the_same(tmp_path, table, maskers, status, line):
    said, written, summary = gate(tmp_path, exported(tmp_path, "audit", table, *maskers), status=status)
    assert re.match(line, said)
    assert said.endswith(f": {written['reason']}")
    assert markdown.escape(written["reason"]) in summary
    assert len(written["maskers"]) == summary.count("\n### ") == len(maskers)


def test_the_json_has_the_figures_of_the_checks_and_of_the_change(tmp_path):
    now, before = exported(tmp_path, "now", TABLE, biased), exported(tmp_path, "old", TABLE, perfect)
    said, written, summary = gate(tmp_path, now, "--baseline", before, "--max-fnr", 100, "--max-gap", 100, status=1)
    assert re.fullmatch(r"Gate failed: biased is worse than the baseline for .*B.* from 0\.0% to 100\.0%\.", said)
    (masker,) = written["maskers"]
    assert (masker["decision"], masker["verdict"], masker["baseline"]["decision"]) == ("fail", "pass", "fail")
    assert {check["groups"][0]: check["value"] for check in masker["checks"] if check["criterion"] == "fnr"} == {
        "A": 0,
        "B": 1,
    }
    assert {row["group"]: row["change"] for row in masker["baseline"]["changes"]} == {"All names": 0.5, "A": 0, "B": 1}
    assert written["settings"]["policy"]["max_fnr"] == 1
    assert "miss-rate limit from 10% to 100%" in written["notes"][0] and "miss-rate limit from 10% to 100%" in summary
    assert RENDERER.render(summary).count("<table>") == 2


def test_the_baseline_s_masker_is_chosen_by_spec_title_or_number(tmp_path):
    now, before = exported(tmp_path, "now", TABLE, biased), exported(tmp_path, "old", TABLE, nothing, perfect)
    loose = now, "--max-fnr", 100, "--max-gap", 100, "--baseline", before
    said, *_ = gate(tmp_path, *loose, status=2)
    assert "--baseline-masker. It has: python:m:nothing (number 1), python:m:perfect (number 2)." in said
    for name, title, status in (("python:m:nothing", "nothing", 0), ("perfect", "perfect", 1), ("2", "perfect", 1)):
        _, written, summary = gate(tmp_path, *loose, "--baseline-masker", name, status=status)
        assert written["maskers"][0]["baseline"]["title"] == title
        assert title in summary.partition("baseline")[2]
    assert "The baseline has no masker 3" in gate(tmp_path, *loose, "--baseline-masker", 3, status=2)[0]
    assert "Give that too" in gate(tmp_path, now, "--baseline-masker", 1, status=2)[0]


def test_an_error_leaves_no_earlier_pass_in_the_files_and_no_audit_is_overwritten(tmp_path):
    audit = exported(tmp_path, "audit", TABLE, perfect)
    assert gate(tmp_path, audit, status=0)[1]["decision"] == "pass"
    _, written, summary = gate(tmp_path, tmp_path / "absent", status=2)
    assert (written["decision"], "pass" in summary) == ("error", False)
    assert str(tmp_path) not in summary + written["reason"]
    content = audit.read_bytes()
    assert "is an input of this very run" in cli("gate", audit, "--json", audit, status=2).stderr
    assert audit.read_bytes() == content


@pytest.mark.parametrize("text", [*HOSTILE, "a|b", "# a", "1. a", "- a", "`a`", "~~a~~", "&amp;", "a\\", "![a](b)"])
def test_text_stays_text_in_markdown(text):
    shown = [token for block in RENDERER.parse(markdown.escape(text)) for token in block.children or [block]]
    assert [token.type for token in shown] == ["paragraph_open", "text", "paragraph_close"]
    assert shown[1].content.replace("\u2060", "") == text


def test_a_label_neither_mentions_nor_links_and_an_audit_without_names_shows_none(tmp_path):
    assert not re.search(r"@\w|#\d|://|:\w+:", markdown.escape("@team #12 https://a.test :fire:"))
    table = hostile_table().assign(owner=lambda rows: [f"ann{number % 3}@example.com" for number in rows.index])
    audit = audit_of(table, toy_maskers.nothing, settings={"groupings": list(table.columns[1:])})
    audit.export(tmp_path / "audit.piiaudit")
    _, written, summary = gate(tmp_path, tmp_path, "--by", table.columns[1], status=1)
    assert not re.search("<(script|img|a|i|strong)\\b", RENDERER.render(summary))
    assert "ann0@example.com" in json.dumps(gate(tmp_path, tmp_path, status=1)[1])
    (tmp_path / "summary.json").write_text(json.dumps({"with_names": False, "created": written["audit"]["created"]}))
    assert "example.com" not in str(gate(tmp_path, tmp_path, "--baseline", tmp_path, status=1))
