"""The controls that draw a name set from a table, with a live account of who is in and who is left out."""

from typing import Any

import pandas as pd
import streamlit as st

from piiaudit.audit import sizing
from piiaudit.audit.setup import Settings
from piiaudit.audit.views import sampling_charts
from piiaudit.corpus import matching, sampling
from piiaudit.corpus.counts import CountTable, Matching, from_names
from piiaudit.corpus.model import NameSet, Selection
from piiaudit.corpus.people import SHORT_LIST
from piiaudit.errors import InputError
from piiaudit.presentation.spreadsheet import to_csv
from piiaudit.presentation.wording import p_value
from piiaudit.ui import state, widgets

_METHODS = {
    "strata": "Matched strata (recommended)",
    "range": "A shared range of counts",
    "exponential": "Exponential draw, as in the 2022 paper",
    "none": "No matching",
}
_METHODS_HELP = """Maskers know common names better, so groups should have equally common names.

- **Matched strata**: each name has an about equally common partner in every other group.
- **A shared range**: only names whose counts lie in the range that all groups reach, or that you give.
- **Exponential draw**: other groups are drawn to look like the group with the rarest names. Names can repeat."""


def sampling_panel(
    key: str, pool: CountTable | NameSet, settings: Settings, *, uploaded: bool = False, advanced: Any = st
) -> tuple[Selection, NameSet]:
    """Show the controls and return what they select. Raises InputError, below the controls, if nothing is left."""
    table = pool if isinstance(pool, CountTable) else from_names(pool)
    # A plain list is the names that the user wants tested, whereas a table of bearers is there to be drawn from.
    first_method: Matching = "strata" if uploaded and isinstance(pool, CountTable) else table.recipe.matching
    summary = st.container()
    panel = advanced.expander("How the names are chosen", key=f"{key}.panel", on_change="rerun")
    with panel:
        # Each table has its own recipe, so it keeps its own choices.
        # Other built-in sets are a paper's, or hold all that there is.
        sized = (
            len(table.names) > SHORT_LIST
            if uploaded
            else table.recipe.matching == "strata" and bool(table.recipe.per_group)
        )
        selection = _controls(f"{key}.{table.title}", table, first_method, sized)
        if sized and selection.per_group is None:
            selection = _automatic(
                f"{table.title} {id(pool) * uploaded} {selection!r} {settings!r}", table, selection, settings
            )
        result = sampling_charts.spelled_out(sampling.sample(table, selection))
        if panel.open:
            _account(key, result)
    if result.kept.empty:
        raise InputError(sampling.explain_empty(result))
    summary.markdown(widgets.escape(sampling_charts.size_sentence(result)))
    if uploaded and (lost := int((result.fates["fate"] == sampling.NO_MATCH).sum())):
        summary.caption(
            f"Making the groups' names equally common leaves out {lost:,}. "
            "To keep them, choose “No matching” under Advanced, “How the names are chosen”."
        )
    return selection, result.names if isinstance(pool, CountTable) else sampling.subsample(pool, selection)


@st.cache_resource(max_entries=16, ttl="1h", show_spinner=False)
def _automatic(key: str, _table: CountTable, _selection: Selection, _settings: Settings) -> Selection:
    return sizing.automatic_selection(_table, _selection, _settings)


