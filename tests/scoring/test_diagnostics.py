"""The shared diagnostics, and that every study gives them in the same words."""

import pandas as pd
import pytest

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import Settings
from piiaudit.audit.views.caveats import caveats
from piiaudit.engine import codec
from piiaudit.maskers.base import Failure, Span
from piiaudit.scoring.diagnostics import commonest_reason, discarded_by_threshold, uncounted_labels, unscored_cases
from piiaudit.studies.passages import wording as passage_wording
from piiaudit.studies.passages.model import Entity, FilledPassage
from piiaudit.studies.passages.scoring import score
from piiaudit.studies.pii_types import wording as types_wording
from piiaudit.studies.pii_types.model import CaseSet, PiiCase
from piiaudit.studies.pii_types.results import create_study, load_study
from tests.building import audit_of
from tests.toy_maskers import spec

NAMES = ["Ann", "Bea", "Cal", "Dev"]
TEXTS = [f"ask {name} now" for name in NAMES]


def test_the_commonest_reason_does_not_depend_on_the_order():
    assert commonest_reason({"b": 2, "c": 1, "a": 2}) == "a"
    assert commonest_reason({}) == ""


def test_unscored_cases():
    assert unscored_cases(0, 10, {}) is None
    assert unscored_cases(1, 10, {}).describe("M", "case") == (
        "M: 1 case (10.0%) could not be scored, and counts as neither hidden nor missed."
    )


@pytest.mark.parametrize(
    ("threshold", "highest", "discarded", "warned"),
    [(0, -1, 10, False), (0.5, None, 0, False), (0.5, 0.4, 0, True), (0.5, 0.5, 5, False), (0.5, 0.9, 6, True)],
)
def test_when_the_threshold_is_pointed_out(threshold, highest, discarded, warned):
    assert bool(discarded_by_threshold(threshold, highest_score=highest, discarded=discarded, scored=10)) == warned


def test_only_the_commonest_labels_are_named():
    assert uncounted_labels({}, 0) is None
    assert uncounted_labels({"A": 49}, 100) is None
    assert uncounted_labels({"C": 9, "B": 10, "A": 40}, 100).labels == ("A", "B")
    assert uncounted_labels(dict.fromkeys("ABCDEFGH", 10), 100).describe("M", "item", "the cases", "count them") == (
        "In 30.0% of the cases, M covered the item with the labels “A”, “B” and “C”, which do not count here. "
        "Other such labels cover a further 50.0%. If your system hides what is labelled so, count them."
    )


def name_audit_warnings(results, threshold):
    def nothing(texts):
        return results

    audit = audit_of(pd.DataFrame({"name": NAMES}), nothing, templates=["ask {name} now"])
    return caveats(AuditResults(audit, Settings(threshold=threshold)).maskers[0])


def passage_warnings(results, threshold):
    cases = [FilledPassage("A", 0, text, [Entity(4, 7, text[4:7])]) for text in TEXTS]
    scores = score(cases, results, threshold=threshold)["coverage"]
    unscored = passage_wording.unscored_warnings("nothing", scores)
    return unscored + passage_wording.setup_warnings("nothing", scores)


def types_warnings(results, threshold):
    cases = tuple(PiiCase(text, text[4:7], "PERSON", "basic", ((4, 7),)) for text in TEXTS)
    run = create_study(CaseSet("Test", cases), [spec("nothing")])
    run.add_results(0, enumerate(map(codec.encode, results)))
    study = load_study(run, threshold)
    return types_wording.cautions(study, study.maskers[0].title)


def marked(label, score):
    return [Span(4, 7, label, score)]


@pytest.mark.parametrize("warnings", [name_audit_warnings, passage_warnings, types_warnings])
@pytest.mark.parametrize(
    ("results", "threshold", "words"),
    [
        (
            [Failure("Slow."), Failure("Down."), Failure("Down."), marked("PERSON", 1)],
            0,
            ["(75.0%) could not be scored, and count as neither hidden nor missed. The commonest reason: Down."],
        ),
        (
            [marked("PERSON", 0.4), [], [], []],
            0.5,
            ["The score threshold of 0.5 discards every", "highest score is 0.4", "lower the threshold"],
        ),
        (
            [marked("PERSON", 0.4)] * 3 + [marked("PERSON", 0.9)],
            0.5,
            ["marks 75.0%", "under the threshold of 0.5", "lower the threshold"],
        ),
        ([marked("KUNDE", 1)] * 4, 0, ["In 100.0% of", "with the label “KUNDE”, which does not count here."]),
    ],
    ids=["unscored", "all discarded", "most discarded", "uncounted label"],
)
def test_every_study_warns_in_the_same_words(warnings, results, threshold, words):
    (warning,) = warnings(results, threshold)
    assert [part for part in words if part not in warning] == []


@pytest.mark.parametrize("warnings", [name_audit_warnings, passage_warnings, types_warnings])
def test_ordinary_misses_get_no_warning(warnings):
    assert warnings([marked("PERSON", 0.9), marked("PERSON", 0.4), [], []], 0.5) == []
