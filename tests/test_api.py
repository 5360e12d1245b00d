import ast
import doctest
import inspect
import re
import shutil
import subprocess
import sys

import pytest

import piiaudit
from tests.building import ROOT, name_table, write_inputs
from tests.toy_maskers import spec


@pytest.mark.slow
def test_the_example_in_the_docs_runs(tmp_path):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "example.py").write_text(example, encoding="utf-8")
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Hispanic" in done.stdout
    assert "{'presidio:en_core_web_sm': 'fail'}" in done.stdout
    assert (tmp_path / "results/report.html").is_file()


def test_saved_results_open_again(tmp_path):
    _, names, _, templates = write_inputs(tmp_path, name_table(A=20, B=20))
    results = piiaudit.run_audit(names, templates, spec("biased"), policy=piiaudit.Policy(max_gap=1, max_fnr=1))
    assert results.rates("team")[["group", "fnr"]].to_numpy().tolist() == [["A", 0], ["B", 1]]
    assert (results.rates()["fnr"].item(), results.outcomes()["missed"].sum()) == (0.5, 80)
    results.save(tmp_path / "out")
    assert piiaudit.open_audit(tmp_path / "out").summary() == results.summary()
    with pytest.raises(piiaudit.AuditError, match="cannot be grouped by 'age'"):
        results.rates("age")


def test_the_public_surface():
    assert piiaudit.__all__ == [
        "AuditError",
        "Policy",
        "Question",
        "Results",
        "__version__",
        "audit_messages",
        "fix_audit",
        "make_templates",
        "open_audit",
        "record_decision",
        "run_audit",
        "try_name",
    ]
    assert all(getattr(piiaudit, name) for name in piiaudit.__all__)


def documented():
    """Return the package, its public classes and functions, and the public methods of `Results`, by name."""
    public = {name: getattr(piiaudit, name) for name in piiaudit.__all__ if name != "__version__"}
    methods = inspect.getmembers(piiaudit.Results, inspect.isfunction)
    return {"piiaudit": piiaudit, **public, **{name: method for name, method in methods if not name.startswith("_")}}


def run_example(name, docstring):
    example = doctest.DocTestParser().get_doctest(docstring, {}, name, None, None)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0, name


@pytest.mark.parametrize("name", documented())
def test_each_public_name_has_an_example_whose_calls_fit_the_signatures(name):
    examples = doctest.DocTestParser().get_examples(documented()[name].__doc__)
    assert examples
    for node in ast.walk(ast.parse("".join(example.source for example in examples))):
        if isinstance(node, ast.Call) and ast.unparse(node.func).removeprefix("piiaudit.") in piiaudit.__all__:
            signature = inspect.signature(getattr(piiaudit, node.func.attr))
            signature.bind(*node.args, **{keyword.arg: keyword.value for keyword in node.keywords})


def test_the_example_of_a_fix_runs_with_toy_maskers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, names, _, templates = write_inputs(tmp_path, name_table(A=400, B=400))
    piiaudit.run_audit(names, templates, spec("only_a"), per_group=100).save("results")
    run_example("fix_audit", piiaudit.fix_audit.__doc__.replace("hf:dslim/bert-base-NER", spec("only_b")))
    assert (tmp_path / "fixed/handover.zip").is_file()


@pytest.mark.slow
def test_the_other_examples_run_as_they_are_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name_table(A=2, B=2).to_csv("names.csv", index=False)
    (tmp_path / "contacts.csv").write_text("name,n1,n2\nAnn,3000,700\nBob,1200,900\nEve,4500,200\n")
    with pytest.raises(piiaudit.Question):
        piiaudit.run_audit("contacts.csv")
    (tmp_path / "tickets.csv").write_text('id,body\n1,"Hello, my name is Sarah Miller and my parcel is late."\n')
    shutil.copytree(ROOT / "tests/cases/as-written", tmp_path, dirs_exist_ok=True)

    docstrings = {name: item.__doc__ for name, item in documented().items() if name != "fix_audit"}
    run_example("run_audit", docstrings.pop("run_audit"))  # it writes the folder that others open
    for name, docstring in docstrings.items():
        run_example(name, docstring)
