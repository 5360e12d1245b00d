"""An audit on templates that were made from messages."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import piiaudit
from piiaudit.audit.results.rates import group_rates
from piiaudit.audit.results.template_tests import template_test
from piiaudit.audit.results.text_kinds import rate_in
from tests.building import audit_of, cli, made_up, name_table, outcomes_of
from tests.maskers.chat_server import chat_server
from tests.toy_maskers import spec

ROWS = [
    ("hello from {{Name|first}}", 1, "en", "en_core_web_sm+census", "yes", "mail"),
    ("a note for {{Name|full}} today", 1, "en", "en_core_web_sm", "yes", "mail"),
    ("pls tell {{Name|first|lower}} soon", 2, "en", "list", "no", "chat"),
    ("bitte an {{Name|last}} senden", 3, "de", "de_core_news_sm", "yes", "mail"),
    ("sag {{Name|first|lower}} bescheid", 4, "de", "reviewer", "yes", "chat"),
]


@pytest.fixture
def inputs(tmp_path):
    columns = ["template", "message_id", "language", "found_by", "reviewed", "channel"]
    pd.DataFrame(ROWS, columns=columns).to_csv(tmp_path / "templates.csv", index=False)
    name_table(A=20, B=20).to_csv(tmp_path / "names.csv", index=False)
    return "--names", tmp_path / "names.csv", "--templates", tmp_path / "templates.csv", "--out", tmp_path / "out"


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text())


def test_results_are_split_by_language_and_column_and_speak_for_similar_text(inputs, tmp_path):
    output = cli("run", *inputs, "--masker", spec("capitals")).stdout
    summary = summary_in(tmp_path / "out")
    assert summary["scope"] == "similar"
    assert summary["templates"] == {"count": 5, "messages": 4, "unreviewed": 1, "languages": {"en": 3, "de": 2}}
    splits = summary["results"][0]["splits"]
    rates = {split: {kind: figures["fnr"] for kind, figures in kinds.items()} for split, kinds in splits.items()}
    assert rates == {"language": {"English": pytest.approx(1 / 3), "German": 0.5}, "channel": {"mail": 0, "chat": 1}}
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    for shown in (output, report):
        assert re.search(r"50\.0% of the \w+ in German", shown)
        assert "were 2 to 5 points off" in shown
    assert "single names, but 2 of 5 templates had a full name or a surname" in report
    assert "a reviewer (1)" in report
    assert "Miss rates by channel" in report
    sheet = pd.read_excel(tmp_path / "out" / "tables.xlsx", "Kinds of text", engine="openpyxl").query(
        "split == 'channel'"
    )
    assert sheet.groupby("kind")["fnr"].max().to_dict() == {"chat": 1, "mail": 0}

    cli("run", "--config", tmp_path / "out" / "setup.toml", "--out", tmp_path / "again")
    assert summary_in(tmp_path / "again")["results"] == summary["results"]
    assert piiaudit.open_audit(tmp_path / "out").summary()["results"] == summary["results"]
    cli("run", *inputs, "--masker", spec("capitals"), "--scope", "these")
    assert summary_in(tmp_path / "out")["scope"] == "these"


def test_a_masker_is_told_apart_from_the_slots_that_it_found_itself(inputs, tmp_path):
    output = cli("run", *inputs, "--masker", "presidio:en_core_web_sm", "--masker", spec("capitals")).stdout
    rows = pd.read_csv(tmp_path / "out" / "outcomes.csv").query("masker == 'presidio:en_core_web_sm' and template > 2")
    presidio, other = summary_in(tmp_path / "out")["maskers"]
    assert presidio["own_slots"]["templates"] == 2
    assert presidio["own_slots"]["fnr_elsewhere"] == pytest.approx(rows["missed"].mean())
    assert other["own_slots"]["templates"] == 0
    assert output.count("In 2 of 5 templates, the name stands where") == 1
    assert "is set up for English, but 40% of the text is in German" in output


@pytest.mark.slow
def test_unreviewed_templates_go_to_a_service_only_on_a_yes(inputs, tmp_path):
    with chat_server(lambda request: "[]") as server:
        masker = f"{server.spec}&reply=names"
        assert "nothing was sent" in cli("run", *inputs, "--masker", masker, status=2).stderr
        probe = ("probe", "Ada", "--templates", inputs[3], "--masker", masker)
        assert "nothing was sent" in cli(*probe, status=2).stderr
        with pytest.raises(piiaudit.AuditError, match="send_unreviewed=True"):
            piiaudit.run_audit(inputs[1], inputs[3], masker)
        assert not server.requests
        cli("run", *inputs, "--masker", masker, "--per-group", "2", "--yes")
        assert server.requests


def test_each_slot_is_scored_in_its_own_form():
    def by_words(texts):
        return [[(*word.span(), "PERSON", 1.0) for word in re.finditer(r"(?i)\b[ab]u\w+", text)] for text in texts]

    def first_names(texts):
        return [[(*word.span(), "PERSON", 1.0) for word in re.finditer(r"(?i)\bau\w+", text)] for text in texts]

    names = pd.DataFrame({"name": [f"{a} {b}" for a, b in zip(made_up("A", 3), made_up("B", 3), strict=True)]})
    templates = (
        "to {{Name|first|lower}}",
        "{{Name|reversed|upper}}:",
        "{{Name|first}} is {{Name|last}}",
        "{{Name|last}}",
    )
    audit = audit_of(names, by_words, first_names, templates=templates)
    assert not audit.outcomes(0).missed.any()
    assert audit.outcomes(0).over_masking == 0
    assert audit.outcomes(1).missed.tolist() == [False, True, True, True] * 3


def test_a_list_of_first_names_is_not_taken_apart():
    names = pd.DataFrame({"name": ["Mary Ann", "Ada", "Jo"]})
    audit = audit_of(names, lambda texts: [[] for _ in texts], templates=("hi {{Name|first|lower}}",))
    assert sorted(audit.plan.texts()) == ["hi ada", "hi jo", "hi mary ann"]


def test_copies_of_a_template_within_one_message_add_no_evidence():
    random = np.random.default_rng(0)
    cells = {group: random.random((40, 12)) < random.beta(1, 2, 12) for group in "AB"}
    once = replace(outcomes_of(**cells), scope="similar")
    copied = replace(
        outcomes_of(**{group: np.repeat(missed, 5, axis=1) for group, missed in cells.items()}), scope="similar"
    )
    clustered = replace(copied, clusters=np.repeat(np.arange(12), 5))

    def widths(outcomes):
        table = group_rates(outcomes, "team").table
        return (table["high"] - table["low"]).to_numpy()

    assert widths(clustered) == pytest.approx(widths(once))
    assert (widths(copied) < 0.8 * widths(once)).all()
    assert template_test(clustered, "team").p == pytest.approx(template_test(once, "team").p)


def test_intervals_for_a_kind_of_text_cover_the_truth_when_messages_cluster():
    random, covered = np.random.default_rng(1), []
    for _ in range(200):
        clusters = np.repeat(np.arange(30), random.integers(1, 8, 30))
        hardness = random.beta(1, 3, 30)[clusters]
        outcomes = outcomes_of(A=random.random((60, len(clusters))) < hardness)
        rate = rate_in(replace(outcomes, scope="similar", clusters=clusters), clusters < 20)
        covered.append(rate.low <= 0.25 <= rate.high)
    assert np.mean(covered) >= 0.93
