"""The text of real messages stays in the private home, and the results give the same figures without it."""

import gzip
import json
import re
import zipfile
from contextlib import suppress
from dataclasses import replace

import pandas as pd
import pytest

import piiaudit
from piiaudit.audit import audit_file, creation, release
from piiaudit.audit.output import AuditOutput
from piiaudit.audit.results import exposure
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.possibly_visible import possibly_visible
from piiaudit.audit.results.repeats import compare_repeated_answers
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Setup
from piiaudit.engine import cleanup, codec, results_folder, runner, stored, uploads
from piiaudit.errors import InputError
from piiaudit.maskers.base import Span
from tests.building import audit_on, cli, message_plan_of

MARKER = "zebrafinch"
PEOPLE = pd.DataFrame({"name": [f"Ann{'a' * (n % 8)} Vos{'s' * (n // 8)}" for n in range(40)], "team": ["A", "B"] * 20})
MESSAGES = [
    f"The {MARKER} of [{n}:{name}] is on   its way,\nsays [x:Runa]. Order {n} of {MARKER.title()} feed is paid."
    for n, name in enumerate(PEOPLE["name"])
]


def finding(texts):
    """Give spans that end inside words, with several scores and labels."""
    patterns = [(r"Ann\w*", "PERSON", 0.9), (r"Vos{1,3}", "PERSON", 0.6), (r"finch of An|Runa", "LOCATION", 0.3)]
    return [
        [
            Span(*found.span(), label, score)
            for pattern, label, score in patterns
            for found in re.finditer(pattern, text)
        ]
        for text in texts
    ]


def echoing(texts):
    """Redact most texts, but quote some in an error and some in a refusal."""
    if any("Order 3 " in text for text in texts):
        raise ValueError(f"cannot read {texts}")
    return [
        f"Sorry, I know nothing about a {MARKER}." if "Order 5 " in text else re.sub(r"Ann\w*", "<PERSON>", text)
        for text in texts
    ]


@pytest.fixture
def run():
    specs = [f"python:{__name__}:finding", f"python:{__name__}:echoing"]
    plan = message_plan_of(PEOPLE, MESSAGES, maskers=release.with_release(Setup(maskers=specs), "out").maskers)
    quoting = [replace(message, message=f"Re: {MARKER} {n // 2}") for n, message in enumerate(plan.templates.templates)]
    notes = (f"in.csv was read as Windows-1252: “{MARKER}”.",)
    plan = replace(plan, templates=replace(plan.templates, templates=tuple(quoting), notes=notes))
    outputs = [re.sub(r"Vos{1,2}\b|Runa", "****", text) for text in plan.texts()]
    outputs[0] = f"A {MARKER} was ordered."
    saved = creation.create_audit(plan)
    release.align_release(plan, outputs).store(saved)
    runner.execute(saved)
    records = saved.maskers()
    second = {n: codec.encode(text.replace("Runa", "<PERSON>")) for n, text in enumerate(plan.texts())}
    saved.put(stored.MASKERS, [*records[:2], replace(records[2], second_answers=second)])
    return saved


def holding_the_marker(folder):
    names = []
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        content = path.read_bytes()
        with suppress(gzip.BadGzipFile):
            content = gzip.decompress(content)
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        if MARKER[1:].encode() in content.lower():
            names.append(path.name)
    return names


def figures(audit, **settings):
    results = AuditResults(audit, audit.settings.model_copy(update=settings))
    found = [exposure.exposed_table(results).values.tolist()]
    for masker in results.maskers:
        outcomes = masker.outcomes()
        found += [outcomes.outcome.tolist(), outcomes.over_masked.tolist(), outcomes.outside.tolist()]
        found += [masker.other_people().outcome.tolist(), masker.rates("team").table.to_csv()]
        found += [masker.detections.redacts, compare_repeated_answers(masker)]
    return found


