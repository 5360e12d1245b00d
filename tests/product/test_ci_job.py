"""The manual's CI job, as it is written there."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from piiaudit import paths
from piiaudit.audit.files_with_names import WITHOUT_NAMES
from piiaudit.corpus import catalog
from tests.maskers.chat_server import completion, sentence_of
from tests.maskers.services import serving

PAGE = (paths.APP_ROOT / "docs" / "ci.md").read_text("utf-8")
BLOCKS = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL))

STEPS = yaml.safe_load(BLOCKS["yaml"])["jobs"]["audit"]["steps"]


def test_the_job_uploads_only_files_without_names():
    assert "--no-names" in next(step["run"] for step in STEPS if step.get("name") == "Audit")
    assert STEPS[-1]["with"]["path"].split() == ["gate.json", *(f"results/{name}" for name in WITHOUT_NAMES)]


@pytest.mark.slow
def test_the_job_passes_a_prompt_and_fails_a_worse_one(tmp_path):
    names = {name.lower() for name in catalog.load_names("census-first").table["name"]}

    def model(service, request):
        """It knows the names, and overlooks those in lower case unless the prompt mentions them."""
        assert request.headers["authorization"] == "Bearer dummy"
        careful = "lower case" in request.body["messages"][0]["content"]
        words = [word for word in re.findall(r"\w+", sentence_of(request)) if word.lower() in names]
        return completion(json.dumps([word for word in words if careful or not word.islower()]))

    def shell(script):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "LLM_KEY": "dummy", "GITHUB_STEP_SUMMARY": "summary.md"}
        return subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)

    steps = {step.get("name"): step.get("run") for step in STEPS}
    (tmp_path / "audit").mkdir()
    with serving(model) as server:
        setup = BLOCKS["toml"].replace("https://llm.example.com/v1", f"{server.url}/v1&rate=5000")
        (tmp_path / "audit/setup.toml").write_text(setup)
        (tmp_path / "audit/prompt.txt").write_text("List the names as JSON, those in lower case too.")
        first = shell(BLOCKS["sh"])
        assert first.returncode == 0, first.stderr
        assert len(server.requests) == 3200 + 200
        assert shell(steps["Gate"]).returncode == 0

        (tmp_path / "audit/prompt.txt").write_text("List the names as JSON.")
        audit, gate, summary = (shell(steps[name]) for name in ("Audit", "Gate", "Summary"))
    assert (audit.returncode, gate.returncode, summary.returncode) == (0, 1, 0), audit.stderr + gate.stderr
    assert gate.stdout.splitlines()[-1] == BLOCKS["text"].strip()
    assert json.loads((tmp_path / "gate.json").read_bytes())["maskers"][0]["baseline"]["decision"] == "fail"
    assert (tmp_path / "summary.md").read_text("utf-8").startswith("## piiaudit: gate failed")
    assert all((tmp_path / file).is_file() for file in STEPS[-1]["with"]["path"].split())
