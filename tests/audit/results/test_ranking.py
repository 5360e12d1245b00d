"""The table for choosing between an audit's maskers."""

import io
import time
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from piiaudit import paths
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.ranking import rank_maskers
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.views import ranking as words
from piiaudit.audit.views.report import render_report
from piiaudit.audit.views.workbook import render_workbook
from piiaudit.engine import worker
from piiaudit.engine.costs import Costs, with_inferred_place
from piiaudit.engine.runner import execute
from piiaudit.maskers.base import Failure, Identity, Span, Traits
from tests.building import audit_of, grid, name_table, run_of
from tests.maskers.services import masker_service

TEMPLATES = tuple(f"{{name}} wrote note {number:02} today" for number in range(12))
NAMES = name_table(A=100, B=100)


def masker(title, misses, label="PERSON", end=5):
    def detect(texts):
        return [[] if misses(text) else [Span(0, end, label, 1.0)] for text in texts]

    detect.__name__ = title
    return detect


def sometimes(share, salt=""):
    return lambda text: zlib.crc32(f"{text}{salt}"[::-1].encode()) % 1000 < share * 1000


def ranking_of(*maskers, table=NAMES, **setup):
    return rank_maskers(AuditResults(audit_of(table, *maskers, templates=TEMPLATES, **setup)))


def cells(ranking):
    return words.table(ranking).set_index("Masker")


def test_differences_are_paired_t_intervals_that_hold_together():
    ranking = ranking_of(
        masker("a", sometimes(0.3)), masker("b", sometimes(0.33)), masker("c", sometimes(0.3, "x"), end=11)
    )
    rates = {each: grid(each.outcomes()).mean(axis=1) for each in ranking.results.maskers}
    first, second, third = ranking.results.maskers
    for a, b in ranking.pairs:
        differences = rates[a] - rates[b]
        expected = stats.ttest_1samp([*differences, -1, 1], 0).confidence_interval(1 - 0.05 / 6)
        pair = ranking.pairs[a, b].fnr
        assert (pair.value, pair.low, pair.high) == pytest.approx((differences.mean(), *expected))
    # Unpaired, 3 points would be lost among the names' own differences.
    assert (ranking.pairs[second, first].fnr.could_be_luck, ranking.pairs[third, first].fnr.could_be_luck) == (
        False,
        True,
    )
    assert ranking.pairs[third, first].over_masking.value == pytest.approx((1 - rates[third].mean()) * 5 / 16)
    assert "could be luck." in words.headline(ranking)


def test_a_difference_in_one_template_could_be_luck_for_similar_text():
    maskers = masker("a", lambda text: False), masker("b", lambda text: "07" in text)
    these, similar = (ranking_of(*maskers, settings={"scope": scope}) for scope in ("these", "similar"))
    assert cells(these).loc["Against the lowest rate"].tolist() == ["The lowest", "+8.3 points, too large to be luck"]
    assert cells(similar).loc["Against the lowest rate", "b"] == "+8.3 points, could be luck"
    assert words.headline(these) == ("a passes. a misses the fewest names: 0.0%. Its lead is too large to be luck.")


def test_people_are_weighed_back_to_the_whole_table():
    table = name_table(A=900, B=100)
    maskers = masker("a", lambda text: False), masker("b", lambda text: text[0] == "B")
    ranking = ranking_of(*maskers, table=table, selection={"unit": "person", "per_group": 50})
    first, second = ranking.results.maskers
    assert ranking.pairs[second, first].fnr.value == pytest.approx(0.1)
    assert cells(ranking).loc["People missed", "b"].startswith("10.0% (")
    assert cells(ranking).loc[["Group missed most", "Gap"], "b"].tolist() == [
        "100.0% of people whose team is “B”",
        "100.0 points by team, too large to be luck",
    ]


