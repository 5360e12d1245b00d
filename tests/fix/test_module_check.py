"""A fix is confirmed only if the module that is handed over does what was validated."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import MEETING_NOTES
from piiaudit.engine import runner, store
from piiaudit.maskers.python_sources import module_files
from piiaudit.maskers.registry import build_masker
from piiaudit.paths import write_files
from piiaudit.progress import silent
from tests.building import ROOT, cli, name_table, write_inputs
from tests.fix.test_real_messages import MARKER, with_marker, write_messages
from tests.fix.test_session import as_in_the_app, audited, searched
from tests.toy_maskers import spec

CASES = ROOT / "tests" / "cases"
STUBS = """
import os, re

def find(texts):
    {}
    return [[(m.start(), m.start() + 2, "PER", 0.9) for m in re.finditer("[A-Z][a-z]+", text)] for text in texts]
"""


def fixed(folder, *arguments, status=0, fix=()):
    """Audit and fix in new processes, which import the folder's own modules. Returns the unpacked hand-over."""
    cli("run", *arguments, "--out", "first", cwd=folder, process=True)
    cli("fix", "first", *fix, "--out", "out", cwd=folder, process=True, status=status)
    with zipfile.ZipFile(folder / "out" / "handover.zip") as archive:
        archive.extractall(folder / "engineers")
    return folder / "engineers"


def shared_case(folder, *maskers):
    shutil.copy(CASES / "handover" / "stand_ins.py", folder)
    inputs = "--names", CASES / "verdicts" / "names.csv", "--templates", CASES / "handover" / "two-languages.csv"
    return fixed(folder, *inputs, *(part for masker in maskers for part in ("--masker", masker)))


def own_function(folder, first_line, **options):
    (folder / "ours.py").write_text(STUBS.format(first_line))
    return fixed(folder, *write_inputs(folder, name_table(A=400, B=400)), "--masker", "python:ours:find", **options)


def call(folder, expression):
    program = (
        "import sys; sys.modules['piiaudit'] = None\n"
        f"from name_masker import NameMasker\nprint(NameMasker().{expression})"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=folder, text=True, capture_output=True)
    return (done.stdout or done.stderr).strip().splitlines()[-1]


def readme(folder):
    return (folder / "README.md").read_text(encoding="utf-8")


def ci_commands(folder):
    return [line.split()[1:] for line in readme(folder).splitlines() if line.startswith("piiaudit ")]


@pytest.mark.slow
def test_a_module_by_language_insists_on_a_language_that_it_knows(tmp_path):
    there = shared_case(tmp_path, "de=python:stand_ins:german", "en=python:stand_ins:english")
    assert "The fix passes its validation" in readme(there) and "with the same outcomes" in readme(there)
    for language in ("de", "de-DE", "DE_at"):
        assert call(there, f"mask('Bitte Quinn anrufen', {language!r})") == "Bitte [hidden] anrufen"
    assert call(there, "mask('Bitte Quinn anrufen')").startswith("TypeError")
    assert call(there, "mask('Bitte Quinn anrufen', 'German')").startswith("ValueError")
    run, gate = ci_commands(there)
    assert "de=python:name_masker:detect_de" in run
    cli(*run, cwd=there, process=True)
    cli(*gate, cwd=there)


@pytest.mark.slow
def test_the_module_reads_every_form_of_answer_that_an_audit_does(tmp_path):
    there = shared_case(tmp_path, "python:stand_ins:aws_keys")
    assert "The fix passes its validation" in readme(there)
    assert call(there, "mask('Ask Quinn now')") == "Ask [hidden] now"


@pytest.mark.slow
def test_a_module_that_leaks_where_the_recipe_did_not_is_not_confirmed(tmp_path):
    there = own_function(tmp_path, "if len(texts) == 1 and 'ask Buaa' in texts[0]: return [[]]", status=3)
    audit = Audit.open(there / "confirming-audit")
    leaking = sum(text.startswith("ask Buaa") for text in audit.plan.texts())
    assert leaking and audit.header.validation.module_check.differing_texts == leaking
    assert "The fix has not passed its validation" in readme(there) and not audit.outcomes().missed.any()
    cli("gate", tmp_path / "out", status=3)


