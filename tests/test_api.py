import re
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
        "fix_audit",
        "make_templates",
        "open_audit",
        "run_audit",
    ]
    assert all(getattr(piiaudit, name) for name in piiaudit.__all__)
