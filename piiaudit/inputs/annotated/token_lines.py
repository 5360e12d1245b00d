"""Reads the lines of a token file: how they are split, which columns hold tags, and where sentences end."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs.annotated import tags
from piiaudit.inputs.files import quoted

# The layout is told from this many lines.
SAMPLE = 5_000
_DOCUMENT = re.compile(r'"?-DOCSTART-|#\s*newdoc\b', re.IGNORECASE)
_TEXT = re.compile(r"#\s*text\s*=\s*(.+)")
WORD_HEADINGS = ("word", "words", "token", "tokens", "form")


class TokenRow(NamedTuple):
    """One line of a token file, with its number."""

    line: int
    cells: list[str]


class TokenSentence(NamedTuple):
    """The rows of one sentence, and the number of its document."""

    rows: list[TokenRow]
    document: int
    # The sentence as written, where a comment gives it.
    text: str | None


class TokenLayout(NamedTuple):
    """How a token file's lines are parted into cells, and which of those hold tags."""

    separator: str
    # The usual number of cells.
    width: int
    # Each with whether its labels come without B- and I-.
    tag_columns: dict[int, bool]

    def cells(self, line: str) -> list[str]:
        # A line that was added by hand may have spaces for tabs.
        separator = " " if self.separator == "\t" and "\t" not in line else self.separator
        return _fitted(_split(line, separator), self.width)


def find_layout(text: str) -> TokenLayout | None:
    """Find the separator under which some column holds tags. Returns None if the text is no token file."""
    head = [match[0] for match in islice(re.finditer(r"[^\n]+", text), SAMPLE)]
    lines = [line for line in head if not line.startswith("#") and not _DOCUMENT.match(line)]
    for separator in "\t,; ":
        rows = [_split(line, separator) for line in lines]
        rows = [cells for cells in rows if any(cells)]
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        # Commas are tokens too.
        if not widths or (separator in ",;" and widths.total() <= len(rows) / 2):
            continue
        width = widths.most_common(1)[0][0]
        if tag_columns := _tag_columns([_fitted(cells, width) for cells in rows], width):
            return TokenLayout(separator, width, tag_columns)
    return None


def _split(line: str, separator: str) -> list[str]:
    """Split a line into cells. The csv module would take a token that is a quotation mark for the start of a value."""
    if separator == " ":
        return line.split()
    # Between tabs, quotation marks are a spreadsheet's only if they are doubled, or stand round the tag too.
    if '"' not in line or (separator == "\t" and '"""' not in line and not line.endswith('"')):
        return [cell.strip() for cell in line.split(separator)]
    cell = rf'{separator}(?: *"((?:[^"\t]|"")*+)"(?={separator}|$)|([^{separator}]*))'
    return [(bare or inner.replace('""', '"')).strip() for inner, bare in re.findall(cell, f"{separator}{line}")]


def _fitted(cells: list[str], width: int) -> list[str]:
    """Rejoin a token that holds a space, which makes its line longer than the others."""
    extra = len(cells) - width
    if extra > 0 and cells[-1] and tags.TAG.fullmatch(cells[-1]):
        word = 1 if width > 2 and cells[0].isdigit() else 0
        return [*cells[:word], " ".join(cells[word : word + extra + 1]), *cells[word + extra + 1 :]]
    return cells


def _tag_columns(rows: Sequence[list[str]], width: int) -> dict[int, bool]:
    """Find the columns of tags, each with whether its labels come without B- and I-."""
    columns = {}
    for column in range(min(width, limits.COLUMNS)):
        cells = [row[column] for row in rows if len(row) > column]
        outside = sum(cell in ("O", "o") for cell in cells)
        prefixed = sum(bool(tags.TAG.fullmatch(cell)) for cell in cells) - outside
        blank = sum(cell in tags.OUTSIDE for cell in cells)
        # Without an O, it may be a column of remarks that is mostly empty.
        if prefixed and prefixed + blank >= len(rows) * (0.5 if outside or width <= 3 else 0.95):
            columns[column] = False
        elif outside >= len(rows) / 3:
            columns[column] = True
    # A table of texts may have a column of codes such as B-12.
    prose = sum(any(cell.count(" ") > 2 for cell in row) for row in rows)
    return columns if len(columns) < width and prose <= len(rows) / 2 else {}


def read_sentences(text: str, file: str, layout: TokenLayout) -> tuple[list[TokenSentence], list[TokenRow], bool]:
    """Return the sentences, the title and header above them, and whether documents are marked."""
    sentences: list[TokenSentence] = []
    above: list[TokenRow] = []
    document = 0
    sentence_text = None
    in_sentence = False
    for number, line in enumerate(text.split("\n"), start=1):
        row = TokenRow(number, layout.cells(line))
        text_comment = _TEXT.match(line)
        if not any(row.cells):
            in_sentence = False
        elif _DOCUMENT.match(line):
            document += 1
            in_sentence = False
        elif not text_comment and _is_token(row.cells, layout.tag_columns, is_first=not sentences):
            if not in_sentence:
                sentences.append(TokenSentence([], document, sentence_text))
            sentences[-1].rows.append(row)
            sentence_text = None
            in_sentence = True
        elif line.startswith("#") and not in_sentence:
            if text_comment:
                sentence_text = text_comment[1].strip()
        elif not sentences and len(above) < 10:
            above.append(row)
        elif not above or row.cells != above[-1].cells:  # a repeated header is passed over
            raise bad_line(file, row)
    if not sentences:
        raise bad_line(file, above[0] if above else TokenRow(1, []))
    return sentences, above, document > 0


def _is_token(cells: list[str], columns: dict[int, bool], is_first: bool) -> bool:
    """Say whether a line holds a token with its tags, and is no comment or header."""
    if len(cells) <= max(columns) or (cells[0].startswith("#") and not any(cells[column] for column in columns)):
        return False
    tag_cells = [(cells[column], bare) for column, bare in columns.items()]
    is_headed = any(cell.casefold() in WORD_HEADINGS for cell in cells)
    if is_first and is_headed and not any(tags.TAG.fullmatch(cell) for cell, _ in tag_cells):
        return False
    return all(
        cell in tags.OUTSIDE or tags.TAG.fullmatch(cell) or (bare and cells[0][:1] != "#") for cell, bare in tag_cells
    )


def bad_line(file: str, row: TokenRow) -> InputError:
    """Make the error for a line that is not a token with a tag."""
    return InputError(
        f"{file}, line {row.line}: expected a token and then a tag such as O, B-PER or I-PER, but found "
        f"{quoted(' '.join(row.cells))}. Mend or delete the line."
    )
