"""The searched sentences as one flag a character, so that trying a recipe takes a few array operations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.audit.array_ranges import covered_flags
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.coverage import SPAN
from piiaudit.audit.scoring.outcomes import HIDDEN, LEAKED, UNSCORED, Outcomes
from piiaudit.maskers.export_runtime.hiding import WORD, DenyList


@dataclass(frozen=True, eq=False)
class HiddenFlags:
    """Says which characters are hidden, among those of the names and the others that some recipe might hide."""

    name: np.ndarray
    other: np.ndarray

    def __or__(self, more: "HiddenFlags") -> "HiddenFlags":
        return HiddenFlags(self.name | more.name, self.other | more.other)


@dataclass(frozen=True, eq=False)
class TargetOutcomes:
    """What a recipe does to everybody who is named in the searched sentences. Each array has a value a target."""

    scored: np.ndarray
    missed: np.ndarray
    # The characters of the target's sentence that are hidden needlessly.
    over_masked: np.ndarray

    def of_cases(self, cases: Outcomes, positions: np.ndarray) -> Outcomes:
        """Return these cases with their outcomes. `positions` is from `CoverageMatrix.positions_of`."""
        missed = self.missed[positions]
        outcome = np.where(self.scored[positions], np.where(missed, LEAKED, HIDDEN), UNSCORED).astype(np.int8)
        return replace(cases, outcome=outcome, missed=missed, over_masked=self.over_masked[positions])


class _CharacterSubset:
    """Some of the characters of the texts, numbered among themselves so that their flags take little room."""

    def __init__(self, offsets: np.ndarray, owners: np.ndarray, owner_count: int) -> None:
        """`offsets` says where each member is, in rising order, and `owners` which target or text it belongs to."""
        self._offsets = offsets
        self._owners = owners
        self._owner_count = owner_count

    def covered_by(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return a flag for each member that says whether it lies in one of these ranges of offsets."""
        return covered_flags(self._offsets.searchsorted(starts), self._offsets.searchsorted(ends), len(self._offsets))

    def is_touched_by(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return a flag for each of these ranges that says whether it holds a member."""
        return np.asarray(self._offsets.searchsorted(ends) > self._offsets.searchsorted(starts))

    def count_per_owner(self, flags: np.ndarray) -> np.ndarray:
        return np.bincount(self._owners[flags], minlength=self._owner_count)


class CoverageMatrix:
    """Turns any set of spans into the outcomes of the searched targets. Offsets are in the texts laid end to end.

    In its spans, `on_name` says whether one covers a part of anybody's name, and not only of an audited one.
    """

    def __init__(
        self, audit: Audit, sentences: np.ndarray, masker_spans: Sequence[np.ndarray], deny_list: Sequence[str]
    ) -> None:
        """`sentences` are in rising order. `masker_spans` has all the detections of each masker, in the whole audit."""
        texts = list(map(audit.plan.text, sentences.tolist()))
        chunk = audit.layout.chunk(sentences)
        self._chunk = chunk
        self._words = _word_offsets_in_texts(texts, chunk.starts, len(chunk.roles))
        self._targets, self._text_of_target = audit.plan.targets.in_sentences(sentences)
        self.target_count = len(self._targets)
        name_owners = self._targets.searchsorted(chunk.name_targets)
        self._name_characters = _CharacterSubset(chunk.name_positions, name_owners, self.target_count)

        self.masker_spans = [self._marked(spans[np.isin(spans["sentence"], sentences)]) for spans in masker_spans]
        self.deny_list_spans = self._marked(_deny_list_spans(deny_list, sentences, texts))

        every_span = np.concatenate([*self.masker_spans, self.deny_list_spans])
        starts, ends = self._offsets(every_span, whole_words=True)
        might_be_hidden = np.flatnonzero(chunk.outside & covered_flags(starts, ends, len(chunk.roles)))
        text_owners = chunk.starts.searchsorted(might_be_hidden, "right") - 1
        self._other_characters = _CharacterSubset(might_be_hidden, text_owners, len(sentences))

    def positions_of(self, cases: Outcomes) -> np.ndarray:
        """Return where the target of each of these cases is in the arrays of `TargetOutcomes`."""
        return self._targets.searchsorted(cases.targets)

    def hidden(self, spans: np.ndarray, *, whole_words: bool) -> HiddenFlags:
        """Return the characters that these spans hide."""
        starts, ends = self._offsets(spans, whole_words=whole_words)
        return HiddenFlags(
            name=self._name_characters.covered_by(starts, ends), other=self._other_characters.covered_by(starts, ends)
        )

    def outcomes(self, hidden: HiddenFlags, scored: np.ndarray) -> TargetOutcomes:
        """Judge every target when these characters are hidden. `scored` has a flag for each sentence of the audit."""
        is_scored = scored[self._chunk.sentences][self._text_of_target]
        is_visible = self._name_characters.count_per_owner(~hidden.name) > 0
        over_masked = self._other_characters.count_per_owner(hidden.other)[self._text_of_target]
        return TargetOutcomes(is_scored, is_visible & is_scored, over_masked)

    def _marked(self, spans: np.ndarray) -> np.ndarray:
        marked = spans.copy()
        marked["on_name"] = self._name_characters.is_touched_by(*self._chunk.span_positions(spans))
        return marked

    def _offsets(self, spans: np.ndarray, *, whole_words: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return the starts and the ends of the spans that are not empty, widened to whole words if asked."""
        starts, ends = self._chunk.span_positions(spans[spans["start"] < spans["end"]])
        if not whole_words:
            return starts, ends
        word_starts, word_ends = self._words.T
        first_word = np.searchsorted(word_ends, starts, "right")
        last_word = np.searchsorted(word_starts, ends) - 1
        widened_starts = np.minimum(starts, word_starts[first_word])
        widened_ends = np.where(last_word >= 0, np.maximum(ends, word_ends[last_word]), ends)
        return widened_starts, widened_ends


def _deny_list_spans(entries: Sequence[str], sentences: np.ndarray, texts: list[str]) -> np.ndarray:
    if not entries:
        return np.empty(0, SPAN)
    deny_list = DenyList(entries)
    rows = [
        (sentence, start, end, 0, 1.0, False)  # the label and the score are never read
        for sentence, text in zip(sentences.tolist(), texts, strict=True)
        for start, end in deny_list.find(text)
    ]
    return np.array(rows, SPAN)


def _word_offsets_in_texts(texts: list[str], text_starts: np.ndarray, total_length: int) -> np.ndarray:
    """Return the start and end of each word, and a last row beyond the texts, which every look-up can land on."""
    # Line feeds keep a word from running on into the next text, and are then taken out of the offsets again.
    words = _word_offsets("\n".join(texts))
    starts_with_line_feeds = text_starts + np.arange(len(texts))
    line_feeds_before = np.searchsorted(starts_with_line_feeds, words[:, 0], "right") - 1
    beyond = total_length + 1
    return np.vstack([words - line_feeds_before[:, None], [[beyond, beyond]]])


def _word_offsets(text: str) -> np.ndarray:
    """Return a row with the start and the end of each word.

    No word holds a space, and the same few tokens between spaces come again and again. So the slow pattern runs only
    once on each distinct token.
    """
    token_ids, distinct_tokens = pd.factorize(np.array(text.split(" "), object))
    words_by_distinct = [[word.span() for word in WORD.finditer(token)] for token in distinct_tokens]
    # The words of all distinct tokens in one table, with offsets from the start of their token.
    word_table = np.array([span for spans in words_by_distinct for span in spans], int).reshape(-1, 2)
    distinct_word_counts = np.array([len(spans) for spans in words_by_distinct])
    first_table_rows = _sums_before(distinct_word_counts)[token_ids]

    word_counts = distinct_word_counts[token_ids]
    lengths_with_space = np.array([len(token) + 1 for token in distinct_tokens])[token_ids]
    token_of_word = np.repeat(np.arange(len(token_ids)), word_counts)
    position_in_token = np.arange(word_counts.sum()) - _sums_before(word_counts)[token_of_word]
    offsets_in_token = word_table[first_table_rows[token_of_word] + position_in_token]
    return np.asarray(offsets_in_token + _sums_before(lengths_with_space)[token_of_word, None])


def _sums_before(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.cumsum(values) - values)
