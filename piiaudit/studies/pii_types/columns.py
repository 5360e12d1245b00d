"""Works out which columns of a table of cases hold the text, the seed, the type and the dimension."""

import re
from collections.abc import Collection
from itertools import permutations

from piiaudit.errors import InputError
from piiaudit.inputs import tables
from piiaudit.inputs.annotated.reader import is_json
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.sheets import HEADER_DEPTH
from piiaudit.inputs.tables import Table
from piiaudit.inputs.texts import Control, DecodedFile, control_for, question

# The first of each is the role's own name, and settles it.
_HEADINGS = {
    "text": ("text", "sentence", "full_text", "paragraph"),
    "seed": ("seed", "value", "entity_value", "pii"),
    "type": ("type", "pii_type", "entity_type", "seed_type"),
    "dimension": ("dimension", "feature", "category"),
}
_MEANINGS = {"text": "the text", "seed": "the seed, the item of personal data", "type": "the type of personal data"}
_is_seed = tables.heading_matcher(_HEADINGS["seed"])
_is_other = tables.heading_matcher((*_HEADINGS["text"], *_HEADINGS["type"], *_HEADINGS["dimension"], "label"))
# In place of a column.
_NONE = "none"


def has_header(source: DecodedFile) -> bool:
    """Tell whether the file has a table's header, and so is no token file, even if a type like E-MAIL seems a tag."""
    rows = [cells for sheet in source.workbook for _, cells in sheet.rows[:HEADER_DEPTH]]
    if not is_json(source):
        rows += [re.split("[\t;,|]", line) for line in source.text[:100_000].split("\n")[:HEADER_DEPTH]]
    return any(any(map(_is_seed, cells)) and any(map(_is_other, cells)) for cells in rows)


def find_columns(source: DecodedFile, choices: ReadingOptions) -> tuple[Table, dict[str, str], tuple[Control, ...]]:
    """Return the table, each role's column, and the controls with which the user can choose otherwise."""
    answers = {role: getattr(choices, f"{role}_column") for role in _HEADINGS}
    chosen = {role: column for role, column in answers.items() if column}
    table = _pick_table(source, choices.sheet, chosen.values())
    roles = _assign_roles(table, chosen)
    return table, roles, _controls(table, roles)


def _pick_table(source: DecodedFile, sheet: str | None, chosen_columns: Collection[str]) -> Table:
    def is_heading(cell: str) -> bool:
        return _is_seed(cell) or _is_other(cell) or cell.strip() in chosen_columns

    sheets = source.sheets(is_heading)
    table = tables.pick_table(sheets, is_heading, sheet=sheet, exact=True)
    # Under unknown headings, a first row that holds its own seed is a case.
    if not table.known and any(len(text.split()) > 2 and seed in text for text, seed in permutations(table.columns, 2)):
        return tables.pick_table(sheets, is_heading, sheet=sheet, header_row=0, exact=True)
    return table


def _assign_roles(table: Table, chosen: dict[str, str]) -> dict[str, str]:
    """Return each role's column: the one that the user chose, or else the one that the table shows."""
    roles = {role: table.require(column) for role, column in chosen.items() if (role, column) != ("dimension", _NONE)}
    if len(set(roles.values())) < len(roles):
        raise InputError("One column is chosen for two things. Choose another for one of them.")
    for role in _MEANINGS:
        if role not in roles:
            roles[role] = _column(table, role, roles)
    dimension = table.find(*_HEADINGS["dimension"])
    if "dimension" not in chosen and dimension is not None and dimension not in roles.values():
        roles["dimension"] = dimension
    return {role: roles[role] for role in _HEADINGS if role in roles}


def _controls(table: Table, roles: dict[str, str]) -> tuple[Control, ...]:
    columns = {column: column for column in table.columns}
    return (
        *control_for("sheet", "Sheet", list(table.sheets), table.source.name or ""),
        *(Control(f"{role}_column", role.capitalize(), columns, roles[role]) for role in _MEANINGS),
        Control("dimension_column", "Dimension", {_NONE: "(none)"} | columns, roles.get("dimension", _NONE)),
    )


def _column(table: Table, role: str, roles: dict[str, str]) -> str:
    """Find a role's column among those that have no role yet, by its heading or else by its content."""
    free = [column for column in table.columns if column not in roles.values()]
    named = [column for column in map(table.find, _HEADINGS[role]) if column is not None and column in free]
    if len(named) == 1 or table.find(role) in named:
        return named[0]
    label = table.find("label")
    if role == "type" and not named and label is not None and label in free:
        return label
    return _choose(table, role, _fitting_columns(table, role, roles, named, free))


def _fitting_columns(table: Table, role: str, roles: dict[str, str], named: list[str], free: list[str]) -> list[str]:
    """Return the columns whose content fits the role: of those that are `named` for it, or else of all `free` ones."""
    # A heading that names another role keeps its column for that.
    reserved = {table.find(other) for other in (*_HEADINGS, "template")}
    candidates = [column for column in named or free if column and column not in reserved]
    if role == "text":
        with_seeds = [text for text in candidates if any(_holds_seeds(table, text, seed) for seed in table.columns)]
        return with_seeds or candidates
    if role == "seed":
        return [seed for seed in candidates if _holds_seeds(table, roles["text"], seed)] or named
    return [column for column in candidates if not table.frame[column].str.isdigit().all()]


def _choose(table: Table, role: str, options: list[str]) -> str:
    """Take the only option for a role, or ask the user which it is."""
    if not options or len(table.columns) < len(_MEANINGS):
        headings = abridged_list([quoted(column, 30) for column in table.columns], 12)
        raise InputError(
            f"{table.source.label} has no column {quoted(role)}. Its columns are {headings}. "
            "Give a table of text, seed and type, or annotated text."
        )
    # Nothing but its heading shows that a column holds types, unless the headings are in another language.
    if len(options) == 1 and not (role == "type" and table.known):
        return options[0]
    answers = {column: f"{quoted(column)}, such as {quoted(table.frame[column].iloc[0], 30)}" for column in options}
    raise question(table.source.label, f"Which column holds {_MEANINGS[role]}?", f"{role}_column", answers)


def _holds_seeds(table: Table, text_column: str, seed_column: str) -> bool:
    """Tell whether, in most of the first rows, one column's cell is a part of the other's."""
    rows = list(zip(table.frame[text_column].head(50), table.frame[seed_column].head(50), strict=True))
    matches = sum(1 for text, seed in rows if seed.strip() and seed.strip() in text and seed != text)
    return matches > len(rows) / 2