def test_no_file_holds_the_text_and_the_figures_are_the_same(run, tmp_path, home):
    out = tmp_path / "out"
    cli("resume", run.id, "--out", out)
    assert {"exposed.csv", "report.html", "tables.xlsx", "setup.toml"} <= {path.name for path in out.iterdir()}
    assert holding_the_marker(out) == []
    with gzip.open(out / "audit.piiaudit") as file:
        assert all(json.loads(line, parse_constant=pytest.fail) for line in file)

    saved, opened = Audit.of(run), Audit.open(out)
    assert any(MARKER in reason for reason in saved.detections(2).unscored.values())
    assert opened.plan.hashes == saved.plan.hashes
    for settings in ({}, {"threshold": 0.5}, {"threshold": 0.7, "rule": "any"}, {"count_labels": ("LOCATION",)}):
        assert figures(opened, **settings) == figures(saved, **settings) == figures(saved.without_text(), **settings)
    assert piiaudit.open_audit(out).summary() == json.loads((out / "summary.json").read_text())
    cli("gate", out, status=1)

    assert "cache.sqlite" in holding_the_marker(home)
    cleanup.delete(run)
    assert holding_the_marker(home) == []


@pytest.mark.slow
def test_the_text_goes_along_on_request_and_comes_back_from_the_home(run, tmp_path):
    saved = Audit.of(run)
    saved.export(tmp_path / "with.piiaudit", with_text=True)
    saved.export(tmp_path / "without.piiaudit")
    assert list(Audit.open(tmp_path / "with.piiaudit").plan.texts()) == list(saved.plan.texts())

    opened = Audit.open(tmp_path / "without.piiaudit")
    imported = audit_file.save(audit_file.read(tmp_path / "without.piiaudit"), "local")
    for audit in (opened, Audit.of(imported)):
        restored = audit.with_saved_text()
        assert list(restored.plan.texts()) == list(saved.plan.texts())
        assert figures(restored) == figures(saved)
    assert opened.with_saved_text("a visitor") is opened
    with pytest.raises(InputError, match="never run"):
        runner.execute(imported)
    with pytest.raises(InputError, match="text"):
        creation.create_audit(opened.plan)
    cleanup.delete(run)
    assert opened.with_saved_text() is opened


def test_uploaded_messages_and_output_go_with_the_audit(home):
    drafts = uploads.Drafts("local")
    folder = drafts.put_together({"a.txt": MARKER.encode(), "ward/b.txt": MARKER.encode()})
    output = drafts.put("redacted", "out.csv", MARKER.encode())
    unrelated = drafts.put("names", "other.csv", b"name")
    setup = {"maskers": ["python:m:f"], "templates": str(folder), "messages": {"redacted": str(output)}}
    plan = message_plan_of(PEOPLE, MESSAGES, maskers=setup["maskers"])
    cleanup.delete(creation.create_audit(replace(plan, setup=Setup(**setup))))
    assert holding_the_marker(home) == []
    assert uploads.stored("local") == [unrelated]


def test_the_lengths_of_words_are_gone():
    plan = message_plan_of(PEOPLE, ["a bb [0:Ann Vos] ccc d"], maskers=["python:m:f"])
    audit = audit_on(plan, lambda texts: [[Span(5, 8, "PERSON", 1.0)]])
    assert audit.without_text().plan.text(0) == "xxx  xxxxxx xxxx  "


@pytest.mark.slow
def test_names_that_no_list_gives(tmp_path):
    messages = [
        "[0:Ann Vos] spoke to Dr Whitlow and to Mrs Fenlow about the parcel.",
        "Please tell Dr Whitlow that [1:Anna Vos] has paid.",
        "The parcel is lost, says Mr Dacre.",
    ]
    plan = message_plan_of(PEOPLE, messages, maskers=["python:m:f"])
    audit = audit_on(plan, lambda texts: [None if "lost" in text else text.replace("Fenlow", "Webb") for text in texts])
    found = possibly_visible(AuditResults(audit))
    assert found.table[["word", "count", "message", "start", "end"]].values.tolist() == [
        ["Whitlow", 2, "M1", 20, 27],
        ["Whitlow", 2, "M2", 15, 22],
    ]
    assert "a sample of 1 of the 3" in possibly_visible(AuditResults(audit), most_characters=10).sentence()
    with pytest.raises(InputError, match="with their text"):
        possibly_visible(AuditResults(audit.without_text()))

    for wanted in (True, False):
        with results_folder.ResultsFolder(tmp_path / "out").publishing() as scratch:
            AuditOutput(AuditResults(audit), with_possibly_visible=wanted).write(scratch)
        assert (tmp_path / "out" / "possibly-visible.csv").exists() == wanted
