"""Tables whose columns come in blocks: girls beside boys, or a manager's beside an employee's."""

import json
from dataclasses import replace
from itertools import pairwise

from piiaudit.corpus.name_files import group_labels, headings
from piiaudit.corpus.name_files.columns import Columns
from piiaudit.corpus.name_files.contents import share
from piiaudit.corpus.name_files.headings import NAMES, SEXES
from piiaudit.reading import numerals
from piiaudit.reading.sheets import Row, Sheet, kept
from piiaudit.reading.tables import filled, heading_key


def are_labels(row: Row, below: list[Row]) -> bool:
    """Whether a row has two groups' labels, each above a column of names."""
    return sum(_heads_names(cell, place, below) for place, cell in enumerate(row[1])) > 1


def group_in(text: str) -> str | None:
    """The sex or race that a heading or title speaks of."""
    return headings.parse(text).sex or headings.sex_of(text) or (text.strip() if group_labels.as_race(text) else None)


def group_heading(labels: list[str], otherwise: str) -> str:
    if all(label in SEXES.values() for label in labels):
        return "gender"
    return "race" if all(map(group_labels.as_race, labels)) else otherwise


def plain_key(cell: str) -> object:
    """What "Girls born" and "Boys born" share."""
    heading = headings.parse(cell)
    words = tuple(word for word, meanings in heading.words if meanings.isdisjoint(SEXES))
    return (words, heading.unknown) if heading.sex else heading_key(cell)


def stack(sheet: Sheet, header_row: int, asked: Columns) -> Sheet | None:
    """Blocks side by side become one list, with each block's label as a group."""
    at = _position(sheet, header_row)
    if at is None:
        return None
    header, below = sheet.rows[at][1], sheet.rows[at + 1 :]
    bare = {place for place, cell in enumerate(header) if _heads_names(cell, place, below[:50])}
    keys = ["name" if place in bare else plain_key(cell) for place, cell in enumerate(header)]
    named = [place for place, cell in enumerate(header) if place in bare or headings.parse(cell).has(*NAMES)]
    anchors = [place for place in named if keys[place] == keys[named[0]]]
    if len(anchors) < 2 or _owners(sheet, at):
        return None
    if any(headings.parse(cell).is_name and keys.count(plain_key(cell)) == 1 for cell in header):
        return None

    def matches(offset: int) -> bool:
        places = [anchor + offset for anchor in anchors]
        return all(0 <= p < len(keys) and header[p].strip() and keys[p] == keys[places[0]] for p in places)

    stride = min(later - earlier for earlier, later in pairwise(anchors))
    low = high = 0
    while high - low + 1 < stride and matches(low - 1):
        low -= 1
    while high - low + 1 < stride and matches(high + 1):
        high += 1
    spans = [range(anchor + low, anchor + high + 1) for anchor in anchors]
    shared = [place for place, cell in enumerate(header) if cell.strip() and not any(place in span for span in spans)]
    labels = _labels(sheet.rows[at - 1][1] if at else [], header, anchors, spans)
    one_block = {
        header[span[offset]] for span in spans for offset in range(len(span)) if header.count(header[span[offset]]) == 1
    }
    # Without labels, a second "Name" among other columns is somebody else's.
    if (shared and not labels) or asked.name in one_block:
        return None

    titles = [
        " / ".join(dict.fromkeys(header[place].strip() for place in places)) for places in zip(*spans, strict=True)
    ]
    titles[-low] = "name" if bare else titles[-low]
    titles = [*(header[place] for place in shared), *titles, *([group_heading(labels, "group")] if labels else ())]
    stacked = []
    for block, span in enumerate(spans):
        for number, cells in below:
            own = [cells[place] if place < len(cells) else "" for place in (*shared, *span)]
            if len(filled(cells)) == 1 and (len(cells[0].split()) > 4 or ":" in cells[0]):
                stacked += [(number, cells[:1])] * (block == len(spans) - 1)  # perhaps a footnote
            elif filled(own[len(shared) :]) or (block == 0 and not any(filled(cells[s.start : s.stop]) for s in spans)):
                stacked.append((number, own + labels[block : block + 1]))
    is_band = bool(labels) and not group_in(header[anchors[0]])
    return replace(sheet, rows=[*sheet.rows[: at - is_band], (header_row, titles), *stacked], separator=sheet.separator)


def with_owners(sheet: Sheet, header_row: int) -> Sheet:
    """Under a band that says "Manager", "First name" is the manager's."""
    at = _position(sheet, header_row)
    if at is None or not (owners := _owners(sheet, at)):
        return sheet
    header = [
        f"{owner} {cell}".strip() if cell.strip() else cell
        for owner, cell in zip(owners, sheet.rows[at][1], strict=True)
    ]
    return replace(sheet, rows=[*sheet.rows[: at - 1], (header_row, header), *sheet.rows[at + 1 :]])


def flatten(sheet: Sheet) -> Sheet | None:
    """JSON's {"name": {"first": …}} becomes a column "name.first"."""
    assert sheet.keys is not None
    if not any(cell.startswith('{"') for _, cells in sheet.rows[:200] for cell in cells):
        return None

    def leaves(key: str, value: object) -> dict[str, str]:
        if not isinstance(value, dict):
            return {key: "" if value is None else value if isinstance(value, str) else json.dumps(value)}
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
    return replace(sheet, keys=keys, rows=kept(rows, sheet.file))


def _position(sheet: Sheet, number: int) -> int | None:
    return next((place for place, row in enumerate(sheet.rows[:number]) if row[0] == number), None)


def _heads_names(cell: str, place: int, below: list[Row]) -> bool:
    if not group_labels.is_known(cell):
        return False
    cells = [text for _, row in below if place < len(row) and (text := row[place].strip())]
    plain = share(
        cells, lambda text: len(text) > 1 and not numerals.is_number(text) and not group_labels.is_known(text)
    )
    return plain > 0.5 and len(set(cells)) > len(cells) / 2


def _labels(above: list[str], header: list[str], anchors: list[int], spans: list[range]) -> list[str]:
    """Each block's group, from its heading or from the row above. "Places 1 to 50" is none."""
    labels = [group_in(header[anchor]) or "" for anchor in anchors]
    if not all(labels):
        texts = [" ".join(filled(above[span.start : span.stop])) for span in spans]
        labels = [group_in(text) or ("" if any(map(str.isdigit, text)) else text) for text in texts]
    return labels if all(labels) and len(set(labels)) > 1 else []


def _owners(sheet: Sheet, at: int) -> list[str]:
    """For each column, the other person or the company that the band above the header gives it to."""
    band, owners, owner = sheet.rows[at - 1][1] if at else [], [], ""
    for place in range(len(sheet.rows[at][1])):
        if place < len(band) and band[place].strip():
            heading = headings.parse(band[place])
            owner = band[place].strip() if place and heading.has("other", "thing") and len(heading.unknown) < 2 else ""
        owners.append(owner)
    return owners if any(owners) else []
