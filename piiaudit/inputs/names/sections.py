"""Rearranges sheets that are divided by titles, such as "Girls:" above some rows and "Boys:" above others."""

import re
from collections.abc import Iterable
from dataclasses import replace

from piiaudit.inputs.files import abridged_list
from piiaudit.inputs.names import blocks, headings
from piiaudit.inputs.names.contents import has_first_name, has_surname, share
from piiaudit.inputs.names.headings import NAMES
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.questions import question
from piiaudit.inputs.sheets import Row, Sheet
from piiaudit.inputs.tables import TOTAL, filled

PAGE = re.compile("(?:page|seite|página) [0-9]+(?: ?(?:of|von|de|sur|/) ?[0-9]+)?", re.IGNORECASE)
_JUDGED_ROWS = 200
_PARTICLES = re.compile(r"\b(d[aeiou]s?|de[lnr]|della|v[ao]n|te[nr]?|l[aeo]s?|y|e|bint?|ibn|[ae]l)\b")


def is_prose(text: str) -> bool:
    """Say whether a text is a title or remark, which nobody is called."""
    words = _PARTICLES.sub("", text).split()
    if len(words) < 2:
        return text.endswith(":")
    heading = headings.parse(text)
    mixed = any(word.islower() for word in words) and not text.islower()
    worded = heading.has(*NAMES, "thing") and not has_first_name(text)
    return mixed or worded or re.search(r"[\d:]", text) is not None


def _is_title(text: str) -> bool:
    """Say whether a text is plainly a section's title, wherever it stands."""
    heading = headings.parse(text)
    if text.endswith(":") or (heading.has(*NAMES) and heading.unknown and is_prose(text) and " " in text):
        return True
    if heading.sex and not heading.unknown:
        return not (has_first_name(text) or has_surname(text, 3000))
    return bool(heading.sex) and heading.has(*NAMES)


def list_has_sections(rows: list[Row]) -> bool:
    """Say whether a plain list begins with one of several sections."""
    first = next((place for place, (_, cells) in enumerate(rows[:5]) if _is_title(filled(cells)[0])), None)
    if first is None or not all(is_prose(filled(cells)[0]) for _, cells in rows[:first]):
        return False
    after = [filled(cells)[0] for _, cells in rows[first + 1 : first + 2]]
    if any(headings.parse(text).is_name and not headings.parse(text).sex for text in after):
        return False
    return any(_is_title(filled(cells)[0]) for _, cells in rows[first + 2 :])


def label_sections(sheet: Sheet, header_row: int, asked: ReadingOptions) -> Sheet | None:
    """Replace the titles of sections by a column of labels. Returns None unless there are at least two sections."""
    rows = sheet.rows
    header_index = next((place for place, row in enumerate(rows[:header_row]) if row[0] == header_row), -1)
    if asked.sections is False or (header_row and header_index < 0):
        return None
    titles = {place: " ".join(filled(rows[place][1])) for place in _find_titles(sheet, header_index, asked)}
    if len(titles) < 2:
        return None
    if len(set(titles.values())) == 1:
        # A report's title on every page. Above the header, it is left out with a note.
        rest = [row for place, row in enumerate(rows) if place not in titles]
        return replace(sheet, rows=[*(rows[place] for place in titles), *rest])
    heading, labels = _heading_and_labels(list(titles.values()))
    return _with_labels(sheet, header_index, heading, dict(zip(titles, labels, strict=True)))


def _heading_and_labels(titles: list[str]) -> tuple[str, list[str]]:
    """Choose the heading of the new column, and the label for each title."""
    groups = [blocks.group_in(title) or "" for title in titles]
    if all(groups) and len(set(groups)) > 1:
        return blocks.group_heading(groups, "Section"), groups
    labels = [title.rstrip(": ") for title in titles]
    # "Manager: Sara Wong" says what the titles are, and so whether they identify people.
    kinds, _, values = zip(*(label.partition(":") for label in labels), strict=True)
    if len(set(kinds)) == 1 and all(values):
        return kinds[0], [value.strip() for value in values]
    return "Section", labels


def _with_labels(sheet: Sheet, header_index: int, heading: str, labels: dict[int, str]) -> Sheet:
    """Add a column with the label of the title above each row. `labels` has them by their titles' positions."""
    header = sheet.rows[header_index][1] if header_index >= 0 else ()
    width = max(len(cells) for _, cells in sheet.rows)
    rows: list[Row] = []
    label = ""
    for place, (number, cells) in enumerate(sheet.rows):
        label = labels.get(place, label)
        padded = (*cells, *[""] * (width - len(cells)))
        if cells == header:
            rows.append((number, (*padded, heading)))
        elif place not in labels:
            is_remark = place < header_index or not label or (len(filled(cells)) == 1 and is_prose(filled(cells)[0]))
            rows.append((number, cells if is_remark else (*padded, label)))
    return replace(sheet, rows=rows, added={width: heading})


