"""Looks in real messages for names that no list gives, and that a masker left visible.

These are guesses by the finders on this machine, so they are in no rate and no verdict.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
import pandas as pd

from piiaudit.alignment.char_ranges import covered_characters
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.corpus.model import Template
from piiaudit.downloads import spacy_pipelines
from piiaudit.errors import InputError
from piiaudit.inputs.files import counted
from piiaudit.messages.finders.census import mark_by_census
from piiaudit.messages.finders.context import mark_by_wording
from piiaudit.messages.finders.known_people import mark_repeats
from piiaudit.messages.finders.models import mark_by_models
from piiaudit.messages.name_completion import complete_names
from piiaudit.messages.scan import Scan
from piiaudit.progress import Progress, silent

# The finders read this much in a few minutes. Of more, they read a sample of the messages.
MOST_CHARACTERS = 2_000_000
_PAGE = 200
_ENGLISH = ("en_core_web_lg", "en_core_web_md", "en_core_web_sm")
_PIPELINES = {"en": _ENGLISH, "": _ENGLISH, "de": ("de_core_news_sm", "xx_ent_wiki_sm")}
_ANY_LANGUAGE = ("xx_ent_wiki_sm",)
_COLUMNS = ["masker", "word", "count", "message", "start", "end", "found_by"]


class _Candidate(NamedTuple):
    start: int
    end: int
    finders: str


@dataclass(frozen=True, eq=False)
class PossiblyVisible:
    """The words that may be visible names, with how much was read to find them."""

    # A row for each place, with the commonest words first. `count` is the number of the word's places.
    table: pd.DataFrame
    messages_read: int
    messages: int
    # How many of those read had no model for their language on this machine.
    without_model: int

    def sentence(self) -> str:
        """Say what was found, without giving any of the words."""
        read = counted(self.messages_read, "message")
        if self.messages_read < self.messages:
            read = f"a sample of {self.messages_read:,} of the {self.messages:,} messages"
        sentence = (
            f"In {read}, the finders took {counted(self.table['word'].nunique(), 'visible word')} for names that no "
            "list gives. These are guesses, and are in no rate."
        )
        if self.without_model:
            sentence += (
                f" No model for the language of {counted(self.without_model, 'message')} is on this machine, so only "
                "their wording and common first names were used."
            )
        return sentence


def possibly_visible(
    results: AuditResults, progress: Progress = silent, most_characters: int = MOST_CHARACTERS
) -> PossiblyVisible:
    """Find the words that look like a name, are no known person's, and stay visible in a scored message.

    The finders read the originals, since placeholders would spoil the wording and substitutes look like names.
    """
    audit = results.audit
    if not audit.holds_messages:
        raise InputError(
            "Looking for names that no list gives needs real messages with their text. Use an audit from "
            "`piiaudit run --messages`, on the machine where it is saved."
        )
    messages = audit.templates.templates
    sample = _sample(messages, most_characters, audit.setup.selection.seed)
    candidates: dict[int, list[_Candidate]] = {}
    for first in range(0, len(sample), _PAGE):
        progress("Looking for names that no list gives", first / len(sample))
        page = sample[first : first + _PAGE]
        candidates.update(zip(page, _candidates([messages[number] for number in page]), strict=True))
    tables = [_table(masker, candidates) for masker in results.maskers]
    languages = Counter(messages[number].language for number in sample)
    without_model = sum(count for language, count in languages.items() if _pipeline_for(language) is None)
    return PossiblyVisible(pd.concat(tables, ignore_index=True), len(sample), len(messages), without_model)


def _sample(messages: Sequence[Template], most_characters: int, seed: int) -> list[int]:
    """Draw messages at random until they hold so many characters. The last one may go beyond."""
    order = np.random.default_rng(seed).permutation(len(messages))
    ends = np.cumsum([len(messages[number].parts[0]) for number in order])
    return sorted(order[: np.searchsorted(ends, most_characters) + 1].tolist())


def _pipeline_for(language: str) -> str | None:
    """Return the best spaCy pipeline for a language that needs no download, if there is one."""
    names = _PIPELINES.get(language, _ANY_LANGUAGE)
    return next((name for name in names if spacy_pipelines.folder_of(name).is_dir() or find_spec(name)), None)


def _candidates(messages: Sequence[Template]) -> Iterator[list[_Candidate]]:
    """Yield, for each message, the words that a finder marks outside the mentions of the known people."""
    scans = [Scan(message.parts[0], message.language, ()) for message in messages]
    by_pipeline = defaultdict(list)
    for scan in scans:
        mark_by_wording(scan)
        mark_by_census(scan)
        if pipeline := _pipeline_for(scan.language):
            by_pipeline[pipeline].append(scan)
    for pipeline, its_scans in by_pipeline.items():
        mark_by_models(its_scans, [f"spacy:{pipeline}"], silent)
    for message, scan in zip(messages, scans, strict=True):
        complete_names(scan)
        mark_repeats(scan)
        known = covered_characters(scan.text, (mention for person in message.mentions("") for mention in person))
        yield [
            _Candidate(word.start, word.end, "+".join(sorted(finders)))
            for word, finders in zip(scan.words, scan.marks, strict=True)
            if finders and not any(known[word.start : word.end])
        ]


def _table(masker: MaskerResults, candidates: dict[int, list[_Candidate]]) -> pd.DataFrame:
    """List the candidates of which the masker hid nothing, or only a part."""
    with masker.audit.lock:
        spans = masker.detections.spans
        spans = spans[(spans["score"] >= masker.settings.threshold) & np.isin(spans["sentence"], list(candidates))]
        scored = [number for number in candidates if masker.detections.scored[number]]
    ranges = defaultdict(list)
    for sentence, start, end in spans[["sentence", "start", "end"]].tolist():
        ranges[sentence].append((start, end))
    rows = []
    for number in scored:
        message = masker.audit.templates.templates[number]
        (text,) = message.parts
        hidden = covered_characters(text, ranges[number])
        for start, end, finders in candidates[number]:
            if not all(hidden[start:end]):
                rows.append((masker.record.spec, text[start:end], 0, message.label, start, end, finders))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table["count"] = table.groupby("word")["word"].transform("size")
    return table.sort_values(["count", "word", "message", "start"], ascending=[False, True, True, True])
