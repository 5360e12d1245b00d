"""Recording a decision without the app."""

from datetime import date

import pytest

import piiaudit
from piiaudit.decisions import verification
from piiaudit.presentation.numbering import Numbering
from tests.building import cli, name_table, write_inputs
from tests.toy_maskers import spec

BOARD = ("--decided-by", "The board")


@pytest.fixture
def results(tmp_path):
    inputs = write_inputs(tmp_path, name_table(A=40, B=40))
    maskers = ("--masker", spec("biased"), "--masker", spec("nothing"))
    names = ("--masker-name", "Current", "--masker-name", "Cheap", "--title", "Spring review")
    cli("run", *inputs, *maskers, *names, "--out", tmp_path / "results")
    return tmp_path / "results"


def test_a_record_has_the_decision_and_the_names_of_the_audit_and_masker_and_verifies(results, tmp_path):
    record = tmp_path / "record.html"
    options = ("--masker", "Current", "--review-on", "2099-03-01", "--out", record)
    assert "Current was rejected" in cli("decide", results, "--decision", "reject", *BOARD, *options).stdout
    text = record.read_text(encoding="utf-8")
    assert "Spring review" in text and "The board" in text and "2099" in text and "Buaaa" not in text
    assert "“fail”" in cli("verify", record, "--audit", results).stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--decision", "reject"), "1 for Current, 2 for Cheap"),
        (("--decision", "accept", "--masker", 1), "goes against the verdict"),
        (("--decision", "accept-with-conditions", "--masker", 1, "--why", "Test data only"), "onditions"),
        (("--decision", "reject", "--masker", 1, "--conditions", "None"), "accept with conditions"),
        (("--decision", "reject", "--masker", 1, "--out", "names.csv"), "never replaces"),
    ],
)
def test_an_incomplete_decision_is_refused_and_nothing_is_recorded(results, tmp_path, home, options, cause):
    assert cause in " ".join(cli("decide", results, *BOARD, *options, cwd=tmp_path, status=2).stderr.split())
    assert not list(tmp_path.glob("*.html")) and not list(home.glob("decisions/*/*.html"))


def test_the_library_records_the_same(results, tmp_path):
    record = piiaudit.record_decision(
        results,
        "accept with conditions",
        "The board",
        why="Only test data goes through it",
        conditions="No real messages",
        review_on=date(2099, 3, 1),
        masker="2",
        out=tmp_path / "record.html",
    )
    assert verification.verify_record(record).problems == []
    assert "No real messages" in record.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("Vendor choice, April 2027", "Vendor choice, April 2027"),
        ("New York office", "New York office"),
        ("For April White", "For … …"),
        ("For June Okonkwo", "For … …"),
    ],
)
def test_a_title_loses_only_what_could_be_a_name(title, shown):
    assert Numbering().title(title) == shown
