"""Finds which columns of a token file hold the words, the sentences' numbers and the right tags."""

import re
from collections.abc import Callable, Collection
from itertools import accumulate, pairwise

from piiaudit.errors import InputError, Question
from piiaudit.inputs.annotated import tags
from piiaudit.inputs.annotated.record import LabelledRange
from piiaudit.inputs.annotated.token_lines import SAMPLE, WORD_HEADINGS, TokenRow, TokenSentence
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.questions import question

# CoNLL-2003 tags phrases in the same way as entities.
_PHRASES = {"NP", "NC"}
# Stands for a cell that is no number. No token's number follows it by one.
_NOT_A_NUMBER = -2


def find_word_column(
    rows: list[TokenRow], candidates: list[int], header: list[str], file: str, chosen: str | None
) -> int:
    """Find the column of words: the user's, or else the first that does not number tokens or name their sentence."""
    if chosen is not None:
        for column in candidates:
            if chosen in (str(column + 1), *header[column : column + 1]):
                return column
        numbers = ", ".join(str(column + 1) for column in candidates)
        raise InputError(f"{file} has no words in a column {quoted(chosen)}. Choose one of {numbers}.")
    for column in candidates:
        if header and header[column].casefold() in WORD_HEADINGS:
            return column
    samples = {column: [row.cells[column] for row in rows[:SAMPLE]] for column in candidates}
    worded = [column for column, cells in samples.items() if sum(map(_is_number, cells)) <= 0.75 * len(cells)]
    if not worded:
        raise InputError(f"{file} has numbers and tags, but no column of words. Add the tokens.")
    return next((column for column in worded if len(_changes(samples[column])) >= len(samples[column]) // 2), worded[0])


def _is_number(cell: str) -> bool:
    return not cell or any(map(str.isdigit, cell))


def _changes(cells: list[str]) -> set[int]:
    """Return the indexes at which a column takes a new value. An empty cell repeats the one above."""
    return {index for index, (above, cell) in enumerate(pairwise(cells), 1) if cell and cell != above}


def split_by_number(sentences: list[TokenSentence], leading: list[int], header: list[str]) -> list[TokenSentence]:
    """Part the sentences anew where they or their tokens are numbered, which says more than the empty lines.

    `leading` are the columns before the words.
    """
    rows = [row for sentence in sentences for row in sentence.rows]
    sentence_of_row = [sentence for sentence in sentences for _ in sentence.rows]
    headed = [column for column, heading in enumerate(header) if re.match(r"sent(ence)?(\b|_|id)", heading.casefold())]
    if headed:
        starts = _changes(_cells(rows, headed[0]))
    else:
        starts = set(accumulate(len(sentence.rows) for sentence in sentences))
        for column in leading:
            starts = _corrected_starts(starts, _cells(rows, column), has_empty_lines=len(sentences) > 1)
    for index, (above, sentence) in enumerate(pairwise(sentence_of_row), 1):
        if sentence.document != above.document:
            starts.add(index)
    edges = sorted({0, *starts, len(rows)})
    return [sentence_of_row[start]._replace(rows=rows[start:end]) for start, end in pairwise(edges)]


def _cells(rows: list[TokenRow], column: int) -> list[str]:
    return [row.cells[column] if column < len(row.cells) else "" for row in rows]


def _corrected_starts(starts: set[int], cells: list[str], *, has_empty_lines: bool) -> set[int]:
    """Correct the rows at which sentences start, if this column numbers the tokens or names the sentences."""
    numbers = [int(cell) if cell.isdecimal() and len(cell) < 10 else _NOT_A_NUMBER for cell in cells]
    steps = dict(enumerate((number - above for above, number in pairwise(numbers)), 1))
    counting_on = {index for index, step in steps.items() if step == 1}
    numbers_tokens = len(counting_on) > len(cells) / 2 and min(steps.values()) <= 0
    if numbers_tokens:
        restarts = {index for index, step in steps.items() if step <= 0 and numbers[index] in (0, 1)}
        return (starts | restarts) - counting_on
    if not has_empty_lines and len(_changes(cells)) < len(cells) / 2:
        return starts | _changes(cells)
    return starts


def chosen_tag_column(chosen: str, columns: Collection[int], file: str) -> int:
    """Return the index of the column of tags whose number the user gave."""
    numbers = [str(column + 1) for column in columns]
    if chosen not in numbers:
        raise InputError(f"{file} has no tags in column {chosen}. Choose one of {', '.join(numbers)}.")
    return int(chosen) - 1


def find_tag_column(
    sentences: list[TokenSentence], columns: Collection[int], word_column: int, file: str, wanted: Callable[[str], bool]
) -> tuple[int, list[str]]:
    """Choose among the columns of tags, with a note on each other one that differs.

    Raises a `Question` if several mark the `wanted` labels in different ways.
    """
    if len(columns) == 1:
        return next(iter(columns)), []
    spans = _entities_by_column(sentences, columns)
    useful = [column for column in spans if any(wanted(label) for _, _, label in spans[column])] or list(spans)
    nested = [column for column in useful if any(_is_nested(spans[column], spans[other]) for other in useful)]
    # Of the columns that agree on the wanted labels, the first is taken.
    column_by_spans = {
        tuple(span for span in spans[column] if wanted(span[2])): column
        for column in reversed(useful)
        if column not in nested
    }
    if len(column_by_spans) > 1:
        raise _which_tag_column(column_by_spans, _joined_cells(sentences, word_column), file)
    best = next(iter(column_by_spans.values()), max(columns))
    return best, _unread_column_notes(spans, best, nested)


def _joined_cells(sentences: list[TokenSentence], column: int) -> list[str]:
    """List a column's cells, with an empty one after each sentence so that no entity runs into the next."""
    return [cell for sentence in sentences for cell in (*_cells(sentence.rows, column), "")]


def _entities_by_column(sentences: list[TokenSentence], columns: Collection[int]) -> dict[int, list[LabelledRange]]:
    """Read the entities of each column, leaving out the columns that mark nothing or that mark phrases."""
    entities = {}
    for column in columns:
        spans = tags.entities(_joined_cells(sentences, column))
        if spans and _PHRASES.isdisjoint(label for _, _, label in spans):
            entities[column] = spans
    return entities


def _which_tag_column(column_by_spans: dict[tuple[LabelledRange, ...], int], words: list[str], file: str) -> Question:
    """Make the question, showing for each column a span that the others lack."""
    answers = {}
    for spans, column in reversed(column_by_spans.items()):
        distinctive = set(spans).difference(*(other for other in column_by_spans if other != spans))
        start, end, label = min(distinctive or spans)
        example = quoted(" ".join(words[start:end]), 30)
        answers[str(column + 1)] = f"Column {column + 1}: {counted(len(spans), 'span')}, such as {example} ({label})"
    return question(file, "Several columns hold tags, and they differ. Which is right?", "tag_column", answers)


def _unread_column_notes(spans: dict[int, list[LabelledRange]], best: int, nested: list[int]) -> list[str]:
    notes = []
    for column in spans:
        if spans[column] != spans.get(best):
            inside = " inside those of another" if column in nested else ""
            notes.append(f"Column {column + 1}, with {counted(len(spans[column]), 'span')}{inside}, was not read.")
    return notes


def _is_nested(inner: list[LabelledRange], outer: list[LabelledRange]) -> bool:
    """Say whether `inner` marks names within the names of `outer`. A second opinion would mostly repeat the first."""
    repeated = {span[:2] for span in inner} & {span[:2] for span in outer}
    return _covered_tokens(inner) < _covered_tokens(outer) and len(repeated) < len(inner) / 2


def _covered_tokens(spans: list[LabelledRange]) -> set[int]:
    return {index for start, end, _ in spans for index in range(start, end)}