@pytest.mark.slow
def test_a_module_that_lacks_a_source_file_is_not_confirmed(tmp_path):
    (tmp_path / "plug_in.py").write_text("")
    there = own_function(tmp_path, "__import__('plug' + '_in')", status=3)
    assert "fails to run" in readme(there)
    assert "plug_in" in Audit.open(there / "confirming-audit").header.validation.module_check.error


@pytest.mark.slow
def test_an_error_of_the_module_that_quotes_a_real_message_stays_in_the_saved_audit(tmp_path):
    refusal = "if os.path.exists('name_masker.py'): raise ValueError(texts[0])"
    (tmp_path / "ours.py").write_text(STUBS.format(refusal))
    messages = "--messages", tmp_path / "messages.csv", *write_messages(tmp_path)
    there = fixed(tmp_path, *messages, "--masker", "python:ours:find", status=3)
    assert "fails to run" in readme(there) and not with_marker(tmp_path / "out")
    assert MARKER in Audit.of(store.list_runs()[0]).header.validation.module_check.error


@pytest.mark.slow
def test_a_functions_data_is_asked_for_and_not_handed_over(tmp_path):
    (tmp_path / "secret.txt").write_text("key")
    there = own_function(tmp_path, "open(os.path.join(os.path.dirname(__file__), 'secret.txt')).close()")
    assert "The fix passes its validation" in readme(there) and "secret.txt" in readme(there)
    assert not (there / "secret.txt").exists() and (tmp_path / "secret.txt").read_text() == "key"


@pytest.mark.slow
def test_the_check_for_ci_runs_the_module_without_the_tested_people_on_its_list(tmp_path):
    name_table(A=400, B=400).to_csv(tmp_path / "customers.csv", index=False)
    there = own_function(tmp_path, "pass", fix=("--deny-list", "customers.csv"))
    run, gate = ci_commands(there)
    cli(*run, cwd=there, process=True)
    cli(*gate, cwd=there)
    (there / "ours.py").write_text("def find(texts): return [[] for _ in texts]")
    assert call(there, "mask('ask Buaaa')") == "ask [hidden]"
    cli(*run, cwd=there, process=True)
    cli(*gate, cwd=there, status=1)


def test_there_is_no_pass_until_the_module_has_run_and_the_notes_stay_with_the_team(tmp_path):
    first = audited(tmp_path, spec("stubs"))
    first.put(MEETING_NOTES, "Counsel advises caution")
    session = as_in_the_app(first)
    search = searched(session)
    run = session.save_validation(session.plan_validation(search, search.best[0]), session.masker_to_compare_with())
    runner.execute(run)
    verdict = AuditResults(Audit.of(run)).maskers[0].verdict()
    assert (verdict.decision, [one.cause for one in verdict.blockers]) == ("not enough evidence", ["module not run"])

    cli("resume", run.id, "--out", tmp_path / "out")
    assert AuditResults(Audit.of(store.open_run(run.id))).maskers[0].verdict().decision == "pass"
    assert "Counsel" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "out" / "handover.zip") as archive:
        archive.extractall(tmp_path / "engineers")
        assert not any(b"Counsel" in archive.read(name) for name in archive.namelist())
    assert Audit.open(tmp_path / "engineers" / "confirming-audit").header.meeting_notes == ""


def test_a_function_in_the_working_folder_is_exported_before_anything_has_imported_it(tmp_path, monkeypatch):
    (tmp_path / "beside_us.py").write_text(STUBS.format("pass"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    assert list(build_masker("python:beside_us:find").export_spec(["PER"], silent).files) == ["beside_us.py"]


def test_sources_are_followed_through_packages_with_and_without_an_init_file(tmp_path, monkeypatch):
    sources = {
        "firm/pii/masker.py": b"from . import rules\nfrom ..text.clean import strip\nimport os, settings",
        "firm/pii/rules.py": b"import importlib\nimportlib.import_module('firm.late')\nLIST = 'names.txt'",
        "firm/text/__init__.py": b"",
        "firm/text/clean.py": b"def strip():\n    from firm.pii.masker import *",
        "firm/late.py": b"",
        "settings.py": b"NAME = 'firm'\nTEXT = '\\0' + '" + b"x" * 5000 + b"'",
    }
    write_files(tmp_path, sources | {"firm/unused.py": b"", "firm/pii/names.txt": b"Ada"})
    monkeypatch.syspath_prepend(tmp_path)
    found = module_files("firm.pii.masker")
    assert found.sources == sources and list(found.data) == ["firm/pii/names.txt"]
