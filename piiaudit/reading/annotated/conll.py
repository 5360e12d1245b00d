"""Token files: a token a line, with its tag in another column."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.reading.annotated import tags
from piiaudit.reading.annotated.record import Annotated, Annotations, Span
from piiaudit.reading.files import counted, quoted, some
from piiaudit.reading.texts import TextChoices, offer, question

# Sentences of one document are joined until a passage has this many tokens.
PASSAGE_TOKENS = 40

Split = Callable[[str], list[str]]

# The layout is told from this many lines.
_SAMPLE = 5_000
_DOCUMENT = re.compile(r'"?-DOCSTART-|#\s*newdoc\b', re.IGNORECASE)
_TEXT = re.compile(r"#\s*text\s*=\s*(.+)")
_NO_TAG = ("O", "o", "0", "_", "-", "")
# CoNLL-2003 tags phrases in the same way as entities.
_PHRASES = {"NP", "NC"}
_WORD_HEADINGS = ("word", "words", "token", "tokens", "form")


class _Row(NamedTuple):
    line: int
    cells: list[str]


class _Sentence(NamedTuple):
    rows: list[_Row]
    document: int
    # As a comment gives it.
    text: str | None


def read_tokens(text: str, file: str, choices: TextChoices, wanted: Callable[[str], bool]) -> Annotations | None:
    """None if no column holds tags. `wanted` says which labels the study is after."""
    lines = [line for line in islice(re.finditer(r"[^\n]+", text), _SAMPLE) if not line[0].startswith("#")]
    for separator in "\t,; ":
        split = str.split if separator == " " else _split_at(separator)
        sample = [cells for line in lines if any(cells := split(line[0])) and not _DOCUMENT.match(line[0])]
        widths = Counter(len(cells) for cells in sample if len(cells) > 1)
        # Commas are tokens too.
        if widths.total() <= (len(sample) / 2 if separator in ",;" else 0):
            continue
        width = widths.most_common(1)[0][0]
        if columns := _tag_columns([_fitted(cells, width) for cells in sample], width):
            break
    else:
        return None
    return _read(text, file, lambda line: _fitted(split(line), width), columns, choices, wanted)


def _split_at(separator: str) -> Split:
    """Not the csv module, to which a token that is a quotation mark opens a value."""
    cell = re.compile(rf'{separator}(?: *"((?:[^"\t]|"")*+)"(?={separator}|$)|([^{separator}]*))')

    def split(line: str) -> list[str]:
        # Between tabs, quotation marks are a spreadsheet's only if they are doubled, or stand round the tag too.
        if '"' not in line or (separator == "\t" and '"""' not in line and not line.endswith('"')):
            return [each.strip() for each in line.split(separator)]
        return [(bare or inner.replace('""', '"')).strip() for inner, bare in cell.findall(f"{separator}{line}")]

    return split


def _fitted(cells: list[str], width: int) -> list[str]:
    """A token that holds a space makes its line longer than the others."""
    extra = len(cells) - width
    if extra > 0 and cells[-1] and tags.TAG.fullmatch(cells[-1]):
        word = int(width > 2 and cells[0].isdigit())
        return [*cells[:word], " ".join(cells[word : word + extra + 1]), *cells[word + extra + 1 :]]
    return cells


def _tag_columns(rows: Sequence[list[str]], width: int) -> dict[int, bool]:
    """The columns of tags, each with whether its labels come without B- and I-."""
    columns = {}
    for column in range(min(width, limits.COLUMNS)):
        cells = [row[column] for row in rows if len(row) > column]
        outside = sum(cell in ("O", "o") for cell in cells)
        prefixed = sum(bool(tags.TAG.fullmatch(cell)) for cell in cells) - outside
        blank = sum(cell in _NO_TAG for cell in cells)
        if prefixed and prefixed + blank >= len(rows) / 2 and (outside or blank or width <= 3):
            columns[column] = False
        elif outside >= len(rows) / 3:
            columns[column] = True
    # A table of texts may have a column of codes such as B-12.
    prose = sum(any(cell.count(" ") > 2 for cell in row) for row in rows)
    return columns if len(columns) < width and prose <= len(rows) / 2 else {}


def _read(
    text: str, file: str, split: Split, columns: dict[int, bool], choices: TextChoices, wanted: Callable[[str], bool]
) -> Annotations:
    sentences, above, has_documents = _sentences(text, file, split, columns)
    rows = [row for sentence in sentences for row in sentence.rows]
    header = above[-1].cells if above and len(above[-1].cells) == len(rows[0].cells) else []
    others = [column for column in range(min(len(row.cells) for row in rows)) if column not in columns]
    if not others:
        raise _bad_line(file, min(rows, key=lambda row: len(row.cells)))
    word = _word_column(rows, others, header, file, choices.text_column)
    sentences = _by_number(sentences, [column for column in others if column < word], header)
    column, notes = _tag_column(sentences, columns, word, file, choices.tag_column, wanted)
    if titles := above[: -1 if header else None]:
        shown = some([f"line {row.line} {quoted(' '.join(row.cells), 30)}" for row in titles], 3)
        notes.insert(0, f"Left out {counted(len(titles), 'line')} above the first token: {shown}.")

    def titled(places: Iterable[int]) -> dict[str, str]:
        values = {at: list(dict.fromkeys(row.cells[at] for row in rows[:200]))[:3] for at in places}
        return {str(at + 1): f"Column {at + 1}: {quoted(' '.join(cells), 30)}" for at, cells in values.items()}

    return Annotations(
        list(_passages(sentences, word, column, has_documents)),
        f"tokens in column {word + 1} with tags in column {column + 1}",
        tuple(notes),
        (
            *offer("text_column", "Tokens", titled(others), str(word + 1)),
            *offer("tag_column", "Tags", titled(columns), str(column + 1)),
        ),
    )


