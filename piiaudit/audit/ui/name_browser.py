"""A list of names with the chosen one's sentences and meanings beside it."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from piiaudit.audit.results import word_meanings
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.sentences import sentences_of_name
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.ui import name_detail, page_frame, people_browser
from piiaudit.audit.views import exposure, names, tables
from piiaudit.downloads import wordnet_files
from piiaudit.ui import clicks, state, widgets

_NAMES_SHOWN = 500


def browse(
    masker: MaskerResults, outcomes: Outcomes, table: pd.DataFrame, rates: Sequence[str], key: str
) -> tuple[int, Any]:
    """Draw a table of names beside one name's sentences. Return that name's row, and the container under them.

    `table` is indexed by row of the name set, and its columns `rates` hold miss rates, this masker's first.
    """
    shown = table.head(_NAMES_SHOWN)
    spellings = masker.audit.names.table["name"]

    def open_clicked() -> None:
        for row, _ in st.session_state[f"{key}.table"].selection.cells:
            state.remember(key, shown.index[row])

    left, right = st.columns(2, gap="small")
    with left:
        widgets.table(
            shown,
            "names",
            download=table,
            key=f"{key}.table",
            height=min(390, 36 * len(shown) + 38),
            on_select=open_clicked,
            selection_mode="single-cell",
            column_config=_column_formats(shown.columns, rates),
        )
        if len(table) > _NAMES_SHOWN:
            st.caption(f"These are the first {_NAMES_SHOWN} of {len(table):,} names. The download has them all.")
    with right.container(gap="xsmall"):
        picker, headline = st.columns([2, 3], vertical_alignment="center")
        row = state.persisted_widget(
            picker.selectbox,
            "Look at one name",
            key=key,
            default=shown.index[0],
            options=shown.index,
            format_func=spellings.get,
            label_visibility="collapsed",
        )
        scored = sentences_of_name(masker.audit, masker.position, outcomes, row, masker.settings)
        headline.markdown(widgets.escape(names.name_headline(spellings[row], masker.title, scored)))
        if wordnet_files.is_ready():
            name_detail.show_senses(spellings[row], masker.audit.templates, height=75)
        name_detail.list_sentences(scored, f"{key}.sentences", height=235)
    page_frame.remember_viewed(masker, spellings[row])
    return int(row), right


def _column_formats(headings: Sequence[str], rates: Sequence[str]) -> dict[str, Any]:
    """Keep the first columns narrow, so that they all fit on a screen that is 1,280 pixels wide."""
    columns = st.column_config
    groupings = [heading for heading in headings if heading.startswith("Associated with (")]
    formats: dict[str, Any] = {
        heading: columns.TextColumn(
            heading.removeprefix("Associated with (").removesuffix(")").capitalize(),
            width=70 if position else 105,
            help=heading,
        )
        for position, heading in enumerate(groupings)
    }
    formats |= {
        "Name": columns.TextColumn(width=90),
        "People": columns.NumberColumn(format="%,.0f", width=70, help="Those in the whole table who have the name"),
        "People missed": columns.NumberColumn(
            "Missed", format="localized", width=70, help="People times miss rate, rounded"
        ),
        word_meanings.HEADING: columns.TextColumn(
            "Ordinary word", width=115, help="Its commonest meaning other than a person, in WordNet"
        ),
    }
    formats |= {heading: columns.NumberColumn(format="percent") for heading in rates[1:]}
    formats[rates[0]] = columns.NumberColumn("Miss rate", format="percent", width=68)
    return formats


def show_names_behind(masker: MaskerResults, outcomes: Outcomes, about: str, by: str = "", label: str = "") -> None:
    """Answer a click with the names in `outcomes`, or those of the group that a chart shows under `label`."""
    if group := tables.group_with_label(masker.results, by, label):
        outcomes = outcomes.of_people(outcomes.groups(by) == group)

    def draw() -> None:
        title = " · ".join(part for part in (masker.title, label, about) if part)
        st.markdown(f"**{widgets.escape(title)}**")
        key = page_frame.key(masker.results, f"behind {hash(title)}")
        if not outcomes.scored.any():
            st.write(f"No {masker.results.text_noun} was scored here.")
        elif outcomes.as_written:
            people_browser.browse_listed(masker, outcomes, exposure.people_table(outcomes), key)
        else:
            table = tables.with_meanings(tables.name_rates_table(outcomes), name_detail.meanings_of(masker.results))
            browse(masker, outcomes, table, ["Miss rate"], key)

    clicks.show_in_dialog(draw)
