"""A word file is the review by word for the command line: a list that a user fills in, and that is then read back."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from piiaudit.engine.database import newer_version_error
from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted
from piiaudit.inputs.kinds import ColumnRole, InputKind
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.table_reader import read_table
from piiaudit.messages.word_decisions import WordDecision, check_word
from piiaudit.messages.word_queue import SampleWord
from piiaudit.presentation.spreadsheet import to_csv

WORDS_LISTED = 200
_FORMAT = 1
_COLUMNS = ("word", "decision", "now", "count", "example", "format")
_DECISIONS: dict[str, WordDecision] = {"name": "name", "keep": "keep"}
_NOW = {"kept": "stays, but may be a name", "slot": "is the slot, but may be no name", "replaced": "is replaced"}
_WORD_FILES = InputKind(
    "words", (ColumnRole("word", ("word",), required=True), ColumnRole("decision", ("decision",), required=True))
)


def write_word_file(path: Path, words: Sequence[SampleWord]) -> None:
    """Write a new file with a row for each word. Its `decision` is left for the user."""
    rows = []
    for word in words:
        example = word.examples[0]
        quotation = example.before + example.written + example.after
        rows.append((word.word, "", _NOW[word.treatment], word.count, quotation, _FORMAT))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(to_csv(pd.DataFrame(rows, columns=_COLUMNS)))


def read_word_file(path: Path) -> dict[str, WordDecision]:
    """Read the decisions in a word file. A row with none is passed over, and a user's own rows need no format."""
    table = read_table(path, _WORD_FILES, ReadingOptions())
    if any(cell.isdecimal() and int(cell) > _FORMAT for cell in table.frame.get("format", ())):
        raise newer_version_error(path.name)
    decisions: dict[str, WordDecision] = {}
    for row, word, written in table.frame[[table.roles["word"], table.roles["decision"]]].itertuples():
        if not written:
            continue
        if written.lower() not in _DECISIONS:
            raise table.error(row, f"{quoted(written)} is no decision. Write name or keep, or leave the cell empty.")
        try:
            check_word(word, decisions, _DECISIONS[written.lower()])
        except InputError as error:
            raise table.error(row, str(error)) from None
        decisions[word] = _DECISIONS[written.lower()]
    return decisions
