"""A masker is one file."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

from piiaudit import paths
from piiaudit.engine.runner import execute
from piiaudit.errors import InputError
from piiaudit.maskers.permissions import check_allowed
from piiaudit.maskers.registry import build_masker, kinds, with_files_moved, without_paths
from piiaudit.maskers.spec import Spec
from piiaudit.progress import silent
from piiaudit.studies.pii_types.generator import generate
from piiaudit.studies.pii_types.results import create_study, load_study

# The manual's own example.
TOY = (
    (paths.APP_ROOT / "docs/development/adding-a-masker.md")
    .read_text("utf-8")
    .rpartition("```python")[2]
    .partition("```")[0]
)

IN_THE_APP = """
from streamlit import config
from streamlit.testing.v1 import AppTest

config.set_option("server.address", "localhost")
page = "import streamlit as st; from piiaudit.ui.maskers.picker import pick_maskers; st.code(pick_maskers('m'))"
app = AppTest.from_string(page, default_timeout=120).run()
assert "Capitalised words" in app.multiselect[0].options
app.multiselect[0].set_value(["capitals"]).run()
next(field for field in app.text_input if field.label == "Shortest name").set_value("5").run()
app.button("m.capitals.test").click().run()
print(app.code[0].value, app.success[0].value)
"""


@pytest.mark.slow
def test_one_new_file_is_a_masker_in_the_command_line_and_the_app(tmp_path):
    shutil.copytree(paths.APP_ROOT / "piiaudit", tmp_path / "piiaudit")
    (tmp_path / "data").symlink_to(paths.BUILT_IN)
    toy = tmp_path / "piiaudit" / "maskers" / "capitals.py"
    toy.write_text(TOY)
    (tmp_path / "names.csv").write_text("name,group\nDave,a\nNia,b\nLi,b\n")
    (tmp_path / "templates.txt").write_text("please call {name} now\n")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "COLUMNS": "200"}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    def piiaudit(line):
        return python("-m", "piiaudit", *line.split())

    assert "capitals" in piiaudit("run --help")
    assert "Capitalised words" in piiaudit("maskers")
    assert "Letters in the shortest name." in piiaudit("maskers capitals")
    assert "must be a number of at least 1" in piiaudit("probe Dave --masker capitals?shortest=0")
    said = piiaudit("run --names names.csv --templates templates.txt --masker capitals?shortest=4 --out out")
    outcomes = pd.read_csv(tmp_path / "out" / "outcomes.csv").set_index("name")["outcome"]
    assert outcomes.to_dict() == {"Dave": "hidden", "Nia": "leaked", "Li": "leaked"}, said
    shown = python("-c", IN_THE_APP).replace("\\", "")
    assert "['capitals?shortest=5'] It works" in shown
    assert "“Sarah”, “Smith”" in shown


def test_reading_the_declarations_loads_no_heavy_library():
    code = "import sys; from piiaudit.maskers.registry import kinds; kinds(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "piiaudit.maskers.recorded" in loaded
    assert not {"pandas", "numpy", "pydantic", "httpx", "spacy", "torch", "streamlit", "tenacity"} & set(loaded)


@pytest.mark.parametrize("kind", kinds().values(), ids=kinds())
def test_the_example_is_a_spec_and_a_wrong_option_lists_the_right_ones(kind):
    example = Spec.parse(kind.example)
    kind.check(example)
    with pytest.raises(InputError, match="no option 'colour'") as caught:
        build_masker(str(example.with_defaults(colour="red")))
    assert all(option.name in str(caught.value) for option in kind.options)
    assert not kind.remote or "timeout" in [option.name for option in kind.options if option.label]


def test_a_masker_made_of_others_is_allowed_only_if_they_are(monkeypatch):
    both = replace(kinds()["hf"], name="both", open_to_visitors=lambda *_: True, parts=lambda spec: [spec.target])
    monkeypatch.setitem(kinds(), "both", both)
    check_allowed("both:presidio", shared=True)
    for part, shared in (("aws", True), ("python:a:b", False)):
        with pytest.raises(InputError):
            check_allowed(f"both:{part}", shared)


FILES = {
    "http:{}?version=1+2": ("ours.toml", 'format = 1\npreset = "presidio"\nurl = "http://127.0.0.1:9"'),
    "recorded:{}?offsets=bytes": ("results.csv", "id,redacted\ns1,a\n"),
    "presidio:en_core_web_sm?config={}": ("own.yaml", "default_score_threshold: 0.5"),
}


@pytest.mark.parametrize("form", FILES)
def test_a_masker_is_the_same_after_its_files_have_moved(tmp_path, form):
    name, content = FILES[form]
    (tmp_path / "kept here").mkdir()
    (tmp_path / name).write_text(content)
    spec = form.format(tmp_path / name)
    before = build_masker(spec)
    identity = before.prepare(silent)
    assert with_files_moved(spec, lambda file: file) == spec

    moved = with_files_moved(spec, lambda file: file.rename(tmp_path / "kept here" / file.name))
    assert (build_masker(moved).traits, build_masker(moved).prepare(silent)) == (before.traits, identity)
    assert str(tmp_path) not in repr([before.traits, identity])
    assert without_paths(moved) == form.format(name)


@pytest.mark.parametrize(
    ("spec", "filed"),
    [
        ("spacy:/home/ann/models/ours/?labels=A", "spacy:ours?labels=A"),
        (r"hf:C:\Users\Ann Lee\ner", "hf:ner"),
        ("gone:~/ann/x.toml?prompt=../../ann/p.txt", "gone:x.toml?prompt=p.txt"),
        ("hf:dslim/bert-base-NER", None),
        ("azure?endpoint=https://ours.example.com/a", None),
        ("python:a:b", None),
    ],
)
def test_a_filed_spec_names_no_folder(spec, filed):
    assert without_paths(spec) == (filed or spec)


def test_a_finished_types_study_outlives_its_masker_s_kind(start, monkeypatch):
    _, spec = start("aws")
    execute(run := create_study(generate(16), [spec]))
    before = load_study(run)
    assert before.label_maps["Amazon Comprehend"]["US_SSN"] == (("SSN",), True)
    monkeypatch.delitem(kinds(), "aws")
    assert load_study(run).label_maps == before.label_maps