def test_beside_redacted_text_every_label_counts_and_the_report_says_so():
    def rewriter(texts):
        return [text if text[0] == "B" else f"[NAME]{text[5:]}" for text in texts]

    results = AuditResults(audit_of(NAMES, rewriter, masker("places", lambda text: False, "LOC"), templates=TEMPLATES))
    ranking = rank_maskers(results)
    assert (results.maskers[1].outcomes().fnr, [each.fnr for each in ranking.standings]) == (1, [0, 0.5])
    assert cells(ranking).loc["Verdict"].to_dict() == {"places": "Pass", "rewriter": "Fail"}
    assert "“Pass” here, and “Fail” under the audit&#39;s own rule" in render_report(results)
    sheets = pd.read_excel(io.BytesIO(render_workbook(results)), None, engine="openpyxl")
    assert sheets["Choosing"][["rule", "fnr"]].to_numpy().tolist() == [["any", 0], ["any", 0.5]]
    assert sheets["Pairs of maskers"]["difference"].tolist() == [0.5, 0]


def test_neither_failing_nor_hiding_everything_wins():
    def picky(texts):
        return [[Span(0, 5, "PERSON", 1.0)] if "00" in text else Failure("No.", "No.") for text in texts]

    def down(texts):
        return [Failure("It is down.")] * len(texts)

    ranking = ranking_of(picky, down, masker("fair", sometimes(0.01)), masker("blanket", sometimes(0.005), end=25))
    assert list(cells(ranking)) == ["fair", "picky", "blanket", "down"]
    assert cells(ranking).loc["Against the lowest rate", "picky"] == "Too little in common"
    assert cells(ranking).loc["Unscored"].tolist() == ["0", "91.7% (2,200)", "0", "100.0% (2,400)"]
    said = words.headline(ranking)
    assert said.startswith("fair passes. Of those that could be scored on most sentences, blanket misses the fewest")
    assert said.endswith("of the other text, which is over the limit.")


def test_only_the_sentences_that_both_scored_are_paired():
    def shy(texts):
        return [Failure("No.", "No.") if "00" in text else [Span(0, 5, "PERSON", 1.0)] for text in texts]

    ranking = ranking_of(shy, masker("bold", lambda text: "00" in text))
    first, second = ranking.results.maskers
    pair = ranking.pairs[second, first]
    assert (pair.paired, pair.fnr.value) == (2200, 0)


def test_an_older_audit_has_no_speed_and_needs_no_masker():
    audit = Audit.open(paths.APP_ROOT / "tests" / "formats" / "1" / "audit.piiaudit")
    audit.maskers[0] = replace(audit.maskers[0], spec="gone:model")
    assert cells(rank_maskers(AuditResults(audit))).iloc[-3:, 0].tolist() == [
        "Not measured",
        "Not known",
        "Not recorded",
    ]
    specs = "hf:a/b", "presidio?config=x.yaml", "aws", "recorded:x.csv", "python:a:b"
    assert [with_inferred_place(Costs(), spec).place for spec in specs] == [
        "here",
        "unknown",
        "service",
        "elsewhere",
        "own code",
    ]


def test_a_run_stores_price_and_destination_and_times_only_fresh_answers(tmp_path):
    with masker_service("aws", tmp_path) as (service, spec):
        run = run_of([f"call Dave {number}" for number in range(30)], spec)
        execute(run)
    costs = run.maskers()[0].costs
    # Comprehend charges $0.0001 for 100 characters, and for at least 300 a text. The first batch loads the SDK.
    assert (costs.place, costs.destination, costs.dollars_a_million) == ("service", service.url, pytest.approx(300))
    assert (costs.timed_texts, costs.per_second) == (10, 10 / costs.seconds)


@pytest.mark.parametrize("pinned", [True, False])
def test_speed_leaves_out_loading_and_a_local_models_wait_for_a_core(monkeypatch, pinned):
    clock = np.zeros(2)

    class Model:
        traits, loaded = Traits("Model", pinned=pinned), False

        def prepare(self, progress):
            return Identity("model", "", "")

        def detect(self, texts):
            loading_seconds = 0 if self.loaded else 100
            clock[:] += np.array([3, 1]) * len(texts) + loading_seconds
            self.loaded = True
            return [[] for _ in texts]

    monkeypatch.setattr(worker, "build_masker", lambda spec: Model())
    monkeypatch.setattr(worker, "_loaded", {})
    monkeypatch.setattr(worker.psutil.Process, "children", lambda process: [])
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(time, "process_time", lambda: clock[1])
    seconds = [worker.detect_encoded("model", Identity("model", "", "").key, ["a", "b"]).seconds for _ in range(2)]
    assert seconds == ([2, 2] if pinned else [None, 6])
