"""Rearranges sheets that are divided by titles, such as "Girls:" above some rows and "Boys:" above others."""

import re
from collections.abc import Sequence
from dataclasses import replace

from piiaudit.errors import Question
from piiaudit.inputs.files import abridged_list
from piiaudit.inputs.names import blocks, headings
from piiaudit.inputs.names.contents import has_first_name, has_surname, share
from piiaudit.inputs.names.headings import NAMES, SEXES
from piiaudit.inputs.options import ReadingOptions, answer_setting
from piiaudit.inputs.sheets import Row, Sheet
from piiaudit.inputs.tables import TOTAL, filled

PAGE = re.compile("(?:page|seite|página) [0-9]+(?: ?(?:of|von|de|sur|/) ?[0-9]+)?", re.IGNORECASE)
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
    header = rows[header_index][1] if header_index >= 0 else ()
    titles = _find_titles(sheet, header_index, asked)
    if len(titles) < 2:
        return None
    texts = {place: " ".join(filled(rows[place][1])) for place in titles}
    if len(set(texts.values())) == 1:
        # A report's title on every page. Above the header, it is left out with a note.
        return replace(
            sheet, rows=[*(rows[place] for place in titles), *(r for p, r in enumerate(rows) if p not in texts)]
        )
    groups = {place: blocks.group_in(text) for place, text in texts.items()}
    title = "Section"
    if all(groups.values()) and len(set(groups.values())) > 1:
        labels = {place: group or "" for place, group in groups.items()}
        title = blocks.group_heading(list(labels.values()), title)
    else:
        labels = {place: text.rstrip(": ") for place, text in texts.items()}
        # "Manager: Sara Wong" says what the titles are, and so whether they identify people.
        split = {place: text.partition(":") for place, text in labels.items()}
        kinds = {kind for kind, _, _ in split.values()}
        if len(kinds) == 1 and all(rest for _, _, rest in split.values()):
            title = kinds.pop()
            labels = {place: rest.strip() for place, (_, _, rest) in split.items()}
    width = max(len(cells) for _, cells in rows)

    def padded(cells: Sequence[str], last: str) -> tuple[str, ...]:
        return (*cells, *[""] * (width - len(cells)), last)

    labelled: list[Row] = []
    current = ""
    for place, (number, cells) in enumerate(rows):
        current = labels.get(place, current)
        if cells == header or place == header_index:
            labelled.append((number, padded(cells, title)))
        elif place not in labels:
            is_remark = place < header_index or not current or (len(filled(cells)) == 1 and is_prose(filled(cells)[0]))
            labelled.append((number, cells if is_remark else padded(cells, current)))
    return replace(sheet, rows=labelled, added={width: title})


def _find_titles(sheet: Sheet, header_index: int, asked: ReadingOptions) -> list[int]:
    """Find the positions of the sections' titles among the rows. The first stands above all the data."""
    rows = sheet.rows
    header = rows[header_index][1] if header_index >= 0 else ()
    if any(headings.parse(cell).has(*SEXES) for cell in header):
        # "Girls, Count" and later "Boys, Count".
        keys = list(map(blocks.plain_key, header))
        again = [p for p in range(header_index + 1, len(rows)) if list(map(blocks.plain_key, rows[p][1])) == keys]
        if again and blocks.group_in(" ".join(header)):
            return [header_index, *again]

    def lone(place: int) -> str:
        values = filled(rows[place][1]) if 0 <= place < len(rows) else []
        return values[0] if len(values) == 1 and not (TOTAL.fullmatch(values[0]) or PAGE.fullmatch(values[0])) else ""

    width = max(len(filled(cells)) for _, cells in rows[max(header_index, 0) :][:200])
    if width == 1:
        if not (list_has_sections(rows[header_index + 1 :]) or _is_title(lone(header_index - 1))):
            return []
        candidates = [
            place
            for place in range(max(header_index - 1, 0), len(rows) - 1)
            if place != header_index and _is_title(lone(place))
        ]
        return [place for place in candidates if place + 1 not in candidates]
    if not lone(header_index + 1) and not lone(header_index - 1):
        return []
    candidates = [p for p in range(header_index + 1, len(rows) - 1) if lone(p) and len(filled(rows[p + 1][1])) > 1]
    if not lone(header_index + 1):
        candidates = [place for place in candidates if rows[place + 1][1] == header or _is_title(lone(place))]
        return (
            [header_index - 1, *candidates]
            if all(rows[p + 1][1] == header for p in candidates) or _is_title(lone(header_index - 1))
            else []
        )
    if len(candidates) < 2 or not all(map(lone, range(header_index + 1, candidates[0]))) or asked.sections:
        return candidates if asked.sections else []
    texts = list(map(lone, candidates))
    plain = [p for p in candidates if _is_title(lone(p)) or is_prose(lone(p)) or headings.parse(lone(p)).has("group")]
    if candidates[0] in plain and len(plain) > 1:
        return plain if len(plain) < len(candidates) / 2 or share(texts, has_first_name) else candidates

    def apart(place: int) -> bool:
        return rows[place][0] > rows[place - 1][0] + 1 or TOTAL.fullmatch(filled(rows[place - 1][1])[0]) is not None

    data = [place for place in range(candidates[0] + 2, min(len(rows), 200)) if not lone(place) and not lone(place - 1)]
    if share(texts, has_first_name) > 0.3 or not data:
        return []
    if (all(map(apart, candidates[1:])) and not all(map(apart, data))) or all(map(blocks.group_in, texts)):
        return candidates
    stand_out = not any(" " in text for text in texts) and all(
        " " in filled(rows[p][1])[0] for p in (candidates[0] + 1, *data)
    )
    if width == 2 and not stand_out:  # names with no group are likelier
        return []
    numbers = abridged_list([str(rows[place][0]) for place in candidates])
    choices = [answer_setting("Titles of groups", "sections", True), answer_setting("Names", "sections", False)]
    raise Question(sheet.label, f"Rows {numbers} hold a single cell. Are they names, or titles of groups?", choices)
