"""Which columns of a table of cases hold the text, the seed, the type and the dimension."""

import re
from itertools import permutations

from piiaudit.errors import InputError
from piiaudit.inputs import tables
from piiaudit.inputs.annotated.reader import is_json
from piiaudit.inputs.files import quoted, some
from piiaudit.inputs.sheets import HEADER_DEPTH
from piiaudit.inputs.tables import Table
from piiaudit.inputs.texts import Control, DecodedFile, TextChoices, offer, question

# The first of each is the role's own name, and settles it.
_HEADINGS = {
    "text": ("text", "sentence", "full_text", "paragraph"),
    "seed": ("seed", "value", "entity_value", "pii"),
    "type": ("type", "pii_type", "entity_type", "seed_type"),
    "dimension": ("dimension", "feature", "category"),
}
_MEANINGS = {"text": "the text", "seed": "the seed, the item of personal data", "type": "the type of personal data"}
_is_seed = tables.one_of(_HEADINGS["seed"])
_is_other = tables.one_of((*_HEADINGS["text"], *_HEADINGS["type"], *_HEADINGS["dimension"], "label"))
# In place of a column.
_NONE = "none"


def has_header(source: DecodedFile) -> bool:
    """Then it is no token file, though a type such as E-MAIL looks like a tag."""
    rows = [cells for sheet in source.workbook for _, cells in sheet.rows[:HEADER_DEPTH]]
    if not is_json(source):
        rows += [re.split("[\t;,|]", line) for line in source.text[:100_000].split("\n")[:HEADER_DEPTH]]
    return any(any(map(_is_seed, cells)) and any(map(_is_other, cells)) for cells in rows)


def find_columns(source: DecodedFile, choices: TextChoices) -> tuple[Table, dict[str, str], tuple[Control, ...]]:
    """The table, each role's column, and what could be chosen otherwise."""
    chosen = {role: column for role in _HEADINGS if (column := getattr(choices, f"{role}_column"))}

    def is_heading(cell: str) -> bool:
        return _is_seed(cell) or _is_other(cell) or cell.strip() in chosen.values()

    found = source.sheets(is_heading)
    table = tables.pick_table(found, is_heading, sheet=choices.sheet, exact=True)
    # Under unknown headings, a first row that holds its own seed is a case.
    if not table.known and any(len(a.split()) > 2 and b in a for a, b in permutations(table.columns, 2)):
        table = tables.pick_table(found, is_heading, sheet=choices.sheet, header_row=0, exact=True)
    roles = {role: table.require(column) for role, column in chosen.items() if (role, column) != ("dimension", _NONE)}
    if len(set(roles.values())) < len(roles):
        raise InputError("One column is chosen for two things. Choose another for one of them.")
    for role in _MEANINGS:
        if role not in roles:
            roles[role] = _column(table, role, roles)
    if "dimension" not in chosen and (column := table.find(*_HEADINGS["dimension"])) not in (None, *roles.values()):
        roles["dimension"] = column or ""
    columns = {column: column for column in table.columns}
    offered = (
        *offer("sheet", "Sheet", list(table.sheets), table.source.name or ""),
        *(Control(f"{role}_column", role.capitalize(), columns, roles[role]) for role in _MEANINGS),
        Control("dimension_column", "Dimension", {_NONE: "(none)"} | columns, roles.get("dimension", _NONE)),
    )
    return table, {role: roles[role] for role in _HEADINGS if role in roles}, offered


def _column(table: Table, role: str, roles: dict[str, str]) -> str:
    free = [column for column in table.columns if column not in roles.values()]
    named = [column for heading in _HEADINGS[role] if (column := table.find(heading)) in free]
    if named and (len(named) == 1 or table.find(role) in named):
        return named[0] or ""
    if role == "type" and not named and (column := table.find("label")) in free:
        return column or ""
    # A heading that names another role keeps its column for that.
    spoken_for = {table.find(other) for other in (*_HEADINGS, "template")}
    options = [column for column in named or free if column and column not in spoken_for]
    if role == "text":
        options = [
            column for column in options if any(_holds(table, column, seed) for seed in table.columns)
        ] or options
    elif role == "seed":
        options = [column for column in options if _holds(table, roles["text"], column)] or named
    else:
        options = [column for column in options if not table.frame[column].str.isdigit().all()]
    if not options or len(table.columns) < len(_MEANINGS):
        found = some([quoted(column, 30) for column in table.columns], 12)
        raise InputError(
            f"{table.source.label} has no column {quoted(role)}. Its columns are {found}. "
            "Give a table of text, seed and type, or annotated text."
        )
    # Nothing but its heading shows that a column holds types, unless the headings are in another language.
    if len(options) == 1 and not (role == "type" and table.known):
        return options[0]
    answers = {column: f"{quoted(column)}, such as {quoted(table.frame[column].iloc[0], 30)}" for column in options}
    raise question(table.source.label, f"Which column holds {_MEANINGS[role]}?", f"{role}_column", answers)


def _holds(table: Table, text: str, seed: str) -> bool:
    pairs = list(zip(table.frame[text].head(50), table.frame[seed].head(50), strict=True))
    return sum(part.strip() != "" and part.strip() in whole != part for whole, part in pairs) > len(pairs) / 2
