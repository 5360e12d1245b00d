"""The samples in 3/ have other people, the parts of names, a closed list and real messages. Never make them again."""

import shutil
from pathlib import Path

import pytest

from piiaudit import paths
from piiaudit.audit import setup_file
from piiaudit.audit.plan import make_plan
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.exposure import exposed_table
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.corpus import catalog
from piiaudit.engine import results_folder, store
from piiaudit.engine.output_file import OutputFile
from piiaudit.errors import OverwriteError
from piiaudit.fix.training.model import TrainedModel
from piiaudit.messages.word_file import read_word_file
from tests.building import ROOT, cli
from tests.formats.test_stored_formats import restore

SAMPLES = Path(__file__).parent / "3"
EXPOSED = [
    ["Adaeze Okafor", "T1", 56, 62],
    ["Runa Fenlow", "T3", 40, 44],
    ["Đình Long Nguyễn", "T4", 22, 32],
    ["Mei Okafor", "T5", 32, 42],
]


def opened(name, way):
    if way == "file":
        return Audit.open(SAMPLES / f"{name}.piiaudit")
    folder = store.owner_folder("audits", store.LOCAL) / "old"
    folder.mkdir()
    restore(folder / "run.sqlite", (SAMPLES / f"{name}.sql").read_text(encoding="utf-8"))
    return Audit.of(store.open_run("old"))


def exposed_in(audit):
    return exposed_table(AuditResults(audit))[["name", "message", "start", "end"]].to_numpy().tolist()


@pytest.mark.parametrize("way", ["saved", "file"])
def test_templates_keep_their_other_people_and_the_parts_of_names(way):
    audit = opened("parts", way)
    for plan in (audit.plan, make_plan(*setup_file.read_config(SAMPLES / "parts.toml"))):
        assert {"ask Thu Hà or Robin Vale now", "call van Dijk, says robin"} < set(plan.texts())
        assert plan.setup.settings.closed_list
    assert audit.outcomes().missed.tolist() == [False] * 5 + [True] * 3
    assert audit.other_people().missed.tolist() == [False, True] * 4


@pytest.mark.parametrize("way", ["saved", "file"])
def test_real_messages_say_who_is_exposed_with_or_without_their_text(way):
    audit = opened("release", way)
    assert exposed_in(audit) == EXPOSED
    assert ("Refund sent to Adaeze Okafor." in audit.plan.texts()) == (way == "saved")


def test_the_set_up_of_real_messages_repeats_the_audit_beside_its_files(tmp_path):
    shutil.copytree(ROOT / "tests/cases/as-written", tmp_path, dirs_exist_ok=True)
    cli("run", "--config", shutil.copy(SAMPLES / "release.toml", tmp_path), "--out", tmp_path / "out")
    assert exposed_in(Audit.open(tmp_path / "out")) == EXPOSED


def test_the_record_of_a_decision_on_real_messages():
    said = cli("verify", SAMPLES / "decision.html", "--audit", SAMPLES / "release.piiaudit").stdout
    assert "the verdict is “fail”" in " ".join(said.split())


def test_the_extract_of_an_upload_keeps_the_parts_of_names():
    names = catalog.load_names(str(SAMPLES / "extract.csv")).table
    assert list(names["name+family"]) == ["Okafor", "Lund", "van Dijk", "Nguyễn"]


@pytest.mark.parametrize(("version", "templates"), [(2, "chat"), (3, "mixed")])
def test_a_set_up_that_names_no_templates_has_the_default_of_its_format(version, templates, tmp_path):
    (tmp_path / "setup.toml").write_text(f"format = {version}\n")
    assert setup_file.read_config(tmp_path / "setup.toml")[0].templates == templates


def test_a_word_file_keeps_its_decisions():
    assert read_word_file(SAMPLES / "words.csv") == {"zorvina": "name", "quixnel": "keep"}


def test_the_records_of_what_was_written_tell_an_edited_file(tmp_path):
    report = tmp_path / "report.html"
    report.write_bytes(b"another")
    OutputFile(report).record()
    shutil.copy(SAMPLES / "written-file.json", next(paths.home("written").iterdir()))
    shutil.copy(SAMPLES / "written-folder.json", tmp_path / results_folder.RECORD)
    for check in (OutputFile(report).check, lambda: results_folder.ResultsFolder(tmp_path).check([report.name])):
        report.write_bytes(b"as written")
        check()
        report.write_bytes(b"as edited")
        with pytest.raises(OverwriteError, match="has been edited"):
            check()


def test_a_training_keeps_its_plan_what_was_learned_and_its_answers_on_real_text():
    folder = store.owner_folder("audits", store.LOCAL) / "old"
    folder.mkdir()
    restore(folder / "run.sqlite", (SAMPLES / "training.sql").read_text(encoding="utf-8"))
    model = TrainedModel.of(store.open_run("old"))
    assert model.plan.frames[0].fill({-1: model.plan.names[0][0]}).text == "please tell Auabh about the tuaaf"
    assert model.learned.words == {"ada", "okafor"}
    result = model.on_real_text(0.7, widens=False, max_over_masking=0.2)
    assert (result.model.fnr, result.model.over_masking, result.audited.fnr) == (0.5, 0, 0.5)
