"""Shows the questions and errors of an audit of real messages in place, naming controls instead of options."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from piiaudit.errors import InputError
from piiaudit.ui import reading_panel, state

PERSON_COLUMN = "Whose message it is"
OTHER_COLUMNS = "Other people, such as staff"
OUTPUT_COLUMN = "Column of the output"
JOIN = "Join it to the messages by"

APP_WORDS = {
    "so nothing was run": "so there is nothing to run",
    "Check that --names is": "Check that the file in step 1 is",
    "Check that --redacted names": "Check that step 3 has",
    "with --name-column A+B": "in step 1",
    "Use --redacted-join rows": "Join it by row",
    "Give --redacted-join a heading, or rows": f"Choose another under “{JOIN}”",
    "--messages or --text-column": "step 2",
    "--message-encoding": "“Encoding”",
    "--names": "step 1",
    "--redacted": "step 3",
    "--redacted-column": f"“{OUTPUT_COLUMN}”",
    "--person-column": f"“{PERSON_COLUMN}”",
    "--other-column": f"“{OTHER_COLUMNS}”",
    "--person-label": "“Other labels that mark a person”",
} | reading_panel.APP_WORDS


@contextmanager
def problems_in_place(key: str) -> Iterator[None]:
    """Show a question or an error in the block, and go on. An answer sets the control `KEY.FIELD` of each field."""
    try:
        yield
    except InputError as problem:
        reading_panel.show_problem(key, problem, partial(_store_answer, key), APP_WORDS)


def _store_answer(key: str, fields: dict[str, Any]) -> None:
    for field, value in fields.items():
        state.remember(f"{key}.{field}", value)
