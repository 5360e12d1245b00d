"""The columns beside a table's templates: where each came from, its language, and its kind of text."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from piiaudit.corpus import languages
from piiaudit.corpus.model import Origin, Template
from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted, some
from piiaudit.inputs.message_words import listed
from piiaudit.inputs.names.contents import Column
from piiaudit.inputs.names.personal_columns import holds
from piiaudit.inputs.tables import heading_key, heading_words, one_of

MESSAGE, LANGUAGE, FOUND_BY, REVIEWED = "message_id", "language", "found_by", "reviewed"
OWN = ("template", MESSAGE, LANGUAGE, FOUND_BY, REVIEWED)
MOST_KINDS = 30
_YES = ("yes", "y", "true", "1", "x", "ja", "oui", "sí", "si", "wahr")

is_language = one_of(languages.HEADINGS)


def sorts_text(cells: pd.Series) -> bool:
    """By its heading, since another column may hold people as `agent` does, and by its few short values."""
    words = heading_words(str(cells.name))
    if not words or words[-2 if words[-1] == "name" and words[1:] else -1] not in listed("sorting"):
        return False
    column = Column(str(cells.name), cells.str.strip())
    return can_split(cells) and not holds(column, Column("name", cells.map(lambda _: ""))) and not column.people


def can_split(cells: pd.Series) -> bool:
    values = cells.str.strip().unique()
    return 1 < len(values) <= MOST_KINDS and max(map(len, values)) <= 60


def language_codes(cells: pd.Series) -> tuple[list[str], list[str]]:
    """For each cell, and a note on those that name no language."""
    codes = {cell: languages.code_of(cell) for cell in cells.unique()}
    odd = [quoted(cell, 20) for cell, code in codes.items() if cell.strip() and not code]
    note = f"In column {quoted(str(cells.name))}, no language is known as {some(odd, 3)}. There the text decided."
    return cells.map(codes).tolist(), [note] * bool(odd)


def made_from_messages(columns: pd.DataFrame) -> bool:
    return heading_key(FOUND_BY) in map(heading_key, columns)


def described(templates: Sequence[Template], columns: pd.DataFrame, label: str) -> tuple[list[Template], list[str]]:
    """`columns` has a row for each template. With notes for the user."""
    own = {name: column for column in columns for name in OWN if heading_key(column) == heading_key(name)}
    spoken = next(filter(is_language, columns), None)
    given, notes = language_codes(columns[spoken]) if spoken else ([], [])
    codes = languages.identify([_plain(template) for template in templates], given)
    generated = FOUND_BY in own
    others = [column for column in columns if column not in own.values() and column != spoken]
    kinds = [column for column in others if (can_split if generated else sorts_text)(columns[column])]
    if generated and REVIEWED not in own:
        raise InputError(f"{label} has a column {FOUND_BY} but none called {REVIEWED}. Add it, with yes or no.")
    found = []
    for template, code, (_, row) in zip(templates, codes, columns.map(str.strip).iterrows(), strict=True):
        origin = None
        if generated:
            finders = tuple(filter(None, map(str.strip, row[own[FOUND_BY]].split("+"))))
            origin = Origin(finders, row[own[REVIEWED]].casefold() in _YES)
        message = row[own[MESSAGE]] if MESSAGE in own else ""
        pairs = tuple((column, row[column]) for column in kinds)
        found.append(replace(template, language=code, message=message, kinds=pairs, origin=origin))
    # An id of the user's may point at a person, and only which templates share it matters.
    numbers = {key: str(number) for number, key in enumerate(dict.fromkeys(one.message for one in found), 1) if key}
    return [replace(one, message=numbers.get(one.message, "")) for one in found], notes


def _plain(template: Template) -> str:
    """Without other PII, which is in no language."""
    pieces = []
    for part, ranges in zip(template.parts, template.other_pii, strict=True):
        edges = [0, *(edge for pair in ranges for edge in pair), len(part)]
        pieces += [part[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return " ".join(pieces)
