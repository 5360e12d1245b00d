"""Lists what a user can correct in the reading of a file of names, beside what every table has."""

from piiaudit.inputs.column_roles import NO_COLUMN
from piiaudit.inputs.names.reading import NameReading
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Control, Reading


def name_controls(reading: Reading, options: ReadingOptions, *, with_counts: bool) -> list[Control]:
    """Make the controls for a reading of names, which a question or an error may have cut short."""
    controls = []
    if reading.headings:
        controls += _role_controls(reading, options, with_counts=with_counts)
    offered = {control.field for control in reading.controls}
    if {"header_row", "encoding"} <= offered:
        controls.append(_switch("whole_lines", "Commas", options, "Are in names, as in “Last, First”", "Part columns"))
    if "header_row" in offered:
        controls.append(_switch("sections", "Rows with a single cell", options, "Are titles of groups", "Are names"))
    if reading.headings:
        controls.append(_switch("capitalise", "Names in capitals", options, "Write as Oliver", "Keep as OLIVER"))
    return controls


def _role_controls(reading: Reading, options: ReadingOptions, *, with_counts: bool) -> list[Control]:
    """Make a control for each role. None offers a column that a role of higher rank has, since that would win."""
    if isinstance(reading, NameReading):
        name = reading.name
        counts, shares, groups = (tuple(reading.having(role)) for role in ("count", "share", "group"))
    else:  # no roles were given, so only the user's own choices can be shown
        name = _chosen_name(reading, options)
        counts = tuple(heading for heading in reading.headings if heading == options.count)
        shares, groups = options.shares or (), options.groups or ()

    def besides(*taken: str) -> dict[str, str]:
        return {heading: heading for heading in reading.headings if heading not in taken}

    controls = [
        Control("name", "Name", besides(), name),
        Control("groups", "Groups", besides(*name, *counts, *shares), groups),
    ]
    if with_counts:
        count_options = {NO_COLUMN: "(none)"} | besides(*name)
        controls.append(Control("count", "Count", count_options, counts[0] if counts else NO_COLUMN))
        controls.append(Control("shares", "Shares of groups", besides(*name, *counts), shares))
    return controls


def _chosen_name(reading: Reading, options: ReadingOptions) -> tuple[str, ...]:
    """Return the columns of the name that the user has chosen. A heading may hold a plus sign of its own."""
    if options.name in reading.headings:
        return (str(options.name),)
    return tuple(part for part in (options.name or "").split("+") if part in reading.headings)


def _switch(field: str, label: str, options: ReadingOptions, if_true: str, if_false: str) -> Control:
    """Make the control for an option that is true, false, or left to the reader."""
    value = getattr(options, field)
    titles = {"": "Automatic", "True": if_true, "False": if_false}
    return Control(field, label, titles, "" if value is None else str(value))
