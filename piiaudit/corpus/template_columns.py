"""Reads the columns beside a table's templates: where each came from, its language, and its kind of text."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from piiaudit.corpus import languages
from piiaudit.corpus.model import Origin, Template
from piiaudit.corpus.template_syntax import show_template
from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.inputs.message_words import words_of_kind
from piiaudit.inputs.names import group_labels
from piiaudit.inputs.names.contents import Column
from piiaudit.inputs.names.personal_columns import holds_full_names, personal_data_in
from piiaudit.inputs.tables import heading_key, heading_matcher, heading_words

MESSAGE = "message_id"
LANGUAGE = "language"
FOUND_BY = "found_by"
REVIEWED = "reviewed"
# The columns that piiaudit writes when it makes templates of messages.
GENERATED_COLUMNS = ("template", MESSAGE, LANGUAGE, FOUND_BY, REVIEWED)
MOST_KINDS = 30
_YES = ("yes", "y", "true", "1", "x", "ja", "oui", "sí", "si", "wahr")

is_language = heading_matcher(languages.HEADINGS)


def is_kind_column(cells: pd.Series) -> bool:
    """Say whether a column sorts texts into kinds, as a channel or a topic does.

    It takes a known heading as well as a few short values, since a column such as `agent` holds people.
    """
    words = heading_words(str(cells.name))
    if len(words) > 1 and words[-1] == "name":  # as in "channel name"
        words.pop()
    if not words or words[-1] not in words_of_kind("sorting"):
        return False
    return can_split(cells) and not holds_personal_data(cells)


def holds_personal_data(cells: pd.Series) -> bool:
    """Say whether most of a column points at people. Single values of any other column still may."""
    column = Column(str(cells.name), cells.str.strip())
    no_names = Column("name", cells.map(lambda _: ""))
    return bool(personal_data_in(column, no_names)) or holds_full_names(column)


def can_split(cells: pd.Series) -> bool:
    """Say whether a column has a few short values, so that results can be split by it."""
    values = cells.str.strip().unique()
    return 1 < len(values) <= MOST_KINDS and max(map(len, values)) <= 60


def language_codes(cells: pd.Series) -> tuple[list[str], list[str]]:
    """Return the language code of each cell, and a note if some cells name no known language."""
    codes = {cell: languages.code_of(cell) for cell in cells.unique()}
    notes = []
    if unknown := [quoted(cell, 20) for cell, code in codes.items() if cell.strip() and not code]:
        notes.append(
            f"In column {quoted(str(cells.name))}, no language is known as {abridged_list(unknown, 3)}. There the text "
            "decided."
        )
    return cells.map(codes).tolist(), notes


def made_from_messages(columns: pd.DataFrame) -> bool:
    """Say whether a table's columns show that piiaudit made its templates from real messages."""
    return heading_key(FOUND_BY) in map(heading_key, columns)


def with_metadata(templates: Sequence[Template], columns: pd.DataFrame, label: str) -> tuple[list[Template], list[str]]:
    """Give each template the language, message, kinds and origin in its row of `columns`. Also returns notes."""
    headings = {
        name: column for column in columns for name in GENERATED_COLUMNS if heading_key(column) == heading_key(name)
    }
    if FOUND_BY in headings and REVIEWED not in headings:
        raise InputError(f"{label} has a column {FOUND_BY} but none called {REVIEWED}. Add it, with yes or no.")
    language_column = next(filter(is_language, columns), None)
    given_codes, notes = language_codes(columns[language_column]) if language_column else ([], [])
    codes = languages.identify([_without_other_pii(template) for template in templates], given_codes)

    # The other columns of a table that piiaudit made were chosen as kinds already.
    is_kind = can_split if FOUND_BY in headings else is_kind_column
    others = [column for column in columns if column not in headings.values() and column != language_column]
    kind_columns = [column for column in others if is_kind(columns[column])]

    cells = columns.map(str.strip)
    for column in kind_columns:
        cells[column], _ = group_labels.unify(cells[column])
    messages = _message_numbers(cells[headings[MESSAGE]]) if MESSAGE in headings else [""] * len(templates)
    described = []
    for template, code, message, (_, row) in zip(templates, codes, messages, cells.iterrows(), strict=True):
        kinds = tuple((column, row[column]) for column in kind_columns)
        described.append(replace(template, language=code, message=message, kinds=kinds, origin=_origin(row, headings)))
    return described, notes


def templates_table(templates: Sequence[Template]) -> pd.DataFrame:
    """Return the table of templates made from messages. Threads are numbered, since an id could lead to people."""
    thread_numbers: dict[object, int] = {}
    rows = []
    for position, template in enumerate(templates):
        assert template.origin
        cells = (
            show_template(template),
            thread_numbers.setdefault(template.message or position, len(thread_numbers) + 1),
            template.language,
            "+".join(template.origin.found_by),
            "yes" if template.origin.reviewed else "no",
        )
        rows.append(dict(zip(GENERATED_COLUMNS, cells, strict=True)) | dict(template.kinds))
    return pd.DataFrame(rows, columns=None if rows else GENERATED_COLUMNS)


def _message_numbers(ids: pd.Series) -> list[str]:
    """Replace the user's ids by numbers: an id may point at a person, and only which templates share it matters."""
    numbers = {message_id: str(number) for number, message_id in enumerate(dict.fromkeys(ids), 1)}
    return [numbers[message_id] if message_id else "" for message_id in ids]


def _origin(row: pd.Series, headings: dict[str, str]) -> Origin | None:
    if FOUND_BY not in headings:
        return None
    finders = tuple(finder.strip() for finder in row[headings[FOUND_BY]].split("+") if finder.strip())
    return Origin(finders, reviewed=row[headings[REVIEWED]].casefold() in _YES)


def _without_other_pii(template: Template) -> str:
    """Return a template's text less its slots, its other people and its other PII, which are in no language."""
    ranges_by_part = [list(ranges) for ranges in template.other_pii]
    for person in template.people:
        for mention in person:
            ranges_by_part[mention.part].append((mention.start, mention.end))
    pieces = []
    for part, ranges in zip(template.parts, ranges_by_part, strict=True):
        position = 0
        for start, end in sorted(ranges):
            pieces.append(part[position:start])
            position = max(position, end)
        pieces.append(part[position:])
    return " ".join(pieces)