def _sentences(
    text: str, file: str, split: Split, columns: dict[int, bool]
) -> tuple[list[_Sentence], list[_Row], bool]:
    """The sentences, the title and header above them, and whether documents are marked."""
    sentences: list[_Sentence] = []
    above: list[_Row] = []
    document, written, is_open = 0, None, False
    for number, line in enumerate(text.split("\n"), start=1):
        row = _Row(number, split(line))
        if not any(row.cells) or _DOCUMENT.match(line):
            document, is_open = document + any(row.cells), False
        elif _is_token(row.cells, columns, is_first=not sentences) and not _TEXT.match(line):
            if not is_open:
                sentences.append(_Sentence([], document, written))
            sentences[-1].rows.append(row)
            written, is_open = None, True
        elif line.startswith("#") and not is_open:
            written = match[1].strip() if (match := _TEXT.match(line)) else written
        elif not sentences and len(above) < 10:
            above.append(row)
        elif not above or row.cells != above[-1].cells:
            raise _bad_line(file, row)
    if not sentences:
        raise _bad_line(file, above[0] if above else _Row(1, []))
    return sentences, above, document > 0


def _is_token(cells: list[str], columns: dict[int, bool], is_first: bool) -> bool:
    if len(cells) <= max(columns) or (cells[0].startswith("#") and not any(cells[column] for column in columns)):
        return False
    given = [(cells[column], bare) for column, bare in columns.items()]
    if is_first and all(cell.casefold() in ("", "tag", "tags", "ner", "label", "labels") for cell, _ in given):
        return False
    return all(cell in _NO_TAG or tags.TAG.fullmatch(cell) or (bare and cells[0][:1] != "#") for cell, bare in given)


def _bad_line(file: str, row: _Row) -> InputError:
    return InputError(
        f"{file}, line {row.line}: expected a token and then a tag such as O, B-PER or I-PER, but found "
        f"{quoted(' '.join(row.cells))}. Mend or delete the line."
    )


def _word_column(rows: list[_Row], others: list[int], header: list[str], file: str, chosen: str | None) -> int:
    """The first column that does not number the tokens or name their sentence."""
    if chosen is not None:
        for column in others:
            if chosen in (str(column + 1), *header[column : column + 1]):
                return column
        numbers = ", ".join(str(column + 1) for column in others)
        raise InputError(f"{file} has no words in a column {quoted(chosen)}. Choose one of {numbers}.")
    for column in others:
        if header and header[column].casefold() in _WORD_HEADINGS:
            return column
    columns = {column: [row.cells[column] for row in rows[:_SAMPLE]] for column in others}
    worded = [column for column, cells in columns.items() if sum(map(_is_number, cells)) <= 0.75 * len(cells)]
    if not worded:
        raise InputError(f"{file} has numbers and tags, but no column of words. Add the tokens.")
    return next((column for column in worded if len(_changes(columns[column])) >= len(columns[column]) // 2), worded[0])


def _is_number(cell: str) -> bool:
    return not cell or any(map(str.isdigit, cell))


def _changes(cells: list[str]) -> set[int]:
    """An empty cell repeats the one above."""
    return {at for at, (one, other) in enumerate(pairwise(cells), 1) if one != other != ""}


def _by_number(sentences: list[_Sentence], leading: list[int], header: list[str]) -> list[_Sentence]:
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


def _tag_column(
    sentences: list[_Sentence],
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


def _passages(sentences: list[_Sentence], word: int, column: int, has_documents: bool) -> Iterator[Annotated]:
    """Where no document is marked, nothing says that two sentences belong together, so each stands alone."""
    document, size, text, last = 0, 0, "", ""
    spans: list[Span] = []
    for sentence, following in zip(sentences, [*sentences[1:], None], strict=True):
        tokens = [row.cells[word] for row in sentence.rows]
        part, found = tags.written(tokens, [row.cells[column] for row in sentence.rows], sentence.text)
        text += tags.gap(last, tokens[0])
        spans += [(len(text) + start, len(text) + end, label) for start, end, label in found]
        text, size, last = text + part, size + len(tokens), tokens[-1]
        ends = not has_documents or following is None or following.document != sentence.document
        if ends or size >= PASSAGE_TOKENS:
            yield Annotated(text, spans, document)
            document, size, text, last, spans = document + ends, 0, "", "", []
