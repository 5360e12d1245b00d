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
    "strata": "Matched by frequency (recommended)",
    "range": "A shared range of counts",
    "exponential": "Exponential draw, as in the 2022 paper",
    "none": "No matching",
}
_METHODS_HELP = """Maskers know common names better, so groups should have equally common names.

- **Matched by frequency**: each name has an about equally common partner in every other group.
- **A shared range**: only names whose counts lie in the range that all groups reach, or that you give.
- **Exponential draw**: other groups are drawn to look like the group with the rarest names. Names can repeat."""


def sampling_panel(
    key: str, pool: CountTable | NameSet, settings: Settings, *, uploaded: bool = False, advanced: Any = st
) -> tuple[Selection, NameSet]:
    """Show the controls and return what they select. Raises InputError, below the controls, if nothing is left."""
    table = pool if isinstance(pool, CountTable) else from_names(pool)
    # A plain list is the names that the user wants tested, whereas a table of bearers is there to be drawn from.
    first_method: Matching = "strata" if uploaded and isinstance(pool, CountTable) else table.sampling_defaults.matching
    summary = st.container()
    panel = advanced.expander("How the names are chosen", key=f"{key}.panel", on_change="rerun")
    with panel:
        automatic_size = _has_automatic_size(table, uploaded=uploaded)
        # Each table has its own recipe, so it keeps its own choices.
        selection = _draw_controls(f"{key}.{table.title}", table, first_method, automatic_size=automatic_size)
        if automatic_size and selection.per_group is None:
            # Two uploads may have one title.
            table_id = f"{table.title} {id(pool)}" if uploaded else table.title
            selection = _automatic_selection(f"{table_id} {selection!r} {settings!r}", table, selection, settings)
        result = sampling_charts.with_group_labels(sampling.sample(table, selection))
        if panel.open:
            _show_who_is_in(key, result)
    if result.selected.empty:
        raise InputError(sampling.explain_empty(result))
    summary.markdown(widgets.escape(sampling_charts.size_sentence(result)))
    if uploaded:
        unmatched = int((result.statuses["fate"] == sampling.NO_MATCH).sum())
        if unmatched:
            summary.caption(
                f"Making the groups' names equally common leaves out {unmatched:,}. "
                "To keep them, choose “No matching” under Advanced, “How the names are chosen”."
            )
    if isinstance(pool, CountTable):
        return selection, result.names
    return selection, sampling.subsample(pool, selection)


def _has_automatic_size(table: CountTable, *, uploaded: bool) -> bool:
    """Tell whether the policy decides how many names are taken, unless the user gives a number."""
    if uploaded:
        return len(table.names) > SHORT_LIST
    # Other built-in sets are a paper's, or hold all that there is.
    return table.sampling_defaults.matching == "strata" and bool(table.sampling_defaults.per_group)


@st.cache_resource(max_entries=16, ttl="1h", show_spinner=False)
def _automatic_selection(cache_key: str, _table: CountTable, _selection: Selection, _settings: Settings) -> Selection:
    return sizing.automatic_selection(_table, _selection, _settings)


def _draw_controls(key: str, table: CountTable, first_method: Matching, *, automatic_size: bool) -> Selection:
    """Draw the controls that apply to a table. What is left at the table's own value stays out of the selection."""
    fields = _draw_size(key, table, automatic_size=automatic_size)
    fields |= _draw_thresholds(key, table)
    if table.count is not None:
        automatic_minimum = automatic_size and bool(table.sampling_defaults.min_count) and fields["per_group"] is None
        fields |= _draw_matching(key, table, first_method, automatic_minimum=automatic_minimum)
    return Selection(**{field: value for field, value in fields.items() if value is not None})


def _changed_number(label: str, *, key: str, default: int | None, **options: Any) -> int | None:
    """Draw a box for a whole number, and return the number, or None if the box is empty or at its default."""
    if default is not None:
        options["placeholder"] = str(default)  # an emptied box falls back on the default
    value = state.persisted_widget(st.number_input, label, key=key, default=default, value=None, step=1, **options)
    return None if value == default else value


