"""Templates: sentences with a slot for a name."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from piiaudit import limits
from piiaudit.corpus.model import Template, TemplateSet
from piiaudit.errors import InputError
from piiaudit.reading import files, sheets, tables, workbooks
from piiaudit.reading.files import counted, quoted, some

SLOT = "{{Name}}"
_SLOT = re.compile(r"\{\{ *name *\}\}|\{name\}|<name>|\[name\]", re.IGNORECASE)
_TOKEN = re.compile(rf"(?P<slot>{_SLOT.pattern})|(?P<open>\{{\{{pii:)|(?P<close>\}}\}})", re.IGNORECASE)
_ADD_A_SLOT = "Write {{Name}}, {name}, <NAME> or [NAME] where the name goes."
_HEADINGS = ("template", "templates", "template text", "text", "sentence", "sentences", "message", "messages", "prompt")
# A row number and a value, or a quoted value and another: no sentence starts so.
_RECORD = re.compile(r'\d+[,;][^\s\d]|"(?:[^"]|"")*+"[,;][^\s,;]|\w+[,;]"')
_is_known = tables.one_of(_HEADINGS)


def parse_template(line: str) -> Template:
    """Only slots and `{{pii:…}}` marks have a meaning; all else is text."""
    if len(line) > limits.TEXT_CHARACTERS:
        raise InputError(f"The template is over the limit of {limits.TEXT_CHARACTERS:,} characters. Shorten it.")
    parts = [""]
    ranges: list[list[tuple[int, int]]] = [[]]
    opened: int | None = None
    position = 0
    for token in _TOKEN.finditer(line):
        parts[-1] += line[position : token.start()]
        position = token.end()
        if opened is not None and token.lastgroup != "open" and opened < len(parts[-1]):
            ranges[-1].append((opened, len(parts[-1])))
        if token["slot"]:
            parts.append("")
            ranges.append([])
            # A mark may go round a slot, as in an email address made from the name.
            opened = None if opened is None else 0
        elif token["open"] and opened is None:
            opened = len(parts[-1])
        elif token["close"] and opened is not None:
            opened = None
        else:
            parts[-1] += token[0]
    parts[-1] += line[position:]
    if opened is not None:
        raise InputError(f"{quoted(line)} opens {{{{pii: but does not close it. Add }}}} after the marked text.")
    if len(parts) == 1:
        raise InputError(f"{quoted(line)} has no slot for the name. {_ADD_A_SLOT}")
    return Template(tuple(parts), tuple(map(tuple, ranges)))


def show_template(template: Template) -> str:
    """The line that `parse_template` reads as this template."""
    shown = []
    for part, ranges in zip(template.parts, template.other_pii, strict=True):
        for start, end in reversed(ranges):
            part = f"{part[:start]}{{{{pii:{part[start:end]}}}}}{part[end:]}"
        shown.append(part)
    return SLOT.join(shown)


def read_templates(path: Path | str) -> TemplateSet:
    """One template a line, exactly as written, or one a row of a table."""
    file = Path(path).name
    label, lines, notes = _read_lines(path)
    if len(lines) > limits.TEMPLATES:
        raise InputError(f"{file} has {len(lines):,} templates, over the limit of {limits.TEMPLATES:,}. Use fewer.")
    if without := [(number, line) for number, line in lines if not _SLOT.search(line)]:
        number, line = without[0]
        others = (
            f" Other lines without one: {some([str(number) for number, _ in without[1:]], 10)}." if without[1:] else ""
        )
        raise InputError(f"{label}, line {number}: {quoted(line)} has no slot for the name.{others} {_ADD_A_SLOT}")
    templates: dict[Template, int] = {}
    repeats = []
    for number, line in lines:
        try:
            template = parse_template(unicodedata.normalize("NFC", line))
        except InputError as error:
            raise InputError(f"{label}, line {number}: {error}") from None
        if template in templates:
            repeats.append(f"line {number} repeats line {templates[template]}")
        templates.setdefault(template, number)
    if repeats:
        notes += (f"Left out {counted(len(repeats), 'repeated template')}: {some(repeats, 3)}.",)
    return TemplateSet(title=file, templates=tuple(templates), source=str(path), notes=notes)


def _is_heading(cell: str) -> bool:
    return _is_known(cell) and not _SLOT.search(cell)


def _read_lines(path: Path | str) -> tuple[str, list[tuple[int, str]], tuple[str, ...]]:
    """Where the templates are, each with its line or row number, and notes."""
    data, file = files.read_bytes(path), Path(path).name
    if workbooks.is_workbook(data):
        found = sheets.read_sheets(path, _is_heading)
        notes: tuple[str, ...] = ()
    else:
        text, notes = files.decode(data, file)
        table = sheets.json_sheet(text, file, _is_heading)
        if table is None:
            lines = [(n, line) for n, line in enumerate(sheets.content(text, file).split("\n"), 1) if line.strip()]
            if lines and not _is_table([line for _, line in lines], file):
                return file, _unquoted(lines, file), notes
            table = sheets.text_sheet(text, file, _is_heading)
        found = [table]
    label, lines, table_notes = _from_table(found)
    return label, lines, notes + table_notes


def _is_table(lines: list[str], file: str) -> bool:
    """Commas are text, unless the file has a header or every line plainly has columns."""
    first = next((place for place, line in enumerate(lines) if _SLOT.search(line)), len(lines))
    above = lines[: min(first, sheets.HEADER_DEPTH)]
    cells = [re.split("[\t;,|]", line) for line in above]
    if any(_is_heading(cell) for row in cells for cell in row if len(row) == 1 or _are_headings(row)):
        return True
    if above and file.lower().endswith((".csv", ".tsv")) and len(cells[-1]) > 1 and _are_headings(cells[-1]):
        # Unknown headings, such as "id,wording", have no space after the separator as a sentence would.
        return not re.search("[,;] ", above[-1])
    if file.lower().endswith(".csv") and all(_RECORD.match(line) for line in lines):
        return True
    return len(lines) > 1 and all("\t" in line.strip() for line in lines)


def _are_headings(cells: list[str]) -> bool:
    return all(len(cell.split()) <= 3 for cell in cells)


def _unquoted(lines: list[tuple[int, str]], file: str) -> list[tuple[int, str]]:
    """Undo the quoting that a spreadsheet adds when it saves one column as CSV."""
    if not file.lower().endswith((".csv", ".tsv")):
        return lines
    whole = re.compile(r'"((?:[^"]|"")*+)"[,;]*')
    return [
        (number, match[1].replace('""', '"') if (match := whole.fullmatch(line)) else line)
        for number, line in lines
        if line.strip(",; \t")
    ]


def _from_table(found: Sequence[sheets.Sheet]) -> tuple[str, list[tuple[int, str]], tuple[str, ...]]:
    """The templates are in the sheet, and there in the column, with the most slots."""

    def slots(cells: Sequence[str]) -> int:
        return sum(_SLOT.search(cell) is not None for cell in cells)

    with_slots = [sheet for sheet in found if any(slots(cells) for _, cells in sheet.rows)]
    if not with_slots:
        raise InputError(f"{found[0].file} has no template with a slot for the name. {_ADD_A_SLOT}")
    chosen = max(with_slots, key=lambda sheet: sum(slots(cells) for _, cells in sheet.rows))
    above = next(chosen.rows[:place] for place, (_, cells) in enumerate(chosen.rows) if slots(cells))
    header = next((number for number, cells in above if any(map(_is_heading, cells))), None)
    if header is None:
        # A lone sentence above the first slot is a template that lacks one, not a heading.
        header = next((number for number, cells in reversed(above) if len(cells) > 1 and _are_headings(cells)), 0)
    table = tables.pick_table([chosen], _is_heading, header_row=header, exact=True)
    counts = {column: slots(table.frame[column].tolist()) for column in table.columns}
    best = max(counts, key=lambda column: counts[column])
    unread = [f"sheet {quoted(sheet.name or '')}" for sheet in with_slots if sheet is not chosen]
    unread += [f"column {quoted(column)}" for column, count in counts.items() if count and column != best]
    notes = (f"Only one column of templates is read. There are more in {some(unread)}.",) if unread else ()
    lines = [(number, cell) for number, cell in table.frame[best].items() if cell.strip()]
    return chosen.label, lines, notes + table.notes
