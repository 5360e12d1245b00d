"""Which columns of a token file hold the words, the sentences' numbers and the right tags."""

import re
from collections.abc import Callable
from itertools import accumulate, pairwise

from piiaudit.errors import InputError
from piiaudit.inputs.annotated import tags
from piiaudit.inputs.annotated.record import Span
from piiaudit.inputs.annotated.token_lines import SAMPLE, WORD_HEADINGS, TokenRow, TokenSentence
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.texts import question

# CoNLL-2003 tags phrases in the same way as entities.
_PHRASES = {"NP", "NC"}


def word_column(rows: list[TokenRow], others: list[int], header: list[str], file: str, chosen: str | None) -> int:
    """The first column that does not number the tokens or name their sentence."""
    if chosen is not None:
        for column in others:
            if chosen in (str(column + 1), *header[column : column + 1]):
                return column
        numbers = ", ".join(str(column + 1) for column in others)
        raise InputError(f"{file} has no words in a column {quoted(chosen)}. Choose one of {numbers}.")
    for column in others:
        if header and header[column].casefold() in WORD_HEADINGS:
            return column
    columns = {column: [row.cells[column] for row in rows[:SAMPLE]] for column in others}
    worded = [column for column, cells in columns.items() if sum(map(_is_number, cells)) <= 0.75 * len(cells)]
    if not worded:
        raise InputError(f"{file} has numbers and tags, but no column of words. Add the tokens.")
    return next((column for column in worded if len(_changes(columns[column])) >= len(columns[column]) // 2), worded[0])


def _is_number(cell: str) -> bool:
    return not cell or any(map(str.isdigit, cell))


def _changes(cells: list[str]) -> set[int]:
    """An empty cell repeats the one above."""
    return {at for at, (one, other) in enumerate(pairwise(cells), 1) if one != other != ""}


def by_number(sentences: list[TokenSentence], leading: list[int], header: list[str]) -> list[TokenSentence]:
    """Where sentences or their tokens are numbered, that says more than the empty lines."""
    owners = [sentence for sentence in sentences for _ in sentence.rows]
    rows = [row for sentence in sentences for row in sentence.rows]
    starts = set(accumulate(len(sentence.rows) for sentence in sentences))
    named = [column for column, heading in enumerate(header) if re.match(r"sent(ence)?(\b|_|id)", heading.casefold())]
    for column in named[:1] or leading:
        cells = ["".join(row.cells[column : column + 1]) for row in rows]
        numbers = [int(cell) if cell.isdecimal() and len(cell) < 10 else -2 for cell in cells]
        steps = dict(enumerate((other - one for one, other in pairwise(numbers)), 1))
        following = {at for at, step in steps.items() if step == 1}
        if named:
            starts = _changes(cells)
        elif len(following) > len(rows) / 2 and min(steps.values()) <= 0:
            starts = (starts | {at for at, step in steps.items() if step <= 0 <= numbers[at] <= 1}) - following
        elif len(sentences) == 1 and len(_changes(cells)) < len(rows) / 2:
            starts |= _changes(cells)
    starts |= {at for at, (one, other) in enumerate(pairwise(owners), 1) if one.document != other.document}
    return [owners[start]._replace(rows=rows[start:end]) for start, end in pairwise(sorted({0, *starts, len(rows)}))]


def tag_column(
    sentences: list[TokenSentence],
    columns: dict[int, bool],
    word: int,
    file: str,
    chosen: str | None,
    wanted: Callable[[str], bool],
) -> tuple[int, list[str]]:
    if chosen is not None and chosen not in (str(column + 1) for column in columns):
        numbers = ", ".join(str(column + 1) for column in columns)
        raise InputError(f"{file} has no tags in column {chosen}. Choose one of {numbers}.")
    if chosen is not None or len(columns) == 1:
        return (int(chosen) - 1 if chosen else next(iter(columns))), []
    rows = [row for sentence in sentences for row in (*sentence.rows, None)]
    spans = {column: tags.entities([row.cells[column] if row else "O" for row in rows]) for column in columns}
    named = [column for column in columns if spans[column] and not _PHRASES & {span[2] for span in spans[column]}]
    useful = [column for column in named if any(wanted(label) for _, _, label in spans[column])] or named
    outer = [column for column in useful if not any(_is_nested(spans[column], spans[other]) for other in useful)]
    distinct = {tuple(span for span in spans[column] if wanted(span[2])): column for column in reversed(outer)}
    if len(distinct) > 1:
        answers = {}
        for own, column in reversed(distinct.items()):
            start, end, label = min(set(own).difference(*(each for each in distinct if each != own)) or own)
            words = " ".join(row.cells[word] for row in rows[start:end] if row)
            answers[str(column + 1)] = (
                f"Column {column + 1}: {counted(len(own), 'span')}, such as {quoted(words, 30)} ({label})"
            )
        raise question(file, "Several columns hold tags, and they differ. Which is right?", "tag_column", answers)
    best = next(iter(distinct.values()), max(columns))
    return best, [
        f"Column {column + 1}, with {counted(len(spans[column]), 'span')}"
        f"{' inside those of another' * (column in useful and column not in outer)}, was not read."
        for column in named
        if column != best and spans[column] != spans[best]
    ]


def _is_nested(inner: list[Span], outer: list[Span]) -> bool:
    """Whether `inner` marks names within names. A second opinion would mostly repeat the first."""
    covered, own = ({place for start, end, _ in spans for place in range(start, end)} for spans in (outer, inner))
    repeated = {span[:2] for span in inner} & {span[:2] for span in outer}
    return own < covered and len(repeated) < len(inner) / 2
