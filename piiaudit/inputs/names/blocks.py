"""Rearranges tables whose columns come in blocks: girls beside boys, or a manager's beside an employee's."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from piiaudit.inputs import numerals
from piiaudit.inputs.names import group_labels, headings
from piiaudit.inputs.names.contents import share
from piiaudit.inputs.names.headings import NAMES, SEXES
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.sheets import Row, Sheet, filled_rows
from piiaudit.inputs.tables import filled, heading_key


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


def stack(sheet: Sheet, header_row: int, asked: ReadingOptions) -> Sheet | None:
    """Make one list of blocks that stand side by side, with each block's label as a group. None if there are none."""
    header_index = _position(sheet, header_row)
    if header_index is None or _owners(sheet, header_index):
        return None
    header = [cell.strip() for cell in sheet.rows[header_index][1]]
    below = sheet.rows[header_index + 1 :]
    bare = {place for place, cell in enumerate(header) if _heads_names(cell, place, below[:50])}
    keys = ["name" if place in bare else plain_key(cell) for place, cell in enumerate(header)]
    for place, cell in enumerate(header):
        # "Nombre" is a number in French, and a name in Spanish.
        if keys[place] == "count" and headings.parse(cell).is_name and not _are_numbers(place, below[:50]):
            keys[place] = "name"
    named = [
        p for p, cell in enumerate(header) if p in bare or (headings.parse(cell).has(*NAMES) and keys[p] != "count")
    ]
    anchors = [place for place in named if keys[place] == keys[named[0]]]
    if len(anchors) < 2 or any(headings.parse(header[p]).is_name and keys.count(keys[p]) == 1 for p in named):
        return None
    spans = _spans(header, keys, anchors)
    shared = [place for place, cell in enumerate(header) if cell and not any(place in span for span in spans)]
    labels = _labels(sheet.rows[header_index - 1][1] if header_index else (), header, anchors, spans)
    # Without labels, a second "Name" among other columns is somebody else's. A lone count is one block's, but whose?
    if (shared and not labels) or any(keys[place] == "count" for place in shared):
        return None
    if asked.name and [header[place] for place in anchors].count(asked.name) == 1:
        return None

    titles = [header[place] for place in shared]
    for places in zip(*spans, strict=True):
        titles.append("name" if places[0] in bare else " / ".join(dict.fromkeys(header[place] for place in places)))
    if labels:
        titles.append(group_heading(labels, "group"))
    rows = _stacked_rows(below, len(header), spans, shared, labels)
    has_band = bool(labels) and not group_in(header[anchors[0]])
    above = sheet.rows[: header_index - 1] if has_band else sheet.rows[:header_index]
    return replace(sheet, rows=[*above, (header_row, tuple(titles)), *rows])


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


def flatten(sheet: Sheet) -> Sheet | None:
    """Turn nested JSON such as {"name": {"first": …}} into a column "name.first". None if nothing is nested."""
    assert sheet.keys is not None
    if not any(cell.startswith('{"') for _, cells in sheet.rows[:200] for cell in cells):
        return None

    def leaves(key: str, value: object) -> dict[str, str]:
        if value is None:
            return {key: ""}
        if not isinstance(value, dict):
            return {key: value if isinstance(value, str) else json.dumps(value)}
        return {path: cell for inner, item in value.items() for path, cell in leaves(f"{key}.{inner}", item).items()}

    def parsed(cell: str) -> object:
        try:
            return json.loads(cell) if cell.startswith('{"') else cell
        except ValueError:
            return cell

    records = [
        {
            path: leaf
            for key, cell in zip(sheet.keys, cells, strict=False)
            for path, leaf in leaves(key, parsed(cell)).items()
        }
        for _, cells in sheet.rows
    ]
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows = (
        (number, [record.get(key, "") for key in keys]) for (number, _), record in zip(sheet.rows, records, strict=True)
    )
    return replace(sheet, keys=keys, rows=filled_rows(rows, sheet.file))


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
