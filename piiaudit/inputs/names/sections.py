"""Sheets that are divided by titles, such as "Girls:" above some rows and "Boys:" above others."""

import re
from collections.abc import Sequence
from dataclasses import replace

from piiaudit.errors import Question
from piiaudit.inputs.files import some
from piiaudit.inputs.names import blocks, headings
from piiaudit.inputs.names.columns import Columns, choice
from piiaudit.inputs.names.contents import has_first_name, has_surname, share
from piiaudit.inputs.names.headings import NAMES, SEXES
from piiaudit.inputs.sheets import Row, Sheet
from piiaudit.inputs.tables import TOTAL, filled

PAGE = re.compile("(?:page|seite|página) [0-9]+(?: ?(?:of|von|de|sur|/) ?[0-9]+)?", re.IGNORECASE)
_PARTICLES = re.compile(r"\b(d[aeiou]s?|de[lnr]|della|v[ao]n|te[nr]?|l[aeo]s?|y|e|bint?|ibn|[ae]l)\b")


def is_prose(text: str) -> bool:
    """A title or remark, which nobody is called."""
    found = _PARTICLES.sub("", text).split()
    if len(found) < 2:
        return text.endswith(":")
    heading = headings.parse(text)
    mixed = any(word.islower() for word in found) and not text.islower()
    worded = heading.has(*NAMES, "thing") and not has_first_name(text)
    return mixed or worded or re.search(r"[\d:]", text) is not None


def _is_title(text: str) -> bool:
    """Plainly one, wherever it stands."""
    heading = headings.parse(text)
    if text.endswith(":") or (heading.has(*NAMES) and heading.unknown and is_prose(text) and " " in text):
        return True
    if heading.sex and not heading.unknown:
        return not (has_first_name(text) or has_surname(text, 3000))
    return bool(heading.sex) and heading.has(*NAMES)


def in_list(rows: list[Row]) -> bool:
    """Whether a plain list begins with one of several sections."""
    first = next((place for place, (_, cells) in enumerate(rows[:5]) if _is_title(filled(cells)[0])), None)
    if first is None or not all(is_prose(filled(cells)[0]) for _, cells in rows[:first]):
        return False
    after = [filled(cells)[0] for _, cells in rows[first + 1 : first + 2]]
    if any(headings.parse(text).is_name and not headings.parse(text).sex for text in after):
        return False
    return any(_is_title(filled(cells)[0]) for _, cells in rows[first + 2 :])


def label(sheet: Sheet, header_row: int, asked: Columns) -> Sheet | None:
    """The sheet with a column in place of the titles, if it has at least two sections."""
    rows = sheet.rows
    at = next((place for place, row in enumerate(rows[:header_row]) if row[0] == header_row), -1)
    if asked.sections is False or (header_row and at < 0):
        return None
    header = rows[at][1] if at >= 0 else ()
    titles = _find_titles(sheet, at, asked)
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
        if len(kinds := {kind for kind, _, _ in split.values()}) == 1 and all(rest for _, _, rest in split.values()):
            title, labels = kinds.pop(), {place: rest.strip() for place, (_, _, rest) in split.items()}
    width = max(len(cells) for _, cells in rows)

    def padded(cells: Sequence[str], last: str) -> tuple[str, ...]:
        return (*cells, *[""] * (width - len(cells)), last)

    labelled, current = [], ""
    for place, (number, cells) in enumerate(rows):
        current = labels.get(place, current)
        if cells == header or place == at:
            labelled.append((number, padded(cells, title)))
        elif place not in labels:
            is_remark = place < at or not current or (len(filled(cells)) == 1 and is_prose(filled(cells)[0]))
            labelled.append((number, cells if is_remark else padded(cells, current)))
    return replace(sheet, rows=labelled, added={width: title})


def _find_titles(sheet: Sheet, at: int, asked: Columns) -> list[int]:
    """Their positions among the rows. The first stands above all the data."""
    rows = sheet.rows
    header = rows[at][1] if at >= 0 else ()
    if any(headings.parse(cell).has(*SEXES) for cell in header):
        # "Girls, Count" and later "Boys, Count".
        keys = list(map(blocks.plain_key, header))
        again = [p for p in range(at + 1, len(rows)) if list(map(blocks.plain_key, rows[p][1])) == keys]
        if again and blocks.group_in(" ".join(header)):
            return [at, *again]

    def lone(place: int) -> str:
        found = filled(rows[place][1]) if 0 <= place < len(rows) else []
        return found[0] if len(found) == 1 and not (TOTAL.fullmatch(found[0]) or PAGE.fullmatch(found[0])) else ""

    width = max(len(filled(cells)) for _, cells in rows[max(at, 0) :][:200])
    if width == 1:
        if not (in_list(rows[at + 1 :]) or _is_title(lone(at - 1))):
            return []
        found = [place for place in range(max(at - 1, 0), len(rows) - 1) if place != at and _is_title(lone(place))]
        return [place for place in found if place + 1 not in found]
    if not lone(at + 1) and not lone(at - 1):
        return []
    found = [p for p in range(at + 1, len(rows) - 1) if lone(p) and len(filled(rows[p + 1][1])) > 1]
    if not lone(at + 1):
        found = [place for place in found if rows[place + 1][1] == header or _is_title(lone(place))]
        return [at - 1, *found] if all(rows[p + 1][1] == header for p in found) or _is_title(lone(at - 1)) else []
    if len(found) < 2 or not all(map(lone, range(at + 1, found[0]))) or asked.sections:
        return found if asked.sections else []
    texts = list(map(lone, found))
    plain = [p for p in found if _is_title(lone(p)) or is_prose(lone(p)) or headings.parse(lone(p)).has("group")]
    if found[0] in plain and len(plain) > 1:
        return plain if len(plain) < len(found) / 2 or share(texts, has_first_name) else found

    def apart(place: int) -> bool:
        return rows[place][0] > rows[place - 1][0] + 1 or TOTAL.fullmatch(filled(rows[place - 1][1])[0]) is not None

    data = [place for place in range(found[0] + 2, min(len(rows), 200)) if not lone(place) and not lone(place - 1)]
    if share(texts, has_first_name) > 0.3 or not data:
        return []
    if (all(map(apart, found[1:])) and not all(map(apart, data))) or all(map(blocks.group_in, texts)):
        return found
    stand_out = not any(" " in text for text in texts) and all(
        " " in filled(rows[p][1])[0] for p in (found[0] + 1, *data)
    )
    if width == 2 and not stand_out:  # names with no group are likelier
        return []
    numbers = some([str(rows[place][0]) for place in found])
    choices = [choice("Titles of groups", "sections", True), choice("Names", "sections", False)]
    raise Question(sheet.label, f"Rows {numbers} hold a single cell. Are they names, or titles of groups?", choices)
