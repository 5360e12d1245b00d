"""Turns a text table, a workbook or JSON into rows of text cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs import files, workbooks
from piiaudit.inputs.nested import shapes
from piiaudit.inputs.nested.parsing import as_cell, parse_file
from piiaudit.inputs.nested.paths import dotted_columns

# A row's number and cells. A sheet holds the cells in a tuple, which the garbage collector passes over. It
# would go through a million lists again and again, for a quarter of the time that reading takes.
Row = tuple[int, Sequence[str]]
# Says whether a cell is a column heading that the caller knows.
IsHeading = Callable[[str], bool]

HEADER_DEPTH = 40
_SEPARATORS = "\t;,|"
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Sheet:
    """The rows of one sheet or text table that hold anything, each with the number under which the user finds it."""

    file: str
    rows: list[Row]
    # A workbook's name for the sheet.
    name: str | None = None
    separator: str | None = None
    # Whether a space follows the separator, as in prose.
    spaced: bool = False
    # JSON's keys. In other formats the header is one of the rows.
    keys: list[str] | None = None
    notes: tuple[str, ...] = ()
    # None for a workbook.
    encoding: str | None = None
    # The cells that the file holds as numbers, in which a point is always a decimal point.
    fractions: frozenset[str] = frozenset()
    # Headings by place, for columns that were added, in case the sheet has no header.
    added: dict[int, str] = field(default_factory=dict)
    # The number of the header's row, or 0 if there is none. None until it has been looked for, and for JSON.
    header_row: int | None = None
    # How many rows at the top of a sheet with no header are titles.
    titles: int = 0
    # How the rows were rearranged, in words that never quote the file.
    steps: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.file if self.name is None else f"{self.file}, sheet {files.quoted(self.name)}"


def workbook_sheets(data: bytes, file: str) -> list[Sheet]:
    """Read the visible sheets of a workbook that are not empty."""
    worksheets = workbooks.read_workbook(data, file)
    return non_empty_sheets(
        [Sheet(file, filled_rows(rows, file), name, fractions=fractions) for name, rows, fractions in worksheets], file
    )


def non_empty_sheets(sheets: list[Sheet], file: str) -> list[Sheet]:
    """Keep the sheets that have rows, and refuse a file that has none."""
    sheets = [sheet for sheet in sheets if sheet.rows]
    if not sheets:
        raise InputError(f"{file} has no rows. Check that it was saved with its content.")
    return sheets


def _without_fence(text: str) -> str:
    """Remove the code fence that text from a chat or a README brings. Line numbers stay as they are."""
    return _FENCE.sub("", text) if text.lstrip().startswith("```") else text


def checked_text(text: str, file: str) -> str:
    """Return a text without a code fence or empty rows at the end. Far too many lines are refused unparsed."""
    if text.startswith("{\\rtf"):
        raise InputError(f"{file} is a rich-text document, which cannot be read here. {files.SAVE_AS}")
    text = _without_fence(text)
    end = text.find("\n", len(text.rstrip(",;\t \n")))
    text = text if end < 0 else text[: end + 1]
    # Twice the limit leaves room for empty lines. A quoted value, such as a message, may have many lines of its own.
    most_lines = limits.CELLS if '"' in text else 2 * (limits.ROWS + 1)
    if text.count("\n") > most_lines:
        raise InputError(f"{file} is over the limit of {limits.ROWS:,} rows. Use a part of it.")
    return text


def text_sheet(text: str, file: str, is_heading: IsHeading) -> Sheet:
    """Parse a text as separated values, or as one value a line if it has no separator."""
    if re.match(r"\s*<(!doctype|html|\?xml|table)\b", text[:200], re.IGNORECASE):
        raise InputError(f"{file} is a web page or XML, not a table. {files.SAVE_AS}")
    text = checked_text(text, file)
    separator: str | None
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        text, separator = text[declared.end() - 1 :], declared[1]
    else:
        separator = _find_separator(text, is_heading)
    if separator and text.count(separator) > limits.CELLS:
        raise InputError(f"{file} is over the limit of {limits.CELLS:,} cells. Delete what is not needed.")
    rows = _split(text, separator, file) if separator else _lines(text)
    head = text[:20_000]
    spaced = bool(separator) and head.count(f"{separator} ") > head.count(separator or "") / 2
    return Sheet(file, filled_rows(rows, file), separator=separator, spaced=spaced)


def json_sheet(text: str, file: str, is_heading: IsHeading) -> Sheet | None:
    """Parse JSON or JSON Lines as a sheet with a row a record. Returns None if the text is not JSON."""
    parsed = parse_file(_without_fence(text), file)
    if parsed is None:
        return None
    table = shapes.find_table(parsed.value, file, is_heading)
    rows = filled_rows(enumerate((list(map(as_cell, record)) for record in table.records), 1), file)
    keys = None if table.keys is None else list(map(as_cell, table.keys))
    return Sheet(file, rows, keys=keys, notes=table.notes, fractions=parsed.fractions)


def with_dotted_columns(sheet: Sheet) -> Sheet:
    """Turn the objects within a JSON sheet's records, such as {"name": {"first": …}}, into columns: "name.first"."""
    if sheet.keys is None or not any(cell.startswith('{"') for _, cells in sheet.rows[:200] for cell in cells):
        return sheet
    keys, rows = dotted_columns(sheet.keys, [cells for _, cells in sheet.rows])
    numbers = (number for number, _ in sheet.rows)
    return replace(sheet, keys=keys, rows=filled_rows(zip(numbers, rows, strict=True), sheet.file))


