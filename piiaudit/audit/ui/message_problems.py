"""Shows the questions and errors of an audit of real messages in place, naming controls instead of options."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from piiaudit.errors import InputError, Question
from piiaudit.ui import file_questions, state, widgets

PERSON_COLUMN = "Whose message it is"
OTHER_COLUMNS = "Other people, such as staff"
OUTPUT_COLUMN = "Column of the output"
JOIN = "Join it to the messages by"

_IN_THE_APP = {
    "so nothing was run": "so there is nothing to run",
    "Check that --names is": "Check that the file in step 1 is",
    "Check that --redacted names": "Check that step 3 has",
    "with --name-column A+B": "in step 1",
    "Use --redacted-join rows": "Join it by row",
    "Give --redacted-join a heading, or rows": f"Choose another under “{JOIN}”",
    "--names": "step 1",
    "--redacted": "step 3",
    "--redacted-column": f"“{OUTPUT_COLUMN}”",
    "--text-column": "“Text”",
    "--person-column": f"“{PERSON_COLUMN}”",
    "--other-column": f"“{OTHER_COLUMNS}”",
    "--person-label": "“Other labels that mark a person”",
    "--message-break": "step 2",
}
_OPTION = re.compile("|".join(rf"{re.escape(phrase)}(?![\w-])" for phrase in _IN_THE_APP))


def in_app_words(message: str) -> str:
    """Replace the command line's options in a message by the page's steps and controls."""
    return _OPTION.sub(lambda option: _IN_THE_APP[option[0]], message)


@contextmanager
def problems_in_place(key: str) -> Iterator[None]:
    """Show a question or an error in the block, and go on. An answer sets the control `KEY.FIELD` of each field."""
    try:
        yield
    except Question as question:
        file_questions.ask(key, question, partial(_store_answer, key))
    except InputError as error:
        st.error(widgets.escape(in_app_words(str(error))))


def _store_answer(key: str, fields: dict[str, Any]) -> None:
    for field, value in fields.items():
        state.remember(f"{key}.{field}", value)
