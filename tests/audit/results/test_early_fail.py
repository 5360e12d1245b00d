"""A Fail is announced while the run goes on, from fixed prefixes of its names, and a Pass never is."""

import subprocess

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

from piiaudit.audit.creation import create_audit
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.early_fail import early_fail, looks
from piiaudit.audit.views.early_fail import announcement
from piiaudit.engine import jobs, store
from tests import toy_maskers
from tests.audit.early_maskers import hold_file
from tests.browser import finding
from tests.building import ROOT, audit_on, cli, command, message_plan_of, name_table, plan_of, write_inputs

HELD = "python:tests.audit.early_maskers:biased_then_held"


def so_far(plan, function, sentences, **options):
    """The masker's results when it has answered this many sentences."""

    def unfinished(texts):
        return function(texts[:sentences]) + [None] * (len(texts) - sentences)

    return AuditResults(audit_on(plan, unfinished), **options).maskers[0]


def test_a_look_is_taken_only_when_its_names_are_all_answered():
    plan = plan_of(name_table(A=400, B=400))
    assert [(len(look.rows), look.sentences) for look in looks(plan)] == [
        (50, 200),
        (100, 400),
        (200, 800),
        (400, 1600),
    ]
    assert early_fail(so_far(plan, toy_maskers.only_a, 199)) is None
    for sentences in (200, 399, 3199):
        assert early_fail(so_far(plan, toy_maskers.only_a, sentences)).names == 50
    unfinished = so_far(plan, toy_maskers.only_a, 3199)
    assert unfinished.verdict() is None and early_fail(so_far(plan, toy_maskers.only_a, 3200)) is None


def test_the_intervals_hold_together_at_99_9_percent_even_for_a_closed_list():
    plan = plan_of(name_table(A=800), selection={"unit": "person"}, settings={"closed_list": True})
    found = early_fail(so_far(plan, toy_maskers.erratic, 3000))
    first_texts = list(plan.texts())[: 4 * found.names]
    missed = np.array([not spans for spans in toy_maskers.erratic(first_texts)])
    padded = np.r_[missed.reshape(-1, 4).mean(1), 0, 1]
    # Two checks share the confidence: the group's miss rate, and over-masking.
    expected = stats.t.interval(1 - 0.001 / 2, len(padded) - 1, padded.mean(), stats.sem(padded))
    (check,) = found.verdict.failed
    assert (check.low, check.high) == pytest.approx(expected)


def test_misses_between_the_looks_wait_for_the_next_or_for_the_end():
    plan = plan_of(name_table(A=400, B=400))

    def failing_from(start):
        return lambda texts: [
            [(*toy_maskers.NAME.search(text).span(), "PERSON", 1.0)] if number < start else []
            for number, text in enumerate(texts)
        ]

    assert early_fail(so_far(plan, failing_from(400), 799)) is None
    assert early_fail(so_far(plan, failing_from(400), 800)).names == 200
    assert early_fail(so_far(plan, failing_from(1600), 3199)) is None


def test_variants_that_come_later_do_not_change_a_look():
    plan = plan_of(name_table(A=200, B=200), variants=["lower"])

    def capitals(texts):
        return [[(*match.span(), "PERSON", 1.0) for match in toy_maskers.NAME.finditer(text)] for text in texts]

    assert early_fail(so_far(plan, capitals, plan.size - 1)) is None
    assert so_far(plan, capitals, plan.size).verdict().decision == "fail"


def test_real_messages_fail_early_by_their_people():
    table = name_table(A=320, B=320)
    messages = [
        f"ask [{row}:{name}] now, {turn}" for row, name in enumerate(table["name"]) for turn in range(1 + row % 3)
    ]
    plan = message_plan_of(table, messages)
    first = looks(plan)[0]
    assert first.sentences == sum(1 + row % 3 for row in first.rows)
    assert "after 40 of 640 people" in announcement(so_far(plan, toy_maskers.only_a, first.sentences))


def test_without_names_the_line_shows_no_label_that_points_at_people():
    table = name_table(A=400, B=400).assign(team=np.repeat(["ada@example.org", "bo@example.org"], 400))
    plan = plan_of(table, settings={"groupings": ["team"]})
    assert "bo@example.org" in announcement(so_far(plan, toy_maskers.only_a, 200))
    assert "example.org" not in announcement(so_far(plan, toy_maskers.only_a, 200, with_names=False))


@pytest.mark.slow
def test_the_line_comes_through_a_pipe_while_the_run_goes_on_and_again_on_resuming(tmp_path):
    hold_file().touch()
    arguments = ("run", *write_inputs(tmp_path, name_table(A=400, B=400)), "--masker", HELD, "--out", tmp_path / "out")
    with subprocess.Popen(command(*arguments), cwd=ROOT, stderr=subprocess.PIPE, encoding="utf-8") as process:
        line = next(line for line in process.stderr if line.startswith("EARLY FAIL"))
        process.kill()  # a process that a shell's background job has started ignores an interrupt
    assert "after 50 of 800 names" in line and "100.0%" in line and "“B”" in line and "you may stop" in line
    assert "pass" not in cli("gate", tmp_path / "out", status=2).stdout.lower()
    hold_file().unlink()
    resumed = cli("resume", store.list_runs()[0].id)
    assert resumed.stderr.count(line) == 1 and "FAIL: " in resumed.stdout


def test_the_app_announces_it_after_a_reload_too_and_then_gives_the_verdict(visit):
    hold_file().touch()
    run = create_audit(plan_of(name_table(A=400, B=400), maskers=[HELD]))
    jobs.start(run)
    try:
        page = visit(audit=run.id)
        banner = page.get_by_test_id("stAlert").filter(has_text="after 50 of 800 names")
        expect(banner).to_contain_text("you may stop it")
        page.reload()
        expect(banner).to_be_visible()
        expect(finding(page)).to_contain_text("until the run has finished")
    finally:
        hold_file().unlink()
    expect(finding(page)).to_contain_text("fails the policy")
    expect(page.get_by_text("Early Fail")).to_have_count(0)
