import hashlib
import json
import re
import subprocess
from datetime import date, timedelta

import numpy as np
import pytest

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import PolicyLimits, Settings
from piiaudit.audit.stored import pack, unpack
from piiaudit.decisions import files, verification
from piiaudit.decisions.dossier import Dossier
from piiaudit.decisions.evidence import AnonymousObservations
from piiaudit.decisions.model import MAX_TEXT_LENGTH, Resolution
from piiaudit.engine.store import LOCAL
from piiaudit.errors import InputError, StorageError
from piiaudit.maskers.base import Span
from tests.building import HOSTILE, audit_of, cli, hostile_table, name_table
from tests.toy_maskers import biased, erratic

TABLE = name_table(A=120, B=120)
LATER = date.today() + timedelta(365)


def as_spans(toy):
    def function(texts):
        return [[Span(*span) for span in spans] for spans in toy(texts)]

    function.__name__ = toy.__name__
    return function


def reviewed(table=TABLE, *toys, **setup):
    return AuditResults(audit_of(table, *map(as_spans, toys or (biased, erratic)), **setup))


def decide(results, choice="reject", masker=0, **said):
    resolution = Resolution(**{"choice": choice, "by": "The board", "review_on": LATER} | said)
    return files.save_decision(Dossier(results.maskers[masker], results), resolution, LOCAL, "audit")


def rewritten(path, name, change):
    """As someone would who knows how the file is sealed."""
    text = path.read_text(encoding="utf-8").rpartition("\n<!--")[0]
    data = files.embedded_json(text, name)
    change(data)
    text = re.sub(rf'(id="{name}">)[^<]*', lambda found: found[1] + json.dumps(data), text)
    path.write_text(f"{text}\n<!-- SHA-256 of the lines above: {hashlib.sha256(text.encode()).hexdigest()} -->\n")


@pytest.mark.parametrize(
    ("passes", "choice", "said", "refusal"),
    [
        (False, "accept", {}, "goes against the verdict, which is “fail”"),
        (False, "accept with conditions", {"conditions": "Soon"}, "goes against"),
        (True, "reject", {}, "goes against the verdict, which is “pass”"),
        (True, "accept with conditions", {}, "Write down the conditions"),
        (False, "reject", {"by": ""}, "who decides"),
        (False, "reject", {"review_on": date.today()}, "after today"),
    ],
)
def test_an_incomplete_decision_is_not_recorded(passes, choice, said, refusal):
    results = reviewed(name_table(A=120, D=120) if passes else TABLE, biased)
    with pytest.raises(InputError, match=refusal):
        decide(results, choice, **said)
    assert files.list_decisions(LOCAL) == ([], [])


def test_a_later_decision_is_a_new_entry_and_leaves_the_first_as_it_was():
    results = reviewed()
    first = decide(results)
    filed = first.path.read_bytes()
    assert decide(results) == first
    lenient = AuditResults(
        results.audit, results.settings.model_copy(update={"policy": PolicyLimits(max_gap=1, max_fnr=1)})
    )
    second = decide(lenient, "accept")
    assert first.path.read_bytes() == filed
    assert files.list_decisions(LOCAL, "audit") == ([first, second], []) and files.list_decisions("another") == ([], [])
    assert [verification.verify_record(entry.path).verdict for entry in (first, second)] == ["fail", "pass"]
    summary, policy = second.path.read_text(encoding="utf-8").split("The policy as first set")
    assert "gap limit from 5 points to 100 points" in summary
    assert "at most 5 percentage points" in policy and "Entry 1: biased was rejected" in policy


