"""A word file is the review by word for the command line: a list that a user fills in, and that is then read back."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted
from piiaudit.inputs.kinds import ColumnRole, InputKind
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.table_reader import read_table
from piiaudit.messages.word_decisions import WordDecision, check_word
from piiaudit.messages.word_queue import SampleWord
from piiaudit.presentation.spreadsheet import to_csv

WORDS_LISTED = 200
_COLUMNS = ("word", "decision", "now", "count", "example")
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
        rows.append((word.word, "", _NOW[word.treatment], word.count, example.before + example.written + example.after))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(to_csv(pd.DataFrame(rows, columns=_COLUMNS)))


def read_word_file(path: Path) -> dict[str, WordDecision]:
    """Read the decisions in a word file. A row with none is passed over."""
    table = read_table(path, _WORD_FILES, ReadingOptions())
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
