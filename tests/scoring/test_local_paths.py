"""A local path in the reason for a failure reaches no output of any study."""

import csv
import gzip
import json
import zipfile
from datetime import date, timedelta

import pytest

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.decisions import files
from piiaudit.decisions.dossier import Dossier
from piiaudit.decisions.model import Resolution
from piiaudit.engine import codec
from piiaudit.engine.store import LOCAL
from piiaudit.maskers.base import Failure
from piiaudit.maskers.local_paths import file_name, without_folders
from piiaudit.maskers.recorded.sentences import sentence_id
from piiaudit.studies.passages.design import PassageSetup, design
from piiaudit.studies.pii_types.generator import generate
from tests.building import audit_of, cli, name_table, plan_of, write_inputs
from tests.toy_maskers import nothing

FOLDER = "takeover"
ERROR = f"Cannot open /home/ann/{FOLDER}/model.bin"
SHOWN = "Cannot open model.bin"


@pytest.mark.parametrize(
    "path",
    [
        "/home/ann lee/x.csv",
        "~/ann/x.csv",
        "~ann/hr/x.csv",
        "../../ann/x.csv",
        "./ann/x.csv",
        r"C:\Users\Ann\x.csv",
        "C:/Users/Ann/x.csv",
        r"\\server\ann\x.csv",
        "file:///home/ann/x.csv",
    ],
)
def test_a_local_path_is_the_same_thing_alone_and_in_a_message(path):
    assert file_name(path) == "x.csv"
    assert without_folders(f"Cannot open '{path}', or recorded:{path}") == "Cannot open 'x.csv', or recorded:x.csv"


@pytest.mark.parametrize("text", ["nyc", "dslim/bert-base-NER", "http://localhost:8080/a/b", "~3/4/5 of them"])
def test_what_is_no_local_path_stays(text):
    assert file_name(text) == without_folders(text) == text


def test_escapes_in_a_message_are_no_path():
    assert without_folders(r"It said '\nno\nthanks'") == r"It said '\nno\nthanks'"


@pytest.mark.parametrize("reply", [None, "Sorry."])
def test_a_reason_that_was_stored_with_its_path_is_read_without_it(reply):
    stored = json.dumps({"error": ERROR} if reply is None else [{"error": ERROR, "reply": reply}])
    assert [codec.decode(stored)] == list(codec.decode_many([stored])) == [Failure(SHOWN, reply)]


def recorded(folder, texts, every):
    """The option for a masker that found nothing, and failed on one text in `every`."""
    with (folder / "results.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "spans", "error"])
        for number, text in enumerate(dict.fromkeys(texts)):
            rows.writerow([sentence_id(text), "[]", "" if number % every else ERROR])
    return "--masker=recorded:results.csv"


def text_of(path):
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist())).decode()
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".piiaudit" else content).decode()


def check_outputs(folder, done, *, giving_the_reason):
    outputs = {path.name: text_of(path) for path in folder.rglob("*") if path.is_file()}
    outputs["terminal"] = " ".join((done.stdout + done.stderr).split())
    assert [name for name, text in outputs.items() if FOLDER in text] == []
    assert [name for name in giving_the_reason if SHOWN not in outputs[name]] == []


FAILURES = pytest.mark.parametrize(("every", "status"), [(3, 0), (1, 2)], ids=["some fail", "all fail"])


@FAILURES
def test_the_name_audit(tmp_path, every, status):
    table = name_table(A=16, B=16)
    masker = recorded(tmp_path, plan_of(table).texts(), every)
    done = cli("run", *write_inputs(tmp_path, table), masker, "--out=out", cwd=tmp_path, status=status)
    expected = ["terminal", "report.html", "summary.json", "tables.xlsx", "audit.piiaudit"]
    check_outputs(tmp_path / "out", done, giving_the_reason=expected)
    if status:
        return

    filed = tmp_path / "filed"
    filed.mkdir()
    done = cli("gate", "out", "--json=filed/gate.json", "--markdown=filed/gate.md", cwd=tmp_path, status=1)
    results = AuditResults(Audit.open(tmp_path / "out"))
    resolution = Resolution(choice="reject", by="The board", review_on=date.today() + timedelta(365))
    record = files.save_decision(Dossier(results.maskers[0], results), resolution, LOCAL, "audit")
    record.path.rename(filed / "decision.html")
    check_outputs(filed, done, giving_the_reason=["terminal", "gate.json"])


@FAILURES
def test_the_passages(tmp_path, every, status):
    study = design(PassageSetup(sets=("us-common",), fills=1))
    masker = recorded(tmp_path, [case.text for case in study.cases], every)
    done = cli("passages", "--set=us-common", "--fills=1", masker, "--out=out", cwd=tmp_path, status=status)
    check_outputs(tmp_path / "out", done, giving_the_reason=["terminal", "report.html", "summary.json"])


@FAILURES
def test_the_pii_types(tmp_path, every, status):
    masker = recorded(tmp_path, generate(6).texts(), every)
    done = cli("types", "--size=6", masker, "--out=out", cwd=tmp_path, status=status)
    expected = ["terminal", "report.html", "summary.json", "outcomes.csv"]
    check_outputs(tmp_path / "out", done, giving_the_reason=expected)


def test_an_audit_that_was_stored_with_paths_is_exported_without_them(tmp_path):
    audit = audit_of(name_table(A=1), nothing)
    audit.source.results[0][0] = json.dumps({"error": ERROR})
    audit.export(tmp_path / "audit.piiaudit")
    exported = text_of(tmp_path / "audit.piiaudit")
    assert SHOWN in exported
    assert FOLDER not in exported
