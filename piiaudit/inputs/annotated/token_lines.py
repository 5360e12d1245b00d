"""The lines of a token file: how they are split, which columns hold tags, and where sentences end."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs.annotated import tags
from piiaudit.inputs.files import quoted

Split = Callable[[str], list[str]]

# The layout is told from this many lines.
SAMPLE = 5_000
_DOCUMENT = re.compile(r'"?-DOCSTART-|#\s*newdoc\b', re.IGNORECASE)
_TEXT = re.compile(r"#\s*text\s*=\s*(.+)")
_NO_TAG = ("O", "o", "0", "_", "-", "")
WORD_HEADINGS = ("word", "words", "token", "tokens", "form")


class TokenRow(NamedTuple):
    line: int
    cells: list[str]


class TokenSentence(NamedTuple):
    rows: list[TokenRow]
    document: int
    # As a comment gives it.
    text: str | None


def find_layout(text: str) -> tuple[Split, dict[int, bool]] | None:
    """How to split a line, and the columns of tags; None if there is none."""
    lines = [line for line in islice(re.finditer(r"[^\n]+", text), SAMPLE) if not line[0].startswith("#")]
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

    def cells_of(line: str) -> list[str]:
        # A line that was added by hand may have spaces for tabs.
        return _fitted(line.split() if separator == "\t" and "\t" not in line else split(line), width)

    return cells_of, columns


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
        # Without an O, it may be a column of remarks that is mostly empty.
        if prefixed and prefixed + blank >= len(rows) * (0.5 if outside or width <= 3 else 0.95):
            columns[column] = False
        elif outside >= len(rows) / 3:
            columns[column] = True
    # A table of texts may have a column of codes such as B-12.
    prose = sum(any(cell.count(" ") > 2 for cell in row) for row in rows)
    return columns if len(columns) < width and prose <= len(rows) / 2 else {}


def read_sentences(
    text: str, file: str, split: Split, columns: dict[int, bool]
) -> tuple[list[TokenSentence], list[TokenRow], bool]:
    """The sentences, the title and header above them, and whether documents are marked."""
    sentences: list[TokenSentence] = []
    above: list[TokenRow] = []
    document, written, is_open = 0, None, False
    for number, line in enumerate(text.split("\n"), start=1):
        row = TokenRow(number, split(line))
        if not any(row.cells) or _DOCUMENT.match(line):
            document, is_open = document + any(row.cells), False
        elif _is_token(row.cells, columns, is_first=not sentences) and not _TEXT.match(line):
            if not is_open:
                sentences.append(TokenSentence([], document, written))
            sentences[-1].rows.append(row)
            written, is_open = None, True
        elif line.startswith("#") and not is_open:
            written = match[1].strip() if (match := _TEXT.match(line)) else written
        elif not sentences and len(above) < 10:
            above.append(row)
        elif not above or row.cells != above[-1].cells:
            raise bad_line(file, row)
    if not sentences:
        raise bad_line(file, above[0] if above else TokenRow(1, []))
    return sentences, above, document > 0


def _is_token(cells: list[str], columns: dict[int, bool], is_first: bool) -> bool:
    if len(cells) <= max(columns) or (cells[0].startswith("#") and not any(cells[column] for column in columns)):
        return False
    given = [(cells[column], bare) for column, bare in columns.items()]
    is_headed = any(cell.casefold() in WORD_HEADINGS for cell in cells)
    if is_first and is_headed and not any(tags.TAG.fullmatch(cell) for cell, _ in given):
        return False
    return all(cell in _NO_TAG or tags.TAG.fullmatch(cell) or (bare and cells[0][:1] != "#") for cell, bare in given)


def bad_line(file: str, row: TokenRow) -> InputError:
    return InputError(
        f"{file}, line {row.line}: expected a token and then a tag such as O, B-PER or I-PER, but found "
        f"{quoted(' '.join(row.cells))}. Mend or delete the line."
    )
