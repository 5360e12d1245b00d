"""Describes a helpdesk's export to the table reader."""

from functools import cache

from piiaudit.inputs.kinds import ANNOTATION_OPTIONS, ColumnRole, InputKind, RowSign
from piiaudit.inputs.message_words import words_of_kind
from piiaudit.inputs.sheets import IsHeading, Row
from piiaudit.inputs.tables import filled, heading_matcher

_MOST_WORDS_IN_A_HEADING = 4


@cache
def _matcher(*kinds: str) -> IsHeading:
    return heading_matcher(words_of_kind(*kinds))


def is_text_heading(heading: str) -> bool:
    """Say whether a heading, or the last part of a dotted path, is one that a column of messages has."""
    return _matcher("text")(heading.rpartition(".")[2])


def _is_other_heading(cell: str) -> bool:
    return _matcher("conversation", "sorting", "field", "id")(cell) or cell.strip().lower() in ("subject", "language")


def _judge_row(row: Row, below: list[Row]) -> RowSign:
    """Recognise what could be a message. It must never become a heading, since headings are stored and shown."""
    for cell in filled(row[1]):
        if len(cell.split()) > _MOST_WORDS_IN_A_HEADING or (" " in cell and cell.endswith((".", "!", "?"))):
            return RowSign.LIKE_DATA
    return RowSign.NOTHING


MESSAGE_FILES = InputKind(
    "messages",
    roles=(ColumnRole("text", also_headed=_matcher("text"), option="text_column"),),
    options=("message_break", *ANNOTATION_OPTIONS),
    picks_columns=False,
    free_text=True,
    long_cells=True,
    is_other_heading=_is_other_heading,
    judge_row=_judge_row,
)
