"""A trained model's figures on real labelled text, and when it is clearly worse than the audited masker."""

import numpy as np
import pytest
from scipy import stats

from piiaudit.errors import InputError
from piiaudit.fix.training import real_text
from piiaudit.fix.training.real_text import ComparedMasker, LabelledText, RealTextAnswers
from piiaudit.maskers.base import Span
from piiaudit.progress import silent
from tests.toy_maskers import spec

TEXT = "ask Bo Anna today"
NAME = (4, 11)


def compared(model_finds, audited_finds, documents=None, limit=0.2):
    documents = range(len(model_finds)) if documents is None else documents
    answers = RealTextAnswers(
        title="text",
        texts=[LabelledText(TEXT, (NAME,), document) for document in documents],
        of_model=[[Span(*NAME, "PERSON", 0.9)] if found else [] for found in model_finds],
        of_audited=[[NAME] if found else [] for found in audited_finds],
    )
    return real_text.compare(answers, 0, widens=False, max_over_masking=limit)


@pytest.mark.parametrize(
    ("threshold", "widens", "fnr", "other_hidden"),
    [(0, False, 1, 2), (0, True, 0, 5), (0.7, True, 0, 0), (1, True, 1, 0)],
)
def test_the_figures_follow_the_recipes_threshold_and_whole_words(threshold, widens, fnr, other_hidden):
    spans = [Span(4, 9, "PERSON", 0.9), Span(12, 14, "PERSON", 0.6)]
    answers = RealTextAnswers(title="text", texts=[LabelledText(TEXT, (NAME,), 0)], of_model=[spans])
    result = real_text.compare(answers, threshold, widens=widens, max_over_masking=0.5)
    assert (result.model.fnr, result.model.over_masking) == (fnr, other_hidden / len("asktoday"))
    assert result.is_clearly_worse == (other_hidden == 5)


@pytest.mark.parametrize("seed", range(12))
def test_clearly_more_misses_is_a_paired_test_by_document(seed):
    generator = np.random.default_rng(seed)
    model, audited = generator.random(120) < 0.72, generator.random(120) < 0.8
    by_document = [found.reshape(40, 3).sum(axis=1) for found in (audited, model)]
    expected = stats.ttest_rel(*by_document, alternative="greater").pvalue < 0.05
    result = compared(model, audited, np.repeat(range(40), 3).tolist())
    assert result.is_clearly_worse == expected
    assert (result.model.fnr, result.audited.fnr) == pytest.approx((1 - model.mean(), 1 - audited.mean()))


def test_a_file_that_is_one_document_is_still_judged():
    assert compared([False] * 30, [True] * 30, [0] * 30).is_clearly_worse
    assert not compared([True] * 30, [True] * 30, [0] * 30).is_clearly_worse


@pytest.mark.parametrize(
    ("function", "labels", "threshold", "fnr"),
    [("biased", ("PERSON",), 0, 1), ("biased", ("PERSON", "LOCATION"), 0, 0), ("capitals", ("PERSON",), 0.9, 1)],
)
def test_the_audited_masker_counts_as_in_its_audit(function, labels, threshold, fnr, home):
    home.mkdir()
    answers = RealTextAnswers(title="text", texts=[LabelledText(TEXT, (NAME,), 0)], of_model=[[]])
    masker = ComparedMasker(spec=spec(function), title="Ours", labels=labels, threshold=threshold)
    answers = real_text.with_audited(answers, masker, "en", silent)
    assert real_text.compare(answers, 0, widens=False, max_over_masking=1).audited.fnr == fnr


@pytest.mark.parametrize(
    ("content", "message"), [("Call {first1} {last1} now.", "has slots"), ("Nobody is marked here.", "marks no names")]
)
def test_a_file_without_marked_names_is_refused(content, message, tmp_path):
    (tmp_path / "text.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        real_text.read_labelled(tmp_path / "text.txt")