def _draw_size(key: str, table: CountTable, *, automatic_size: bool) -> dict[str, Any]:
    explanation = "More names give narrower intervals and a longer run."
    if automatic_size:
        explanation += " Automatic takes as many as the policy needs, but leaves some for a follow-up."
    left, right = st.columns(2, gap="large")
    with left:
        per_group = _changed_number(
            "Names per group" if table.attributes else "Number of names",
            key=f"{key}.per_group",
            default=None if automatic_size else table.sampling_defaults.per_group,
            min_value=1,
            placeholder="Automatic" if automatic_size else "All",
            help=explanation,
        )
    with right:
        explanation = "The same seed always draws the same names."
        seed = _changed_number("Seed", key=f"{key}.seed", default=0, min_value=0, help=explanation)
    return {"per_group": per_group, "seed": seed}


def _draw_thresholds(key: str, table: CountTable) -> dict[str, Any]:
    def share(label: str, *, field: str, **options: Any) -> float:
        default = round(getattr(Selection(), field) * 100)
        percentage: int = state.persisted_widget(
            st.slider, label, key=f"{key}.{field}", default=default, format="%d%%", **options
        )
        return percentage / 100

    fields = {}
    left, right = st.columns(2, gap="large")
    if table.race is not None:
        with left:
            fields["race_threshold"] = share(
                "Race threshold" if table.race_column == "race" else "Group threshold",
                field="race_threshold",
                min_value=51,
                max_value=100,
                help=(
                    "A name is associated with a group if at least this share of the people who have it are in that "
                    "group."
                ),
            )
    if table.gender is not None:
        with left if table.race is None else right:
            fields["gender_threshold"] = share(
                "Gender threshold",
                field="gender_threshold",
                min_value=50,
                max_value=99,
                help=(
                    "A name is associated with a gender if more than this share of the people who have it are of that "
                    "gender."
                ),
            )
    return fields


def _draw_matching(key: str, table: CountTable, first_method: Matching, *, automatic_minimum: bool) -> dict[str, Any]:
    recipe = table.sampling_defaults
    fields: dict[str, Any] = {}
    left, middle, right = st.columns([2, 1, 1])
    if table.attributes:
        method = state.persisted_widget(
            left.selectbox,
            "Make the groups' names equally common",
            key=f"{key}.matching",
            default=first_method,
            options=_METHODS,
            format_func=_METHODS.get,
            help=_METHODS_HELP,
        )
        if method != recipe.matching:
            fields["matching"] = method
    with middle:
        fields["min_count"] = _changed_number(
            "Fewest people with a name",
            key=f"{key}.min_count",
            default=None if automatic_minimum else recipe.min_count,
            min_value=0,
            placeholder="Automatic" if automatic_minimum else "No limit",
        )
    with right:
        fields["max_count"] = _changed_number(
            "Most people with a name",
            key=f"{key}.max_count",
            default=recipe.max_count,
            min_value=1,
            placeholder="No limit",
        )
    return fields


def _show_who_is_in(key: str, result: sampling.NameSample) -> None:
    if "count" in result.statuses:
        _show_frequencies(key, result)
    st.markdown("**Who is in, and who is left out**")
    formats = {"Names": st.column_config.NumberColumn(format="localized")}
    widgets.table(
        sampling_charts.kept_and_dropped_table(result), "who is left out", key=f"{key}.left-out", column_config=formats
    )
    widgets.download_button(
        "Download every name with its reason",
        # Made only on a click: the Census has 156,000 surnames.
        lambda: to_csv(result.statuses),
        "every-name.csv",
        mime="text/csv",
        key=f"{key}.fates",
        type="tertiary",
    )


def _show_frequencies(key: str, result: sampling.NameSample) -> None:
    compared = sampling_charts.comparable_rows(result.selected)
    pairs = matching.compare_frequencies(compared)
    if pairs.empty:
        return
    available = result.available[result.available["group"].isin(compared["group"])].dropna(subset="count")
    st.markdown(f"**{widgets.escape(sampling_charts.match_sentence(pairs))}**")
    before, after = st.columns(2)
    with before:
        widgets.chart(sampling_charts.frequency_lines(available, available, "Names to choose from"), f"{key}.before")
    with after:
        widgets.chart(sampling_charts.frequency_lines(compared, available, "Names in the set"), f"{key}.after")
    st.caption("The closer the lines, the more alike the groups are in how common their names are.")
    if result.selected["group"][result.selected["group"] != ""].nunique() > sampling_charts.MOST_GROUPS:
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
