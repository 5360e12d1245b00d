"""Describes a helpdesk's export to the table reader."""

from functools import cache

from piiaudit.inputs.flags import ANNOTATION_OPTIONS
from piiaudit.inputs.kinds import ColumnRole, InputKind, RowSign
from piiaudit.inputs.message_words import words_of_kind
from piiaudit.inputs.messages import keys
from piiaudit.inputs.sheets import IsHeading, Row
from piiaudit.inputs.tables import filled, heading_matcher, heading_words

_MOST_WORDS_IN_A_HEADING = 4
_MOST_WORDS_IN_A_FIELD = 3
_FIELD_WORDS = frozenset(
    {"subject", "language", "date", "time", "timestamp", "created", "email", "role", "speaker", "employee"}
)


@cache
def _matcher(*kinds: str) -> IsHeading:
    return heading_matcher(words_of_kind(*kinds))


def is_text_heading(heading: str) -> bool:
    """Say whether a heading, or the last part of a dotted path, is one that a column of messages has."""
    return _matcher("text")(heading.rpartition(".")[2])


def _is_other_heading(cell: str) -> bool:
    words = heading_words(cell)
    if not 0 < len(words) <= _MOST_WORDS_IN_A_FIELD or "@" in cell:
        return False
    # The last word only, since "from Ada" and "email me" are messages.
    is_field = words[-1] in _FIELD_WORDS | words_of_kind("own", "staff") or words[0] == "created"
    return is_field or _matcher("conversation", "sorting", "field", "id")(cell) or keys.is_message(cell)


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
