"""The controls that draw people from a table, with an account of who is tested."""

import pandas as pd
import streamlit as st

from piiaudit.audit.creation import draw_people
from piiaudit.audit.setup import Setup
from piiaudit.corpus.model import NameSet, Selection
from piiaudit.corpus.people import People
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count
from piiaudit.ui import state, widgets


def draw_controls(key: str) -> Selection:
    """Ask how many people to draw from each group, and with which seed."""
    left, right = st.columns(2, gap="large")
    per_group = state.persisted_widget(
        left.number_input,
        "People per group",
        key=f"{key}.people",
        value=None,
        min_value=1,
        step=1,
        placeholder="Automatic",
        help="Automatic uses a short list whole, and takes from a long one as many as the policy needs.",
    )
    explanation = "The same seed always draws the same people."
    seed = state.persisted_widget(
        right.number_input, "Seed", key=f"{key}.seed", default=0, min_value=0, help=explanation
    )
    return Selection(unit="person", per_group=per_group, seed=seed or 0)


def cached_draw(setup: Setup, everyone: People) -> tuple[Setup, NameSet]:
    """Draw the people that a set-up asks for, once for each set-up."""
    return _draw(setup.model_dump_json(), setup, everyone)


# A file's path, which is in the set-up, holds a hash of its content.
@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Drawing the people…")
def _draw(setup_json: str, _setup: Setup, _everyone: People) -> tuple[Setup, NameSet]:
    return draw_people(_setup, _everyone)


def size_sentence(names: NameSet) -> str:
    """Say how many people are tested, and how many they stand for."""
    assert names.population
    distinct = count(names.table["name"].nunique(), "different name")
    if (names.table["weight"] == 1).all():
        return f"All {count(names.population.people, 'person')} are tested. They have {distinct}."
    return (
        f"{count(len(names.table), 'person')} are drawn to stand for all {names.population.people:,}. "
        f"They have {distinct}."
    )


def show_who_is_tested(key: str, names: NameSet, min_group: int) -> None:
    """Draw a table of each group's people, and how many of them are tested."""
    assert names.population
    rows = []
    for by in names.attributes:
        tested_by_group = names.table[by].value_counts()
        for group, people in names.population.groups[by].items():
            tested = int(tested_by_group.get(group, 0))
            label = group_label(group, by)
            if tested < min_group:
                label += " (small)"
            rows.append((by, label, people, tested))
    if rows:
        numbers = dict.fromkeys(("People", "Tested"), st.column_config.NumberColumn(format="localized"))
        table = pd.DataFrame(rows, columns=["By", "Group", "People", "Tested"])
        widgets.table(table, "who is tested", key=f"{key}.tested", column_config=numbers)
