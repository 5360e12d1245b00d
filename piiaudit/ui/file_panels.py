"""Reads uploads of names and of precomputed results, which several pages take, in the panel that every upload has."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import pandas as pd
import streamlit as st

from piiaudit.corpus.name_files import rows_from
from piiaudit.errors import InputError
from piiaudit.inputs.names.controls import name_controls
from piiaudit.inputs.names.rows import Rows
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import attaching, understood_before
from piiaudit.inputs.sources import DecodedFile, open_source
from piiaudit.maskers.base import Failure
from piiaudit.maskers.recorded.precomputed_results import Answer, read_results
from piiaudit.ui import source_picker
from piiaudit.ui.reading_panel import ROWS_SHOWN, ReadFile, reading_panel

Content = TypeVar("Content")


def file_panel(
    key: str, path: Path, read: Callable[[Path, ReadingOptions], ReadFile[Content]]
) -> tuple[ReadingOptions, Content] | None:
    """Draw the `reading_panel` of a stored upload. Another file starts with no corrections."""
    key = f"{key}.{source_picker.file_version(path)}.reading"
    return reading_panel(key, ReadingOptions, lambda options: read(path, options))


def names_panel(key: str, path: Path, *, with_counts: bool = True) -> tuple[ReadingOptions, Rows] | None:
    """Draw the panel of a file of names. Without `with_counts` each row is one person, so no column is a count."""
    settled = {} if with_counts else {"count": "", "shares": ()}

    def read(path: Path, options: ReadingOptions) -> ReadFile[tuple[ReadingOptions, Rows]]:
        options = options.model_copy(update=settled)
        try:
            rows = _rows(path, options.model_dump_json())
        except InputError as error:
            so_far = understood_before(error)
            error.reading = so_far.updated(more_controls=name_controls(so_far, options, with_counts=with_counts))
            raise
        reading = rows.reading.updated(
            summary=rows.reading.sentence(),
            first_rows=rows.table.reading.first_rows,
            more_controls=name_controls(rows.reading, options, with_counts=with_counts),
        )
        return ReadFile((options, rows), reading, _first_names(rows))

    upload = file_panel(key, path, read)
    if upload is None:
        return None
    _, options_and_rows = upload
    return options_and_rows


def _first_names(rows: Rows) -> pd.DataFrame:
    first = rows.frame.head(ROWS_SHOWN)
    columns = {"Name": first["name"].tolist()} | {group: first[group].tolist() for group in rows.attributes}
    if "count" in first:
        columns["Count"] = first["count"].tolist()
    return pd.DataFrame(columns | {share: rows.table.frame[share].head(ROWS_SHOWN).tolist() for share in rows.shares})


# An upload's path holds a hash of its content, so the path is enough of a key.
@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the names…")
def _rows(path: Path, options_json: str) -> Rows:
    options = ReadingOptions.model_validate_json(options_json)
    return rows_from(_opened(path, options.encoding), options)


@st.cache_resource(max_entries=4, ttl="1h", show_spinner=False)
def _opened(path: Path, encoding: str | None) -> DecodedFile:
    return open_source(path, encoding)


def results_panel(key: str, path: Path) -> dict[str, str] | None:
    """Draw the panel of a file of results. Return the corrections as options of the masker's spec."""
    upload = file_panel(key, path, _read_results)
    if upload is None:
        return None
    options, _ = upload
    given = {field: str(value) for field, value in options.model_dump(exclude={"where"}).items()}
    if options.where:
        given["where"] = options.where[0]
    return given


def _read_results(path: Path, options: ReadingOptions) -> ReadFile[None]:
    results = read_results(path, source_picker.file_version(path), options)
    if len(options.where) > 1:
        with attaching(results.reading):
            raise InputError("The rows of a file of results can be chosen by only one value. Remove the others.")
    first = [(key, _described(results.answers[key])) for key in list(results.answers)[:ROWS_SHOWN]]
    return ReadFile(None, results.reading, pd.DataFrame(first, columns=["Id", "Result"]))


def _described(answer: Answer) -> str:
    if isinstance(answer, Failure):
        return f"Failed: {answer.reason}"
    if isinstance(answer, str):
        return answer
    return ", ".join(detection.label for detection in answer) or "Nothing was found"
