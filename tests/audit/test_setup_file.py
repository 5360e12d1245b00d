"""A set-up file finds the files that it names."""

import json
import sys

import pytest

from piiaudit.audit.setup_file import read_config
from piiaudit.maskers.spec import Spec
from tests.building import cli, name_table, write_inputs

MODULE = "def detect(texts):\n    return [[(0, len(text), 'PERSON', 1.0)] for text in texts]\n"


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """The set-up's folder, and the working one."""
    beside, working = tmp_path / "audit", tmp_path / "elsewhere"
    for folder in (beside, working):
        folder.mkdir()
    write_inputs(beside, name_table(A=2, B=2))
    monkeypatch.chdir(working)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return beside, working


def set_up(folder, *maskers, version=2):
    head = f'format = {version}\nnames = "names.csv"\ntemplates = "templates.txt"\n'
    (folder / "setup.toml").write_text(f"{head}maskers = {json.dumps(maskers)}")
    return folder / "setup.toml"


def test_files_and_folders_of_every_kind_are_found_beside_it(folders):
    beside, _ = folders
    for file in ("prompts/mask.txt", "ours.toml", "model/meta.json", "llama/x", "moved.csv"):
        (beside / file).parent.mkdir(exist_ok=True)
        (beside / file).touch()
    specs = {
        "llm:llama?url=http://127.0.0.1:9&prompt=prompts/mask.txt": f"llm:llama?url=http://127.0.0.1:9&prompt={beside}/prompts/mask.txt",
        "spacy:./model": f"spacy:{beside}/model",
        "recorded:/on/another/machine/moved.csv": f"recorded:{beside}/moved.csv",
        "presidio:en_core_web_sm": "presidio:en_core_web_sm",
        "http:absent.toml": "http:absent.toml",
        "gone:ours.toml": "gone:ours.toml",
    }
    setup, names, templates = read_config(set_up(beside, *specs, "de=http:ours.toml", "en=hf:model"))
    assert setup.maskers[:-1] == tuple(specs.values())
    assert Spec.parse(setup.maskers[-1]).options == {"de": f"http:{beside}/ours.toml", "en": f"hf:{beside}/model"}
    assert (len(names.table), len(templates.templates)) == (4, 4)


@pytest.mark.parametrize("version", [1, 2])
def test_the_working_folder_still_counts_and_comes_first_for_a_released_set_up(folders, version, capsys):
    beside, working = folders
    (working / "ours.toml").write_text("a")
    file = set_up(beside, "http:ours.toml", version=version)
    assert read_config(file)[0].maskers == ("http:ours.toml",)
    assert not capsys.readouterr().err
    (beside / "ours.toml").write_text("b")
    used = working if version == 1 else beside
    assert read_config(file)[0].maskers == ("http:ours.toml" if version == 1 else f"http:{beside}/ours.toml",)
    assert f"{used}/ours.toml is used, and not" in capsys.readouterr().err


@pytest.mark.slow
def test_an_exported_set_up_runs_from_any_folder(folders, tmp_path):
    project, elsewhere = folders
    (project / "set_up_masker.py").write_text(MODULE)
    inputs = "--names", "names.csv", "--templates", "templates.txt"
    cli("sentences", *inputs, "--out", "sentences.csv", cwd=project)
    (project / "results.csv").write_text((project / "sentences.csv").read_text().replace("id,text", "id,redacted"))
    maskers = "--masker", "python:set_up_masker:detect", "--masker", "recorded:results.csv?version=2.1"
    cli("run", *inputs, *maskers, "--out", tmp_path / "first", cwd=project, process=True)
    cli("run", "--config", "../first/setup.toml", "--out", "again", cwd=elsewhere, process=True)
    first, again = tmp_path / "first", elsewhere / "again"
    assert (again / "outcomes.csv").read_bytes() == (first / "outcomes.csv").read_bytes()
    summaries = [json.loads((folder / "summary.json").read_bytes())["maskers"] for folder in (first, again)]
    assert [masker["identity"] for masker in summaries[0]] == [masker["identity"] for masker in summaries[1]]
    assert (summaries[1][1]["title"], summaries[1][1]["identity"]["version"][:4]) == ("results (2.1)", "2.1 ")
