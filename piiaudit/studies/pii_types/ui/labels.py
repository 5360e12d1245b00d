"""Lets the user see and change a masker's label map. Changes are saved with the study and call no masker."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from piiaudit.engine.store import Run
from piiaudit.inputs.files import counted
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import attaching
from piiaudit.inputs.table_reader import read_table
from piiaudit.inputs.tables import TABLE_TYPES
from piiaudit.presentation.spreadsheet import to_csv
from piiaudit.studies.pii_types.columns import LABEL_MAP_FILES
from piiaudit.studies.pii_types.exports import CLAIM_WORDS, label_table
from piiaudit.studies.pii_types.labels import LabelOverride
from piiaudit.studies.pii_types.reading import changes_in, split_labels
from piiaudit.studies.pii_types.results import TypesResults, check_changes, save_changes, saved_changes
from piiaudit.ui import file_panels, source_picker, state, widgets
from piiaudit.ui.confirmation import confirmed_button
from piiaudit.ui.reading_panel import ROWS_SHOWN, ReadFile


def edit(run: Run, study: TypesResults, masker: str) -> None:
    """Draw one masker's label map as an editable table, with its download, upload and reset."""
    changes = saved_changes(run)
    maps = label_table(study)
    masker_map = maps[maps["masker"] == masker].drop(columns="masker").reset_index(drop=True)
    st.caption(
        widgets.escape(
            f"For each type, the labels of {masker} that count as correct. A label equal to the type always does. "
            "Double-click a cell to change it, and put commas between labels."
        )
    )
    # The key follows the saved changes, so that saved edits are not laid over the new table again.
    key = f"types.labels.{source_picker.short_hash(run.id, masker, changes)}"
    with st.form(key, border=False):
        edited = st.data_editor(
            masker_map,
            key=f"{key}.table",
            hide_index=True,
            disabled=["type"],
            column_config={
                "type": "Type",
                "labels": st.column_config.TextColumn("Labels", width="large"),
                "claimed": st.column_config.SelectboxColumn(
                    "Claimed",
                    options=list(CLAIM_WORDS.values()) if "unknown" in set(masker_map["claimed"]) else ["yes", "no"],
                    required=True,
                    help="Whether the masker offers to find this type. Those that it does not are marked †.",
                ),
            },
        )
        if st.form_submit_button("Save and score again"):
            save_changes(run, [*changes, *_differences(masker, masker_map, edited)])
            st.rerun()
    with st.container(horizontal=True):
        widgets.download_button("Label maps", to_csv(maps), "labels.csv")
        confirmed_button(
            "Go back to the built-in maps",
            "This discards your changes to the maps of every masker in this study. To keep a copy, download it first.",
            "Discard my changes",
            key=f"{key}.reset",
            action=partial(save_changes, run, []),
            disabled=not changes,
        )
    _upload(run, study, changes)


def _differences(masker: str, before: pd.DataFrame, after: pd.DataFrame) -> list[LabelOverride]:
    """Return a change for each row that the user edited."""
    claims = {word: claimed for claimed, word in CLAIM_WORDS.items()}
    pairs = zip(before.itertuples(index=False), after.fillna("").itertuples(index=False), strict=True)
    return [
        LabelOverride(masker, new.type, split_labels(new.labels), claims[new.claimed])
        for old, new in pairs
        if old != new
    ]


def _upload(run: Run, study: TypesResults, changes: list[LabelOverride]) -> None:
    path = state.persisted_upload("Or use a label map from a file", "types.labels.upload", list(TABLE_TYPES))
    upload = file_panels.file_panel("types.labels", path, partial(_read_file, study)) if path else None
    if upload and st.button("Use this file"):
        _, uploaded = upload
        save_changes(run, [*changes, *uploaded])
        st.rerun()


def _read_file(study: TypesResults, path: Path, options: ReadingOptions) -> ReadFile[list[LabelOverride]]:
    table = read_table(path, LABEL_MAP_FILES, options)
    with attaching(table.reading):
        changes = changes_in(table)
        check_changes(changes, study.maskers, study.cases)
    summary = f"{counted(len(changes), 'change')} to the label maps, from {table.source.label}."
    rows = [(change.masker or "All", change.type, ", ".join(change.labels)) for change in changes[:ROWS_SHOWN]]
    first = pd.DataFrame(rows, columns=["Masker", "Type", "Labels"])
    return ReadFile(changes, table.reading.updated(summary=summary), first)
