"""Rearranges tables whose columns come in blocks: girls beside boys, or a manager's beside an employee's."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from piiaudit.inputs import numerals
from piiaudit.inputs.names import group_labels, headings
from piiaudit.inputs.names.contents import Column, share
from piiaudit.inputs.names.headings import NAMES, SEXES
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.sheets import Row, Sheet
from piiaudit.inputs.tables import filled, heading_key

_JUDGED_ROWS = 50
# The key of a column of names that is headed only by its group, such as "Girls".
_UNDER_A_LABEL = "names under a label"


def are_labels(row: Row, below: list[Row]) -> bool:
    """Say whether a row has two groups' labels, each above a column of names."""
    return sum(_heads_names(cell, place, below) for place, cell in enumerate(row[1])) > 1


def group_in(text: str) -> str | None:
    """Return the sex or race that a heading or title speaks of, or None."""
    return headings.parse(text).sex or headings.sex_of(text) or (text.strip() if group_labels.as_race(text) else None)


def group_heading(labels: list[str], otherwise: str) -> str:
    """Choose the heading for a column of these labels: "gender", "race", or the one that is given."""
    if all(label in SEXES.values() for label in labels):
        return "gender"
    return "race" if all(map(group_labels.as_race, labels)) else otherwise


def plain_key(cell: str) -> object:
    """Reduce a heading to what it shares with its twin in another block, as "Girls born" and "Boys born" do."""
    heading = headings.parse(cell)
    if heading.has("count", "number") and heading.only("count", "number", "bearers", *NAMES, *SEXES):
        return "count"
    meanings = frozenset(meaning for _, found in heading.words for meaning in found if meaning not in SEXES)
    return (meanings, heading.unknown) if heading.sex else heading_key(cell)


def are_twins(one: Column, other: Column) -> bool:
    """Say whether two columns have the same heading, but for a year or a sex."""
    return _twin_key(one) == _twin_key(other) and not one.unnamed


def own_twins(columns: list[Column], name: Column) -> dict[str, str]:
    """Map the heading of each column in another block than the name's to that of its twin in the name's own block."""
    place = columns.index(name)
    holders = [p for p, c in enumerate(columns) if c is name or (c.wordy and len(c.values) > len(c.filled) / 2)]
    twins: dict[object, list[int]] = {}
    for other, column in enumerate(columns):
        if not column.unnamed and not are_twins(name, column):
            twins.setdefault(_twin_key(column), []).append(other)
    found: dict[str, str] = {}
    for places in twins.values():
        own = _own_place(place, places, holders, len(columns)) if len(places) > 1 else None
        if own is not None:
            found |= {columns[other].title: columns[own].title for other in places if other != own}
    return found


def _twin_key(column: Column) -> object:
    return column.numeric, plain_key(re.sub(r"\d", "", column.repeated_title))


def _own_place(name: int, twins: list[int], holders: list[int], width: int) -> int | None:
    """Find which of the twins is the name's. None unless they all follow a column of names, or all precede one."""
    has_names = [any(start < p < end for p in holders) for start, end in pairwise([-1, *twins, width])]
    if all(has_names[:-1]) and (not has_names[-1] or name < twins[0]):
        return next(place for place in twins if place > name)
    if all(has_names[1:]) and not has_names[0]:
        return max(place for place in twins if place < name)
    return None


def stack(sheet: Sheet, header_row: int, asked: ReadingOptions) -> Sheet | None:
    """Make one list of blocks that stand side by side, with each block's label as a group. None if there are none."""
    header_index = _position(sheet, header_row)
    if header_index is None or _owners(sheet, header_index):
        return None
    header = [cell.strip() for cell in sheet.rows[header_index][1]]
    below = sheet.rows[header_index + 1 :]
    keys, anchors = _keys_and_anchors(header, below[:_JUDGED_ROWS])
    if len(anchors) < 2 or (asked.name and [header[place] for place in anchors].count(asked.name) == 1):
        return None
    spans = _spans(header, keys, anchors)
    shared = sorted({place for place, cell in enumerate(header) if cell}.difference(*spans))
    labels = _labels(sheet.rows[header_index - 1][1] if header_index else (), header, anchors, spans)
    # Without labels, a second "Name" among other columns is somebody else's. A lone count is one block's, but whose?
    if (shared and not labels) or any(keys[place] == "count" for place in shared):
        return None
    has_band = bool(labels) and not group_in(header[anchors[0]])
    above = sheet.rows[: header_index - 1] if has_band else sheet.rows[:header_index]
    titles = _stacked_header(header, keys, spans, shared, labels)
    rows = _stacked_rows(below, len(header), spans, shared, labels)
    return replace(sheet, rows=[*above, (header_row, titles), *rows])


def _keys_and_anchors(header: list[str], below: list[Row]) -> tuple[list[object], list[int]]:
    """Return what each heading shares with its twins, and the place of each block's names."""
    keys = list(map(plain_key, header))
    named = []
    for place, cell in enumerate(header):
        if _heads_names(cell, place, below):
            keys[place] = _UNDER_A_LABEL
            named.append(place)
        elif headings.parse(cell).has(*NAMES) and not _are_numbers(place, below):
            # "Nombre" is a name in Spanish, and a number in French.
            keys[place] = ("names", keys[place])
            named.append(place)
    # A column of names that has no twin, such as the surnames beside two first names, is in no block.
    if any(headings.parse(header[place]).is_name and keys.count(keys[place]) == 1 for place in named):
        return keys, []
    return keys, [place for place in named if keys[place] == keys[named[0]]]