def _find_titles(sheet: Sheet, header_index: int, asked: ReadingOptions) -> list[int]:
    """Find the positions of the sections' titles among the rows. The first stands above all the data."""
    rows = sheet.rows
    header = rows[header_index][1] if header_index >= 0 else ()
    if headings.parse(" ".join(header)).sex:
        # "Girls, Count" and later "Boys, Count".
        keys = list(map(blocks.plain_key, header))
        again = [p for p in range(header_index + 1, len(rows)) if list(map(blocks.plain_key, rows[p][1])) == keys]
        if again:
            return [header_index, *again]
    if all(len(filled(cells)) == 1 for _, cells in rows[max(header_index, 0) :][:_JUDGED_ROWS]):
        return _titles_in_list(rows, header_index)
    if _lone_cell(rows, header_index + 1):
        return _titles_below_header(sheet, header_index, asked)
    if not _lone_cell(rows, header_index - 1):
        return []
    # The first title stands above the header, so the others do too unless they are plainly titles.
    later = [p for p in _above_data(rows, header_index) if rows[p + 1][1] == header or _is_title(_lone_cell(rows, p))]
    if _is_title(_lone_cell(rows, header_index - 1)) or all(rows[place + 1][1] == header for place in later):
        return [header_index - 1, *later]
    return []


def _lone_cell(rows: list[Row], place: int) -> str:
    """Return a row's only cell, unless it is a total or the number of a page. Otherwise returns ""."""
    values = filled(rows[place][1]) if 0 <= place < len(rows) else []
    return values[0] if len(values) == 1 and not (TOTAL.fullmatch(values[0]) or PAGE.fullmatch(values[0])) else ""


def _above_data(rows: list[Row], header_index: int) -> list[int]:
    """List the rows below the header that hold a single cell and stand above a fuller row."""
    places = range(header_index + 1, len(rows) - 1)
    return [place for place in places if _lone_cell(rows, place) and len(filled(rows[place + 1][1])) > 1]


def _titles_in_list(rows: list[Row], header_index: int) -> list[int]:
    """Find the titles in a plain list, where only their words set them apart. Of two in a row, the second counts."""
    if not (list_has_sections(rows[header_index + 1 :]) or _is_title(_lone_cell(rows, header_index - 1))):
        return []
    places = range(max(header_index - 1, 0), len(rows) - 1)
    titles = {place for place in places if place != header_index and _is_title(_lone_cell(rows, place))}
    return sorted(place for place in titles if place + 1 not in titles)


def _titles_below_header(sheet: Sheet, header_index: int, asked: ReadingOptions) -> list[int]:
    """Tell titles from names that have nothing beside them: by their words, by gaps above them, or by asking."""
    rows = sheet.rows
    texts = {place: _lone_cell(rows, place) for place in _above_data(rows, header_index)}
    places = list(texts)
    if asked.sections or len(places) < 2:
        return places
    if worded := _titles_by_words(texts):
        return worded
    if share(texts.values(), has_first_name) > 0.3:
        return []
    after_gaps = {place for place in range(places[0] + 1, len(rows)) if _follows_gap(rows, place)}
    if after_gaps.issuperset(places[1:]) and places[0] + 1 not in after_gaps:
        return places
    # With two columns they are likelier names with no group.
    first_rows = [filled(rows[place + 1][1]) for place in places]
    if len(first_rows[0]) == 2 and not _stand_out(texts.values(), [cells[0] for cells in first_rows]):
        return []
    numbers = abridged_list([str(rows[place][0]) for place in places])
    text = f"Rows {numbers} hold a single cell. Are they names, or titles of groups?"
    raise question(sheet.label, text, "sections", {True: "Titles of groups", False: "Names"})


def _stand_out(lone_cells: Iterable[str], names: Iterable[str]) -> bool:
    """Say whether the lone cells are single words among full names."""
    return not any(" " in cell for cell in lone_cells) and all(" " in name for name in names)


def _titles_by_words(texts: dict[int, str]) -> list[int]:
    """List the lone cells that are titles, if the first and another are worded so. The rest may be too, or be names."""
    worded = [place for place, text in texts.items() if _is_worded_as_title(text)]
    if len(worded) < 2 or worded[0] != min(texts):
        return []
    has_names = len(worded) < len(texts) / 2 or any(map(has_first_name, texts.values()))
    return worded if has_names else list(texts)


def _is_worded_as_title(text: str) -> bool:
    return _is_title(text) or is_prose(text) or headings.parse(text).has("group") or bool(blocks.group_in(text))


def _follows_gap(rows: list[Row], place: int) -> bool:
    """Say whether an empty row or a total stands right above a row."""
    return rows[place][0] > rows[place - 1][0] + 1 or TOTAL.fullmatch(filled(rows[place - 1][1])[0]) is not None
