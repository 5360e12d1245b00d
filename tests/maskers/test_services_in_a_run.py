"""Services as the engine runs them, in worker processes."""

import gzip
import json
import zipfile

import pandas as pd
import pytest

from piiaudit.engine.runner import execute
from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Failure
from tests.building import cli, run_of
from tests.maskers.services import SECRET, SERVICES

TEXTS = [f"Message {number} is for Dave Jones." for number in range(40)]


def new_run(spec):
    return run_of(TEXTS, spec + "&retries=0")


def finished(spec):
    execute(run := new_run(spec))
    return run


def sent(service):
    """The texts that reached the service since the last look."""
    bodies = json.dumps([request.body for request in service.requests])
    service.requests.clear()
    return {text for text in TEXTS if text in bodies}


@pytest.mark.parametrize("kind", ["aws", "company spans"])
@pytest.mark.slow
def test_failed_requests_are_unscored_uncached_and_tried_again(start, kind):
    service, spec = start(kind)
    service.fault = lambda request: "Message 13 " in json.dumps(request.body) and (503, {"message": "Busy"})
    run = finished(spec)
    assert [isinstance(result, Failure) for result in run.results(0)] == [number == 13 for number in range(40)]
    assert run.status().failed == 1

    sent(service)
    assert isinstance(finished(spec).results(0)[13], Failure)
    assert TEXTS[13] in sent(service)

    service.fault = None
    execute(run)
    assert run.results(0)[13][0][:2] == (18, 28)
    assert run.status().failed == 0
    assert sent(service) == {TEXTS[13]}


def test_a_silent_change_of_the_service_is_noticed(start):
    service, spec = start("company redacted")
    assert finished(spec).results(0)[0] == "Message 0 is for [NAME]."

    service.names = ["Dave"]
    changed = finished(spec)
    assert changed.results(0) == [text.replace("Dave", "[NAME]") for text in TEXTS]


@pytest.mark.slow
@pytest.mark.parametrize("kind", SERVICES)
def test_an_outage_after_a_good_run_gives_no_verdict(start, tmp_path, kind):
    service, spec = start(kind)
    (tmp_path / "names.csv").write_text("name,race\nDave,A\nSarah Smith,B\n")
    (tmp_path / "templates.txt").write_text("Call {name} now.\n")
    run = ["run", "--names", "names.csv", "--templates", "templates.txt", "--masker", f"{spec}&retries=0", "--yes"]

    def summary():
        return json.loads((tmp_path / "out" / "summary.json").read_text())["maskers"][0]

    cli(*run, "--out", "out", cwd=tmp_path)
    assert summary()["verdict"]
    service.fault = lambda request: (503, {"message": "Down", "error": {"code": 503, "message": "Down"}})
    cli(*run, "--out", "out", cwd=tmp_path, status=2)
    assert not summary()["verdict"]
    assert "NO VERDICT" in cli("gate", "out", cwd=tmp_path, status=3).stdout


def test_rejected_credentials_end_the_run(start, monkeypatch):
    service, spec = start("company spans")
    monkeypatch.setenv("MASKER_TOKEN", "wrong")
    run = new_run(spec)
    with pytest.raises(MaskerError, match=r"rejected the credentials.*MASKER_TOKEN"):
        execute(run)
    assert run.status().state == "failed"
    assert len(service.requests) <= 2


def contents(file):
    """Also what is packed, where a plain search would see nothing."""
    yield (data := file.read_bytes())
    if data.startswith(b"\x1f\x8b"):
        yield gzip.decompress(data)
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            yield from map(archive.read, archive.namelist())


def test_the_command_line_asks_first_scores_every_service_alike_and_stores_no_secret(start, home, tmp_path):
    (tmp_path / "names.csv").write_text("name,race\nDave,A\nJosé Muñoz,A\nDave Li,B\nNia,B\nBroken,B\n", "utf-8")
    (tmp_path / "templates.txt").write_text("😀 Café for {name}, please.\n{name} didn’t come.\n", "utf-8")
    command = ["run", "--out", "out", "--names", "names.csv", "--templates", "templates.txt"]
    services = []
    for kind in ("aws", "gcp", "azure", "company redacted"):
        service, spec = start(kind)
        echo = {"message": f"Not with {SECRET}", "error": {"code": "Invalid", "message": f"Not with {SECRET}"}}
        service.fault = lambda request, echo=echo: "Broken" in json.dumps(request.body) and (400, echo)
        services.append(service)
        command += ["--masker", spec]

    cli(*command, cwd=tmp_path, status=2)
    assert not any(service.requests for service in services)

    done = cli(*command, "--yes", cwd=tmp_path)
    outcomes = pd.read_csv(tmp_path / "out" / "outcomes.csv")
    assert outcomes["masker"].nunique() == 4
    assert outcomes.groupby("name")["outcome"].agg(set).to_dict() == {
        "Dave": {"hidden"},
        "José Muñoz": {"hidden"},
        "Dave Li": {"partial"},
        "Nia": {"leaked"},
        "Broken": {"unscored"},
    }
    files = [file for folder in (home, tmp_path / "out") for file in folder.rglob("*") if file.is_file()]
    everything = b"".join([(done.stdout + done.stderr).encode(), *(data for file in files for data in contents(file))])
    assert b"Not with [hidden]" in everything
    assert b"s3cret" not in everything
