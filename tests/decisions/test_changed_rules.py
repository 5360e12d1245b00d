"""Records hold all that today's checks need, and those made before there were guards still verify.

The files in tests/cases/decisions were made by the release before guards (0.1.0), from tests/cases/verdicts.
"""

from dataclasses import replace

import numpy as np
import pytest

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.verdict import verdict
from piiaudit.audit.setup import Settings
from piiaudit.audit.stored import pack, unpack
from piiaudit.corpus.model import TESTED_SHARE
from piiaudit.decisions import files, verification
from piiaudit.decisions.evidence import AnonymousObservations
from piiaudit.maskers.base import Failure, Span
from tests.building import ROOT, TEMPLATES, audit_on, cli, message_plan_of, name_table, plan_of
from tests.decisions.test_decisions import decide, rewritten
from tests.toy_maskers import NAME

OLD = ROOT / "tests/cases/decisions"
TABLE = name_table(A=90, B=90, C=6).assign(sex=["F", "M", ""] * 62)


def patchy(texts):
    rng = np.random.default_rng(0)
    spans = [
        [Span(*name.span(), "PERSON", 1.0) for name in NAME.finditer(text) if rng.random() > 0.03] for text in texts
    ]
    return [Failure("down"), *spans[1:]]


def with_kinds(plan):
    templates = tuple(
        replace(template, language=("en", "de")[number % 2], kinds=(("queue", ("Zebedee", "b", "c")[number % 3]),))
        for number, template in enumerate(plan.templates.templates)
    )
    return replace(plan, templates=replace(plan.templates, templates=templates))


def audit_of_templates():
    templates = (*TEMPLATES, "{name} met {{other:Duaaa}}", "{{other:Duaab}} rang {name}")
    plan = plan_of(TABLE, templates, maskers=["python:m:f"], variants=["upper"], per_name=3)
    plan = replace(plan, names=replace(plan.names, table=plan.names.table.assign(**{TESTED_SHARE: 0.6})))
    audit = audit_on(with_kinds(plan), patchy)
    audit.maskers[0].second_answers.update(dict.fromkeys(range(1, 60), "[]"))
    audit.header = replace(audit.header, listed={0: list(range(0, 180, 4))})
    return audit


def audit_of_messages():
    rows = [*enumerate(TABLE["name"]), *enumerate(TABLE["name"][:50])]
    messages = [f"[{row}:{name}] met [x:Duaaa] on day {day}" for day, (row, name) in enumerate(rows)]
    return audit_on(with_kinds(message_plan_of(TABLE, messages, maskers=["python:m:f"])), patchy)


@pytest.mark.parametrize("make_audit", [audit_of_templates, audit_of_messages])
@pytest.mark.parametrize("settings", [Settings(scope="similar"), Settings(closed_list=True)], ids=["open", "closed"])
def test_the_evidence_gives_every_check_again_with_no_name_or_label_of_the_text(make_audit, settings):
    results = AuditResults(make_audit(), settings)
    stored = AnonymousObservations.of(results.maskers[0]).model_dump_json()
    seen = AnonymousObservations.model_validate_json(stored).observations(settings.scope)
    again, live = verdict(seen, results.groupings, settings.policy), results.maskers[0].verdict()
    assert {"other people", "language", "kind of text", "intersection"} <= {check.part for check in live.all_checks}
    assert [(one.part, one.decision, one.value, one.low, one.high) for one in again.all_checks] == [
        (one.part, one.decision, one.value, one.low, one.high) for one in live.all_checks
    ]
    assert (again.decision, again.set_aside, again.closed_list) == (live.decision, live.set_aside, live.closed_list)
    assert not any(word in stored for word in (*TABLE["name"], "Duaaa", "Zebedee", " met "))


def test_a_change_to_the_evidence_of_a_guard_is_noticed():
    results = AuditResults(audit_of_templates())
    entry = decide(results)
    checked = verification.verify_record(entry.path)
    assert (checked.problems, checked.verdict, checked.todays_rules) == ([], "fail", "")
    assert verification.audit_matches(entry.decision.subject, results.audit)
    text = entry.path.read_text(encoding="utf-8")
    assert "Miss rate when asked a second time" in text.partition("as first set")[0]
    assert "Zebedee" not in text and "whose queue is “No. 1”" in text

    def hide_all(evidence):
        cases = evidence[0]["second_answers"]["cases"]
        cases["missed"] = pack(np.zeros_like(unpack(cases["missed"])))

    rewritten(entry.path, "evidence", hide_all)
    assert "not those that were recorded" in verification.verify_record(entry.path).problems[0]


def test_an_old_record_verifies_and_its_evidence_shows_that_it_would_fail_today():
    assert files.parse_decision(files.read_html(OLD / "no-group.html"), "").format == 1
    said = cli("verify", OLD / "no-group.html").stdout
    assert "The results match the decision. Worked out again, the verdict is “pass”." in said
    assert "gives the verdict “fail”. It misses 100.0% of names with no race given" in said


def test_what_an_old_record_does_not_hold_is_told_by_its_audit():
    assert "only its audit can show whether it would pass today" in cli("verify", OLD / "german.html").stdout
    said = cli("verify", OLD / "german.html", "--audit", OLD / "german.piiaudit").stdout
    assert "The results match the decision" in said and "only its audit can show" not in said
    assert "gets the verdict “fail”. It misses 100.0% of the names in German text" in said
    cli("gate", OLD / "german.piiaudit", status=1)
