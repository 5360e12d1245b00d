"""What a reader who is no statistician sees first."""

import io

import pandas as pd
import pytest

from benchmarks.recorded import CHAT_AUDIT
from piiaudit.audit.results.adjustment import AdjustedGap
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.ranking import rank_maskers
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.sentences import sentences_of_name
from piiaudit.audit.views import findings, names, summary_cards, tables, verdicts
from piiaudit.audit.views.report import render_report
from piiaudit.audit.views.why import adjusted_headline
from piiaudit.audit.views.workbook import render_workbook
from piiaudit.downloads import wordnet_files
from piiaudit.maskers.base import Failure, Span
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.palette import colour_scale
from piiaudit.progress import silent
from tests.building import audit_of, name_table
from tests.toy_maskers import biased, erratic, everything, nothing


@pytest.fixture(scope="module")
def example():
    return AuditResults(Audit.open(CHAT_AUDIT))


def test_a_card_names_the_group_that_decides(example):
    bert = example.masker_titled("BERT")
    assert verdicts.opening_sentences(bert).startswith("BERT misses 67.7% of Black-associated names")
    assert "67.7% of Black-associated names" in verdicts.reasons(bert)[0]


def test_other_is_both_sexes_only_where_it_was_worked_out_from_the_bearers(example):
    assert "Given to both sexes" in set(tables.name_table(example)["Associated with (gender)"])
    own = AuditResults(audit_of(name_table(A=2).assign(gender="Other"), nothing))
    assert set(tables.name_table(own)["Associated with (gender)"]) == {"Other"}


def test_the_best_masker_is_not_one_that_hides_everything_or_seldom_answers():
    def seldom(texts):
        return [Failure("down") if number % 4 else found for number, found in enumerate(erratic(texts))]

    card = summary_cards.best_masker(
        rank_maskers(AuditResults(audit_of(name_table(A=40, B=40), everything, seldom, biased)))
    )
    assert card.answer == "biased" and "Fewer are missed by everything" in card.detail


def test_a_gap_that_could_be_luck_names_no_group_as_served_worst():
    results = AuditResults(audit_of(name_table(A=40, B=40), erratic, biased))
    assert [summary_cards.served_worst(masker, "team").answer for masker in results.maskers] == [
        "No group stands out",
        "Names whose team is “B”",
    ]
    assert findings.leading_masker(results) is results.maskers[1]


def test_the_group_missed_most_says_its_grouping_where_there_are_several():
    table = name_table(A=40, B=40)
    (alone,) = AuditResults(audit_of(table, biased)).maskers
    assert "team" not in summary_cards.served_worst(alone, "team").question
    (masker,) = AuditResults(audit_of(table.assign(shift=["day", "night"] * 40), biased)).maskers
    assert all(by in summary_cards.served_worst(masker, by).question for by in ("team", "shift"))


@pytest.mark.parametrize(
    ("gap", "low", "high", "said"),
    [
        (0.1, 0.05, 0.15, "explain part of"),
        (0.2, 0.05, 0.3, "do not explain"),
        (0.02, -0.05, 0.09, "explain some or all"),
        (0.3, -0.1, 0.7, "Too few names are alike"),
    ],
)
def test_a_real_gap_is_never_called_luck_by_its_explanation(gap, low, high, said):
    masker = AuditResults(audit_of(name_table(A=40, B=40), biased)).maskers[0]
    headline = adjusted_headline(masker, "team", AdjustedGap("A", "B", 0.2, gap, low, high, ("length",), 80))
    assert said in headline and "luck" not in headline


def test_a_card_names_every_real_gap_and_no_lucky_one_in_its_place(example):
    for masker in example.maskers:
        card = verdicts.opening_sentences(masker)
        real = [by for by in example.groupings if masker.name_test(by).p < example.level]
        assert card.count("too large to be luck") == len(real)
        assert ("could be luck" in card) == (not real)


def test_a_label_and_its_score_are_a_tooltip():
    def nationality(texts):
        return [[Span(0, len(text), "NRP", 0.85)] for text in texts]

    results = AuditResults(audit_of(name_table(A=1), nationality))
    html = names.sentences_html(sentences_of_name(results.audit, 0, results.maskers[0].outcomes(), 0, results.settings))
    assert 'title="NRP 0.85">taken for a nationality or religion<' in html


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("Presidio (en_core_web_lg)", "Presidio large"),
        ("bert-base-NER", "BERT"),
        ("Presidio (ours.yaml)", "Presidio (ours.yaml)"),
        ("acme/bert-base-NER-v2", "acme/bert-base-NER-v2"),
    ],
)
def test_only_a_known_model_loses_its_id(title, shown):
    assert plain_masker_names(title) == shown


def test_an_intersection_keeps_its_first_groups_colour():
    alone, crossed = colour_scale(["Black", "White"]), colour_scale(["Black, Female", "Black, Male", "White, Female"])
    assert [crossed.range[0], crossed.range[2]] == alone.range and len(set(crossed.range)) == 3


def test_ordinary_words_are_marked_with_their_commonest_sense(tmp_path, monkeypatch):
    wordnet_files.prepare(silent)
    results = AuditResults(audit_of(pd.DataFrame({"name": ["Rose", "Latoya", "Einstein"]}), nothing))
    marks = pd.read_excel(io.BytesIO(render_workbook(results)), "Names", engine="openpyxl").set_index("Name")[
        "Also an ordinary word"
    ]
    assert marks.dropna().to_dict() == {"Rose": "plant: any of many shrubs of the genus Rosa that bear roses"}
    report = render_report(results)
    assert marks["Rose"] in report and report.count('<tr class="without">') == 2
    monkeypatch.setenv("PIIAUDIT_MODELS", str(tmp_path))
    assert "WordNet is not on this machine" in render_report(results) and not wordnet_files.is_ready()


@pytest.mark.parametrize("setup", [{"variants": ("lower",)}, {"selection": {"unit": "person"}}])
def test_the_workbook_explains_every_heading(setup):
    def patchy(texts):
        return [found if number % 9 else Failure("down") for number, found in enumerate(erratic(texts))]

    table = name_table(A=20, B=20, C=20).assign(side=["left", "right"] * 30)
    sheets = pd.read_excel(
        io.BytesIO(render_workbook(AuditResults(audit_of(table, biased, patchy, **setup)))), None, engine="openpyxl"
    )
    explained = sheets.pop("Headings").dropna()
    headings = {(name, heading) for name, sheet in sheets.items() for heading in sheet}
    assert headings == set(zip(explained["Sheet"], explained["Heading"], strict=True))
