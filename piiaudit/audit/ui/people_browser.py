"""A list of the people in real messages, with the chosen one's passages beside it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from piiaudit.audit.results import word_meanings
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.exposure import other_names, worst_first
from piiaudit.audit.results.sentences import scored_targets
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.ui import current_audit, name_detail, page_frame
from piiaudit.audit.views import exposure, names, tables
from piiaudit.downloads import wordnet_files
from piiaudit.presentation.wording import count
from piiaudit.ui import state, widgets

TEXT_WITHHELD = (
    "This audit came without the text of its messages, so only their labels can be shown. To read the passages, open "
    "it where it was run, or ask for an audit file that includes the text."
)
_PEOPLE_SHOWN = 500
_MESSAGES_SHOWN = 30
_EXAMPLES = 10
# In this order and these widths, the first four fit on a screen that is 1,280 pixels wide.
_COLUMN_FORMATS = {
    "Name": st.column_config.TextColumn(width=130),
    exposure.STILL_NAMED_IN: st.column_config.NumberColumn(width=95, help="Messages in which the name is visible"),
    "Group": st.column_config.TextColumn(width=100),
    word_meanings.HEADING: st.column_config.TextColumn("Ordinary word", width=110),
    "Messages": st.column_config.NumberColumn(),
    "Miss rate": st.column_config.NumberColumn(format="percent"),
    "Unscored": st.column_config.NumberColumn(),
}


def browse_listed(masker: MaskerResults, outcomes: Outcomes, table: pd.DataFrame, key: str) -> None:
    """Draw a table from `exposure.people_table` beside the chosen person's messages in `outcomes`."""

    def cases_of(row: int) -> np.ndarray:
        return np.flatnonzero(outcomes.person == outcomes.people.index.get_loc(row))

    _browse(masker, outcomes, table, cases_of, key)


def others_table(masker: MaskerResults, others: Outcomes) -> tuple[pd.DataFrame, pd.Series]:
    """Return the table of the other people, and the name in each of their cases."""
    case_names = other_names(masker.audit.plan, others)
    return exposure.others_table(others, case_names), case_names


def browse_others(
    masker: MaskerResults, others: Outcomes, table: pd.DataFrame, case_names: pd.Series, key: str
) -> None:
    """Draw what `others_table` gave beside the chosen person's messages."""
    _browse(masker, others, table, lambda name: np.flatnonzero(case_names == name), key)


def _browse(
    masker: MaskerResults, outcomes: Outcomes, table: pd.DataFrame, cases_of: Callable[[Any], np.ndarray], key: str
) -> None:
    shown = table.head(_PEOPLE_SHOWN)
    if wordnet_files.is_ready():
        shown = tables.with_meanings(shown, word_meanings.meanings(shown["Name"]))
    rows = shown.index.tolist()

    def open_clicked() -> None:
        for position, _ in st.session_state[f"{key}.table"].selection.cells:
            state.remember(key, rows[position])

    left, right = st.columns(2, gap="medium")
    with left:
        widgets.table(
            shown,
            "people",
            download=table,
            key=f"{key}.table",
            height=min(390, 36 * len(shown) + 38),
            on_select=open_clicked,
            selection_mode="single-cell",
            column_order=[heading for heading in _COLUMN_FORMATS if heading in shown],
            column_config=_COLUMN_FORMATS,
        )
        if len(table) > _PEOPLE_SHOWN:
            st.caption(f"These are the first {_PEOPLE_SHOWN} of {len(table):,} people. The download has them all.")
    with right.container(gap="xsmall"):
        picker, headline = st.columns([2, 3], vertical_alignment="center")
        row = state.persisted_widget(
            picker.selectbox,
            "Look at one person",
            key=key,
            default=rows[0],
            options=rows,
            format_func=_labels(shown["Name"]).get,
            label_visibility="collapsed",
        )
        name = shown["Name"][row]
        cases = cases_of(row)
        headline.markdown(widgets.escape(exposure.person_headline(masker, name, outcomes, cases)))
        show_cases(masker, outcomes, cases, f"{key}.messages", most=_MESSAGES_SHOWN)
        if wordnet_files.is_ready():
            name_detail.show_senses(name, masker.audit.templates, height=75)
    page_frame.remember_viewed(masker, name)


def _labels(people: pd.Series) -> dict[Any, str]:
    """Label each person by name. Namesakes are numbered, since a list of choices knows them by their labels."""
    numbers = people.groupby(people).cumcount() + 1
    return {row: name if numbers[row] == 1 else f"{name} ({numbers[row]})" for row, name in people.items()}


def show_cases(masker: MaskerResults, outcomes: Outcomes, cases: np.ndarray, key: str, *, most: int) -> None:
    """Draw the passages of these cases, the worst first. Their download quotes no real message."""
    audit = current_audit.with_text(masker.audit)
    if audit.templates.text_withheld:
        st.info(TEXT_WITHHELD, icon=":material/visibility_off:")
    targets = outcomes.targets[worst_first(outcomes, cases)[:most]]
    scored = scored_targets(audit, masker.position, targets, masker.settings)
    as_written = masker.results.as_written
    is_short = len(scored) <= 3 and sum(len(case.text) for case in scored) < 700
    box = st.container(height="content" if is_short else 320, border=False)
    box.html(names.sentences_html(scored, as_written=as_written))
    if len(cases) > most:
        st.caption(f"These are {most} of {count(len(cases), 'case')}, the worst first.")
    widgets.download_csv(names.message_table(scored) if as_written else names.sentence_table(scored), "cases", key)


def missed_others_panel(masker: MaskerResults) -> None:
    """Offer examples in which somebody other than the audited person was missed, if there are any."""
    others = masker.other_people()
    if others is None or not others.missed.any():
        return
    key = page_frame.key(masker.results, f"missed others {masker.position}")
    title = f"Other people who were missed: {others.missed.sum():,} of {count(int(others.scored.sum()), 'case')}"
    panel = st.expander(title, key=key, on_change="rerun")
    if not panel.open:
        return
    with panel:
        st.caption("Here “the name” is that of somebody who is named beside the audited person, such as an agent.")
        missed = np.flatnonzero(others.missed)
        # A template comes back for many names, so the different ones take turns.
        turn = pd.Series(missed).groupby(others.template[missed]).cumcount()
        show_cases(masker, others, missed[np.argsort(turn, kind="stable")], f"{key}.cases", most=_EXAMPLES)