def filled_rows(rows: Iterable[Row], file: str) -> list[Row]:
    """Keep the rows that hold anything, and refuse a file that is over a limit on its size."""
    filled: list[Row] = []
    cell_count = 0
    for number, cells in rows:
        cell_count += len(cells)
        if cell_count > limits.CELLS:
            raise InputError(f"{file} is over the limit of {limits.CELLS:,} cells. Delete what is not needed.")
        if not "".join(cells).strip():
            continue
        if len(filled) > limits.ROWS:
            raise InputError(f"{file} is over the limit of {limits.ROWS:,} rows. Use a part of it.")
        if len(cells) > limits.COLUMNS:
            raise InputError(
                f"{file}, row {number}: over the limit of {limits.COLUMNS:,} columns. Put each record on its own row."
            )
        filled.append((number, tuple(cells)))
    return filled


def _find_separator(text: str, is_heading: IsHeading) -> str | None:
    """Find the separator that shows a known heading and splits the rows most evenly, or None if none does."""
    head = [line for line in text[:100_000].split("\n") if line.strip()][:200]
    scores = {}
    for separator in _SEPARATORS:
        rows = list(csv.reader(io.StringIO("\n".join(head)), delimiter=separator, skipinitialspace=True))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        known = max(sum(map(is_heading, row)) if len(row) > 1 else 0 for row in rows[:HEADER_DEPTH])
        if known or widths.total() > len(rows) / 2:
            scores[separator] = (known, max(widths.values()))
    if not scores:
        return None
    best = max(scores, key=lambda separator: scores[separator])
    # Under a lone heading, a comma with a space after it is a part of the value.
    in_prose = best in ",;" and sum(f"{best} " in line for line in head) > sum(best in line for line in head) / 2
    if not scores[best][0] and in_prose and any(map(is_heading, head[:HEADER_DEPTH])):
        return None
    return best


def _lines(text: str) -> Iterator[Row]:
    """Read one value a line. Spreadsheets put quotes round a value that holds a comma, a quote or a line break."""
    number = 1
    for match in re.finditer(r'[ \t]*"((?:[^"]|"")*+)"[ \t]*(?:\n|\Z)|([^\n]*)\n?', text):
        yield number, [match[2] if match[1] is None else match[1].replace('""', '"')]
        number += match[0].count("\n")


def _split(text: str, separator: str, file: str) -> Iterator[Row]:
    # Aligned columns have spaces after a closing quote, which the strict reader would refuse.
    padded = re.compile(rf'(?:^|(?<=[{re.escape(separator)}\n]))( *"(?:[^"]|"")*+") *(?=[{re.escape(separator)}\n]|$)')
    text = padded.sub(r"\1", text) if '" ' in text else text
    # A space after the separator is layout only where the first row, or a quoted value, shows that habit.
    first = next((line for line in text[:100_000].split("\n") if separator in line), "")
    spaced = f"{separator} " in first or (
        ' "' in text and bool(re.search(rf'(?m)(^|{re.escape(separator)}) +"[^"]', text))
    )
    # Each reader of a table has its own limit on a value, with an error that names it.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=spaced, strict=True)
    number = 1
    try:
        for row in reader:
            yield number, row
            number = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{file}, row {number}: a value starts with a quotation mark but does not end with one. "
            "Put the whole value in quotation marks, and double those inside it."
        ) from None