@pytest.mark.parametrize(
    "setup",
    [
        {},
        {"settings": Settings(scope="similar", threshold=0.5, rule="any")},
        {"selection": {"unit": "person", "per_group": 70}},
        {"settings": Settings(groupings=())},
    ],
    ids=["names", "similar text", "people", "no groups"],
)
def test_a_record_gives_the_audits_verdict_again_without_a_name(setup):
    results = reviewed(**setup)
    entry = decide(results, masker=1, why="Too many")
    checked, text = verification.verify_record(entry.path), entry.path.read_text(encoding="utf-8")
    assert (checked.problems, checked.verdict) == ([], results.maskers[1].verdict().decision)
    assert " ".join(re.findall(".{8}", checked.fingerprint)) in text
    assert not any(name in text for name in TABLE["name"])
    outcomes = AnonymousObservations.model_validate(files.embedded_json(text, "evidence")[0]).outcomes("these")
    sentences = list(results.audit.plan.texts())
    assert outcomes.missed.tolist() == [not erratic([sentences[number]])[0] for number in outcomes.sentence]


def test_every_kind_of_alteration_is_noticed():
    entry = decide(reviewed())
    filed = entry.path.read_bytes()

    def problems():
        found = " ".join(verification.verify_record(entry.path).problems)
        entry.path.write_bytes(filed)
        return found

    def hide_all(evidence):
        cases = evidence[0]["cases"]
        cases["missed"] = pack(np.zeros_like(unpack(cases["missed"])))

    entry.path.write_bytes(filed.replace(b"\n", b"\r\n"))
    assert problems() == ""
    entry.path.write_bytes(filed.replace(b"was rejected", b"was accepted"))
    assert "has been changed" in problems()
    rewritten(entry.path, "evidence", hide_all)
    assert problems().endswith("not those that were recorded. The verdict is now “pass”, and was “fail”.")
    rewritten(entry.path, "decision", lambda decision: decision["results"][0].update(verdict="pass"))
    assert "do not give the recorded figures. The verdict is now “fail”" in problems()
    rewritten(entry.path, "evidence", lambda evidence: evidence[0]["outside"].clear())
    assert "damaged" in problems()
    rewritten(entry.path, "decision", lambda decision: decision.update(format=3))
    with pytest.raises(StorageError, match="newer"):
        verification.verify_record(entry.path)


def test_verify_exits_by_whether_record_and_audit_match(tmp_path):
    results = reviewed()
    entry = decide(results)
    results.audit.export(tmp_path / "same.piiaudit")
    reviewed(TABLE, erratic).audit.export(tmp_path / "other.piiaudit")
    said = cli("verify", entry.path, "--audit", tmp_path / "same.piiaudit").stdout
    assert "the verdict is “fail”" in said and "not a digital signature" in said
    assert (
        "does not have the results"
        in cli("verify", entry.path, "--audit", tmp_path / "other.piiaudit", status=1).stdout
    )
    assert "not the record of a decision" in cli("verify", tmp_path / "same.piiaudit", status=2).stderr


def test_what_users_typed_stays_text():
    typed = " ".join([*HOSTILE, "</script><!--"])
    entry = decide(reviewed(hostile_table(), erratic), "accept with conditions", by=typed, why=typed, conditions=typed)
    text = entry.path.read_text(encoding="utf-8")
    assert text.count("<script") == text.count("</script") == 2 and "<img" not in text
    checked = verification.verify_record(entry.path)
    assert checked.problems == [] and checked.decision.resolution.by == typed


@pytest.mark.slow
def test_the_summary_of_the_longest_decision_prints_on_one_page(browser, tmp_path):
    words = ("reason " * MAX_TEXT_LENGTH)[:MAX_TEXT_LENGTH]
    entry = decide(reviewed(), "accept with conditions", why=words, conditions=words)
    page = browser.new_page()
    page.goto(entry.path.as_uri())
    page.pdf(path=tmp_path / "record.pdf", prefer_css_page_size=True)
    first, second, *_ = subprocess.check_output(["pdftotext", tmp_path / "record.pdf", "-"], text=True).split("\f")
    assert "not a digital signature" in " ".join(first.split()) and second.startswith("The policy as first set")
