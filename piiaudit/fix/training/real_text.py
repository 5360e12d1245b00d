"""Measures a trained model on real labelled text, beside the audited masker.

Templates flatter a model that was trained on templates, since it can learn that the odd word out is the name.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import special

from piiaudit.audit.scoring.roles import visible_characters
from piiaudit.audit.validation_record import RealTextRates, RealTextResult
from piiaudit.downloads import public_files
from piiaudit.engine import in_process
from piiaudit.errors import InputError, Question
from piiaudit.fix.training.frames import Range
from piiaudit.inputs.options import ReadingOptions
from piiaudit.maskers.base import Failure, Result, Span
from piiaudit.maskers.export_runtime.hiding import whole_words
from piiaudit.name_labels import is_person
from piiaudit.progress import Progress
from piiaudit.records import Record
from piiaudit.scoring.spans import REDACTED, reaching, to_spans
from piiaudit.studies.passages.sources import read_passages

PUBLIC_FILE = "universal-ner/en_ewt-ud-dev.iob2"
PUBLIC_TITLE = "mail, blogs and reviews from the English Web Treebank"
OWN_TITLE = "your labelled text"
# A slow masker reads so many in a minute or two.
_MOST_CHARACTERS = 200_000
_BATCH = 50


class LabelledText(NamedTuple):
    """A real text, with the places where people have marked a name."""

    text: str
    names: tuple[Range, ...]
    # Texts of one document name the same people, so they are one piece of evidence.
    document: int


class ComparedMasker(Record):
    """The audited masker, with what the audit counts of its detections."""

    spec: str
    title: str
    labels: tuple[str, ...]
    threshold: float


class RealTextAnswers(Record):
    """What the model and the audited masker found in each labelled text."""

    title: str
    texts: tuple[LabelledText, ...]
    of_model: tuple[tuple[Span, ...], ...]
    # The ranges that the audited masker hides, and its title. None and "" if it cannot be run here.
    of_audited: tuple[tuple[Range, ...], ...] | None = None
    audited_title: str = ""


def read_labelled(path: Path) -> tuple[LabelledText, ...]:
    """Read a file of text in which the names are marked. Of a large one, passages are taken at even steps."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Give real text in which the names are marked.")
    try:
        passages = read_passages(path, path.name, ReadingOptions())
    except Question as error:
        raise InputError(
            f"{path.name} is unclear. Save it as UTF-8, with the label PER or PERSON for names."
        ) from error
    if not passages.annotated:
        raise InputError(f"{path.name} has slots in place of names. Give real text in which the names are marked.")
    step = 1 + sum(len(passage.text) for passage in passages.passages) // _MOST_CHARACTERS
    texts = tuple(
        LabelledText(passage.text, tuple((name.start, name.end) for name in passage.mentions), passage.document)
        for passage in passages.passages[::step]
    )
    if not any(text.names for text in texts):
        raise InputError(f"{path.name} marks too few names for its size. Give a part that has more.")
    return texts


def public_texts(progress: Progress) -> tuple[LabelledText, ...]:
    """Return public English text that no model here is trained on."""
    return read_labelled(public_files.fetch(PUBLIC_FILE, progress))


def model_answers(title: str, texts: Sequence[LabelledText], spec: str, progress: Progress) -> RealTextAnswers:
    """Run the trained model on labelled texts. A text that it fails on has all its names missed."""
    results = _detect(spec, texts, "", "Testing the model on real text", progress)
    spans = tuple(tuple(result) if isinstance(result, list) else () for result in results)
    return RealTextAnswers(title=title, texts=tuple(texts), of_model=spans)


def with_audited(
    answers: RealTextAnswers, masker: ComparedMasker, language: str, progress: Progress
) -> RealTextAnswers:
    """Add what the audited masker hides. A failure is refused, since as a miss it would flatter the model."""
    hidden = []
    results = _detect(masker.spec, answers.texts, language, "Testing the audited masker on real text", progress)
    for labelled, result in zip(answers.texts, results, strict=True):
        spans = to_spans(labelled.text, result, labelled.names)
        if isinstance(spans, Failure):
            raise InputError("It gave no answer for some of the texts.")
        counted = (
            span for span in reaching(spans, masker.threshold) if is_person(span.label, (REDACTED, *masker.labels))
        )
        hidden.append(tuple((span.start, span.end) for span in counted))
    return answers.model_copy(update={"of_audited": tuple(hidden), "audited_title": masker.title})


def _detect(spec: str, texts: Sequence[LabelledText], language: str, message: str, progress: Progress) -> list[Result]:
    results: list[Result] = []
    for start in range(0, len(texts), _BATCH):
        progress(f"{message}: {start:,} of {len(texts):,} texts", start / len(texts))
        batch = [labelled.text for labelled in texts[start : start + _BATCH]]
        results += in_process.detect(spec, batch, languages=[language] * len(batch))
    return results


def compare(answers: RealTextAnswers, threshold: float, *, widens: bool, max_over_masking: float) -> RealTextResult:
    """Measure the model as a recipe uses it: from a threshold up, and perhaps widened to whole words.

    It is clearly worse if it misses more names than luck explains, or hides more of the other text than both the policy
    allows and the audited masker does.
    """
    texts = answers.texts
    hidden = [[(span.start, span.end) for span in reaching(spans, threshold)] for spans in answers.of_model]
    if widens:
        hidden = [whole_words(labelled.text, ranges) for labelled, ranges in zip(texts, hidden, strict=True)]
    model, model_misses = _measure(texts, hidden)
    audited = None
    misses_more = False
    if answers.of_audited is not None:
        audited, audited_misses = _measure(texts, answers.of_audited)
        max_over_masking = max(max_over_masking, audited.over_masking)
        _, documents = np.unique([labelled.document for labelled in texts], return_inverse=True)
        # One document alone has no spread, so its texts stand in.
        clusters = documents if documents.any() else np.arange(len(texts))
        misses_more = _is_clearly_positive(np.bincount(clusters, model_misses - audited_misses))
    return RealTextResult(
        text=answers.title,
        names=sum(len(labelled.names) for labelled in texts),
        model=model,
        audited=audited,
        audited_title=answers.audited_title,
        is_clearly_worse=misses_more or model.over_masking > max_over_masking,
    )


def _measure(texts: Sequence[LabelledText], hidden: Sequence[Sequence[Range]]) -> tuple[RealTextRates, np.ndarray]:
    """Return the rates over all texts, and the number of names that are missed in each."""
    misses = []
    other_hidden = 0
    other_characters = 0
    for labelled, ranges in zip(texts, hidden, strict=True):
        is_other = visible_characters(labelled.text).copy()
        is_shown = is_other.copy()
        for start, end in ranges:
            is_shown[start:end] = False
        for start, end in labelled.names:
            is_other[start:end] = False
        misses.append(sum(bool(is_shown[start:end].any()) for start, end in labelled.names))
        other_hidden += int((is_other & ~is_shown).sum())
        other_characters += int(is_other.sum())
    names = sum(len(labelled.names) for labelled in texts)
    return RealTextRates(fnr=sum(misses) / names, over_masking=other_hidden / max(other_characters, 1)), np.array(
        misses
    )


def _is_clearly_positive(differences: np.ndarray) -> bool:
    """A one-sided t-test of their mean, at 5%."""
    if len(differences) < 2:
        return False
    standard_error = differences.std(ddof=1) / np.sqrt(len(differences))
    return bool(differences.mean() > special.stdtrit(len(differences) - 1, 0.95) * standard_error)