def _controls(key: str, table: CountTable, first_method: Matching, sized: bool) -> Selection:
    recipe, standard = table.recipe, Selection()
    chosen: dict[str, Any] = {}

    def number(field: str, label: str, default: int | None, **options: Any) -> None:
        # An emptied box falls back on the set's own value, which the placeholder then shows.
        options |= {"value": None, "step": 1} | ({} if default is None else {"placeholder": str(default)})
        value = state.persisted_widget(st.number_input, label, key=f"{key}.{field}", default=default, **options)
        if value not in (None, default):
            chosen[field] = value

    def percentage(field: str, label: str, low: int, high: int, explanation: str) -> None:
        default = round(getattr(standard, field) * 100)
        options = {"min_value": low, "max_value": high, "format": "%d%%", "help": explanation}
        chosen[field] = state.persisted_widget(st.slider, label, key=f"{key}.{field}", default=default, **options) / 100

    left, right = st.columns(2, gap="large")
    with left:
        label = "Names per group" if table.attributes else "Number of names"
        explanation = "More names give narrower intervals and a longer run."
        explanation += " Automatic takes as many as the policy needs, but leaves some for a follow-up." * sized
        default, placeholder = (None, "Automatic") if sized else (recipe.per_group, "All")
        number("per_group", label, default, min_value=1, placeholder=placeholder, help=explanation)
    with right:
        number("seed", "Seed", 0, min_value=0, help="The same seed always draws the same names.")

    left, right = st.columns(2, gap="large")
    if table.race is not None:
        with left:
            explanation = "A name is associated with a group if at least this share of its bearers belong to it."
            label = "Race threshold" if table.race_column == "race" else "Group threshold"
            percentage("race_threshold", label, 51, 100, explanation)
    if table.gender is not None:
        with left if table.race is None else right:
            explanation = "A name is associated with a gender if more than this share of its bearers have it."
            percentage("gender_threshold", "Gender threshold", 50, 99, explanation)

    if table.count is not None:
        left, middle, right = st.columns([2, 1, 1])
        if table.attributes:
            with left:
                options = {"options": list(_METHODS), "format_func": _METHODS.get, "help": _METHODS_HELP}
                label = "Make the groups' names equally common"
                method = state.persisted_widget(
                    st.selectbox, label, key=f"{key}.matching", default=first_method, **options
                )
            if method != recipe.matching:
                chosen["matching"] = method
        with middle:
            free = sized and recipe.min_count and "per_group" not in chosen
            default, placeholder = (None, "Automatic") if free else (recipe.min_count, "No limit")
            number("min_count", "Fewest bearers", default, min_value=0, placeholder=placeholder)
        with right:
            number("max_count", "Most bearers", recipe.max_count, min_value=1, placeholder="No limit")
    return Selection(**chosen)


def _account(key: str, result: sampling.NameSample) -> None:
    if "count" in result.fates:
        _frequencies(key, result)
    st.markdown("**Who is in, and who is left out**")
    formats = {"Names": st.column_config.NumberColumn(format="localized")}
    widgets.table(sampling_charts.fate_table(result), "who is left out", key=f"{key}.left-out", column_config=formats)
    st.download_button(
        "Download every name with its reason",
        # Made only on a click: the Census has 156,000 surnames.
        lambda: to_csv(result.fates),
        "every-name.csv",
        "text/csv",
        key=f"{key}.fates",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _frequencies(key: str, result: sampling.NameSample) -> None:
    kept = sampling_charts.comparable(result.kept)
    pairs = matching.compare_frequencies(kept)
    if pairs.empty:
        return
    available = result.available[result.available["group"].isin(kept["group"])].dropna(subset="count")
    st.markdown(f"**{widgets.escape(sampling_charts.match_sentence(pairs))}**")
    before, after = st.columns(2)
    with before:
        widgets.chart(sampling_charts.frequency_lines(available, available, "Names to choose from"), f"{key}.before")
    with after:
        widgets.chart(sampling_charts.frequency_lines(kept, available, "Names in the set"), f"{key}.after")
    st.caption("The closer the lines, the more alike the groups are in how common their names are.")
    if result.kept["group"][result.kept["group"] != ""].nunique() > sampling_charts.MOST_GROUPS:
        st.caption(f"Only the {sampling_charts.MOST_GROUPS} largest groups are drawn and compared.")
    with st.expander("Tests between the groups"):
        st.caption(
            "Mann-Whitney tests on the number of bearers, with each name counted once. A pair differs clearly if "
            f"its p-value is below {sampling_charts.ALPHA / len(pairs):.2g} (0.05 divided by the number of pairs)."
        )
        widgets.table(_pair_table(pairs), "frequency tests", key=f"{key}.tests")


def _pair_table(pairs: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Group": pairs["a"],
            "Median bearers": pairs["median_a"].round(),
            "Compared with": pairs["b"],
            "Its median bearers": pairs["median_b"].round(),
            "p-value": pairs["p"].map(p_value),
        }
    )