def _stacked_header(
    header: list[str], keys: list[object], spans: list[list[int]], shared: list[int], labels: list[str]
) -> tuple[str, ...]:
    titles = [header[place] for place in shared]
    for places in zip(*spans, strict=True):
        joined = " / ".join(dict.fromkeys(header[place] for place in places))
        titles.append("name" if keys[places[0]] == _UNDER_A_LABEL else joined)
    if labels:
        titles.append(group_heading(labels, "group"))
    return tuple(titles)


def _stacked_rows(
    rows: list[Row], width: int, spans: list[list[int]], shared: list[int], labels: list[str]
) -> list[Row]:
    """List the rows of each block in turn, and then the remarks that belong to none."""
    blocks: list[list[Row]] = [[] for _ in spans]
    remarks: list[Row] = []
    for number, cells in rows:
        padded = [*cells, *[""] * (width - len(cells))]
        shared_cells = tuple(padded[place] for place in shared)
        cells_by_block = [[padded[place] for place in span] for span in spans]
        is_remark = len(filled(cells)) == 1 and (len(cells[0].split()) > 6 or ":" in cells[0])
        if is_remark or not any(map(filled, cells_by_block)):
            remarks.append((number, cells[:1] if cells[0].strip() else shared_cells))
            continue
        for block, block_cells in enumerate(cells_by_block):
            if filled(block_cells):
                blocks[block].append((number, (*shared_cells, *block_cells, *labels[block : block + 1])))
    return [row for block_rows in blocks for row in block_rows] + [row for row in remarks if filled(row[1])]


def _spans(header: list[str], keys: list[object], anchors: list[int]) -> list[list[int]]:
    """List each block's columns in the same order: those round its names, and those elsewhere that name its sex."""

    def matches(offset: int) -> bool:
        places = [anchor + offset for anchor in anchors]
        return all(0 <= p < len(keys) and header[p] and keys[p] == keys[places[0]] for p in places)

    stride = min(later - earlier for earlier, later in pairwise(anchors))
    low = high = 0
    while high - low + 1 < stride and matches(low - 1):
        low -= 1
    while high - low + 1 < stride and matches(high + 1):
        high += 1
    spans = [list(range(anchor + low, anchor + high + 1)) for anchor in anchors]
    rest = {(keys[p], headings.parse(cell).sex): p for p, cell in enumerate(header) if not any(p in s for s in spans)}
    sexes = [headings.parse(header[anchor]).sex for anchor in anchors]
    for key in dict.fromkeys(key for key, _ in rest):
        if all(sex and (key, sex) in rest for sex in sexes):
            for span, sex in zip(spans, sexes, strict=True):
                span.append(rest[key, sex])
    return spans


def with_owners(sheet: Sheet, header_row: int) -> Sheet:
    """Put the band above the header into its headings: under "Manager", "First name" is the manager's."""
    header_index = _position(sheet, header_row)
    if header_index is None:
        return sheet
    owners = _owners(sheet, header_index)
    if not owners:
        return sheet
    header = [
        f"{owner} {cell}".strip() if cell.strip() else cell
        for owner, cell in zip(owners, sheet.rows[header_index][1], strict=True)
    ]
    return replace(
        sheet, rows=[*sheet.rows[: header_index - 1], (header_row, tuple(header)), *sheet.rows[header_index + 1 :]]
    )


def _position(sheet: Sheet, number: int) -> int | None:
    return next((place for place, row in enumerate(sheet.rows[:number]) if row[0] == number), None)


def _are_numbers(place: int, rows: list[Row]) -> bool:
    return share(filled([cells[place] for _, cells in rows if place < len(cells)]), numerals.is_number) > 0.5


def _heads_names(cell: str, place: int, below: list[Row]) -> bool:
    if not group_labels.is_known(cell):
        return False
    cells = filled([row[place] for _, row in below if place < len(row)])
    plain = share(
        cells, lambda text: len(text) > 1 and not numerals.is_number(text) and not group_labels.is_known(text)
    )
    return plain > 0.5 and len(set(cells)) > len(cells) / 2


def _labels(above: Sequence[str], header: list[str], anchors: list[int], spans: list[list[int]]) -> list[str]:
    """Find each block's group, in its heading or in the row above. "Places 1 to 50" is none."""
    labels = [group_in(header[anchor]) or "" for anchor in anchors]
    if not all(labels):
        texts = [" ".join(filled(above[span[0] : span[-1] + 1])) for span in spans]
        labels = [group_in(text) or ("" if any(map(str.isdigit, text)) else text) for text in texts]
    return labels if all(labels) and len(set(labels)) > 1 else []


def _owners(sheet: Sheet, header_index: int) -> list[str]:
    """Return, for each column, the other person or the company that the band above the header gives it to."""
    band = sheet.rows[header_index - 1][1] if header_index else ()
    owners = []
    owner = ""
    for place in range(len(sheet.rows[header_index][1])):
        if place < len(band) and band[place].strip():
            heading = headings.parse(band[place])
            owner = band[place].strip() if place and heading.has("other", "thing") and len(heading.unknown) < 2 else ""
        owners.append(owner)
    return owners if any(owners) else []
