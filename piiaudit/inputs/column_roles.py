"""Picks the column for each role: the one that the user chose, or else by heading, or else by content, or asks."""

from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted
from piiaudit.inputs.kinds import ColumnRole, InputKind
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.questions import question
from piiaudit.inputs.reading import BY_CONTENT, BY_HEADING, CHOSEN, IGNORED, ColumnReading, Control
from piiaudit.inputs.tables import Table

# In place of a column, for a role that is not required.
NO_COLUMN = "none"


def pick_columns(table: Table, kind: InputKind, options: ReadingOptions) -> tuple[ColumnReading, ...]:
    """Give every column of a table its role, with the reason. Raises a `Question` where several fit one role."""
    columns: dict[str, str] = {}
    for role in kind.roles:
        for heading in role.chosen(options):
            if role.required or heading != NO_COLUMN:
                columns[role.name] = table.require(heading)
    if len(set(columns.values())) < len(columns):
        raise InputError("One column is chosen for two things. Choose another for one of them.")
    reasons = dict.fromkeys(columns, CHOSEN)
    for role in kind.roles:
        if not role.chosen(options) and (column := _find_column(table, kind, role, columns)):
            columns[role.name] = column
            reasons[role.name] = BY_HEADING if role.is_heading(column) else BY_CONTENT
    roles = {column: role for role, column in columns.items()}
    return tuple(
        ColumnReading(heading=column, role=roles[column], reason=reasons[roles[column]])
        if column in roles
        else ColumnReading(heading=column, role=IGNORED, reason="not needed")
        for column in table.columns
    )


def role_controls(table: Table, kind: InputKind) -> list[Control]:
    """Make a control for each role whose column the user can choose."""
    columns = {column: column for column in table.columns}
    controls = []
    for role in kind.roles:
        if role.option and role.required:
            controls.append(Control(role.option, role.name.capitalize(), columns, table.roles.get(role.name, "")))
        elif role.option:
            selected = table.roles.get(role.name, NO_COLUMN)
            controls.append(Control(role.option, role.name.capitalize(), {NO_COLUMN: "(none)"} | columns, selected))
    return controls


def _find_column(table: Table, kind: InputKind, role: ColumnRole, taken: dict[str, str]) -> str | None:
    """Find a role's column among those that have no role yet. Returns None for an optional role that has none."""
    free = [column for column in table.columns if column not in taken.values()]
    headed = [column for column in dict.fromkeys(map(table.find, role.headings)) if column and column in free]
    is_settled = len(headed) == 1 or table.find(*role.headings[:1]) in headed or role.fitting is None
    if headed and is_settled and not role.content_first:
        return headed[0]
    candidates = _fitting_columns(table, kind, role, taken, headed, free)
    if not candidates:
        if role.required:
            raise table.no_column(role.name, kind.advice)
        return None
    has_known_headings = any(other.is_heading(column) for other in kind.roles for column in table.columns)
    if len(candidates) == 1 and (headed or not (role.confirm_content and has_known_headings)):
        return candidates[0]
    answers = {column: f"{quoted(column)}, such as {quoted(table.frame[column].iloc[0], 30)}" for column in candidates}
    raise question(table.source.label, role.question, role.option, answers)


def _fitting_columns(
    table: Table, kind: InputKind, role: ColumnRole, taken: dict[str, str], headed: list[str], free: list[str]
) -> list[str]:
    """List the columns that a role could have, by their cells and their headings together."""
    if role.fitting is None:
        return []
    if headed and not role.content_first:
        return role.fitting(table, headed, taken) or headed
    # A column that is headed with the name of another role is kept for that.
    reserved = {table.find(other.name) for other in kind.roles if other is not role}
    fitting = role.fitting(table, [column for column in free if column not in reserved], taken)
    headed_and_fitting = [column for column in fitting if column in headed]
    return headed_and_fitting if len(headed_and_fitting) == 1 else fitting
