"""The panel that compares one masker against another, of this audit or of another one, group by group."""

import numpy as np
import pandas as pd
import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import Comparison, compare_audits, groups_with_too_few_pairs
from piiaudit.audit.results.sentences import ScoredSentence, scored_targets
from piiaudit.audit.setup import Settings
from piiaudit.audit.ui import comparison_choice, current_audit, group_finder
from piiaudit.audit.ui.name_browser import show_names_behind
from piiaudit.audit.views import comparison as wording
from piiaudit.audit.views import many_groups, names, tables
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.errors import InputError
from piiaudit.presentation import charts
from piiaudit.presentation.wording import count, is_exact, plural
from piiaudit.ui import clicks, widgets

_NAMES_SHOWN = 500
_TEXTS_SHOWN = 20


def comparison_panel(results: AuditResults) -> None:
    """Let the user choose two maskers, and show how the miss rates change from the earlier one to the later one."""
    opening = st.container()
    pair = comparison_choice.pick_pair(results)
    if pair is None:
        with opening:
            widgets.finding(
                "There is nothing to compare yet. Run a second masker, or the same audit again after a change."
            )
        st.page_link("pages/set_up.py", label="Set up another audit", icon=":material/arrow_forward:")
        return

    before, after, by = pair
    settings = after.settings.model_copy(update={"groupings": (by,)})
    try:
        comparison = compare_audits(
            before.audit, before.position, after.audit, after.position, settings, before.settings
        )
    except InputError as nothing_in_common:
        with opening:
            widgets.finding(str(nothing_in_common))
        return

    thin = groups_with_too_few_pairs(comparison, after.audit.names.table, [by], settings.min_group)
    with opening:
        widgets.finding(wording.headline(comparison, *comparison_choice.titles(pair), thin))
    for note in wording.scoring_notes(comparison):
        st.info(widgets.escape(note), icon=":material/info:")
    if comparison.overall is None:
        return
    if not (before.results.complete and after.results.complete):
        st.warning("A run has not finished, so this compares only the names that both have reached.")
    _show_groups(comparison, after, by)
    left, right = st.columns(2, gap="large")
    with left:
        _list_changed_names(comparison, pair, "newly_leaked", "Newly missed")
    with right:
        _list_changed_names(comparison, pair, "newly_hidden", "Newly hidden")


def _show_groups(comparison: Comparison, after: MaskerResults, by: str) -> None:
    rows = tables.change_rows(comparison)
    groups = comparison.groups.assign(small=comparison.groups["names"] < after.settings.min_group)
    is_overall = groups["by"] == NO_GROUPING
    found = group_finder.ask(after, by, many_groups.ROWS, int((~is_overall).sum()))
    shown = many_groups.groups_to_show(groups[~is_overall], many_groups.ROWS, found, "change")
    drawn = rows[is_overall | groups["group"].isin(shown)]
    is_ranked = (~is_overall).sum() > many_groups.COLOURS.groups
    if is_ranked:
        drawn = drawn.sort_values(["by", "change"], ascending=[True, False])
    bars = charts.change_bars(drawn, "Change in miss rate, in points (right is worse)", after.unit, ranked=is_ranked)
    clicked = clicks.chart(bars, "change", "group")
    all_exact = all(map(is_exact, rows["low"], rows["high"]))
    on_intervals = "The changes are exact." if all_exact else "A change is clear if its thin line does not cross zero."
    st.caption(f"This compares the {wording.shared_phrase(comparison)} that both scored. {on_intervals}")
    with st.expander("The change for each group"):
        row = clicks.table(tables.change_table(comparison), "change by group")
    if row is not None:
        clicked = dict(rows.iloc[row])
    if clicked:
        show_names_behind(after, after.outcomes(), "", by, clicked["group"])


def _list_changed_names(comparison: Comparison, pair: comparison_choice.Pair, column: str, title: str) -> None:
    """List the names, or the people in real messages, that changed in any text. `column` counts those texts."""
    results = pair.after.results
    changed = comparison.names[comparison.names[column] > 0].sort_values(column, ascending=False, kind="stable")
    if not results.as_written:  # in templates, namesakes have the same sentences
        changed = changed.drop_duplicates("name")
    how_many = count(len(changed), "person" if results.as_written else "name")
    st.subheader(f"{title}: {how_many}", anchor=False)
    if changed.empty:
        return
    st.caption(f"These changed in at least one {results.text_noun}. Click a name to see where.")
    headings = ["Name", plural(results.text_noun).capitalize(), "Missed before", "Missed after"]
    table = changed[["name", column, "before", "after"]].set_axis(headings, axis=1)
    formats = dict.fromkeys(headings[2:], st.column_config.NumberColumn(format="percent"))
    row = clicks.table(table.head(_NAMES_SHOWN), title, download=table, height=250, column_config=formats)
    if row is not None:
        clicks.show_in_dialog(lambda: _show_changed_texts(comparison, pair, changed.iloc[row]))


def _show_changed_texts(comparison: Comparison, pair: comparison_choice.Pair, name: pd.Series) -> None:
    """Show side by side the texts in which only one of the two maskers missed the name in this row."""
    assert comparison.changed_cases is not None and comparison.settings
    cases = comparison.changed_cases[comparison.changed_cases["row"] == name.name]
    shown = cases.head(_TEXTS_SHOWN)
    before, after = (
        _scored_texts(masker, shown[side].to_numpy(), settings)
        for masker, side, settings in zip(pair[:2], ("before", "after"), comparison.settings, strict=True)
    )
    texts = count(len(cases), pair.after.results.text_noun)
    st.markdown(widgets.escape(f"In {texts}, one of the two hides “{name['name']}” and the other misses it."))
    rows = [(new.label, names.cells_of([old, new])) for old, new in zip(before, after, strict=True)]
    st.html(names.side_by_side(comparison_choice.titles(pair), rows))


def _scored_texts(masker: MaskerResults, cases: np.ndarray, settings: Settings) -> list[ScoredSentence]:
    targets = masker.audit.outcomes(masker.position, settings).targets[cases]
    return scored_targets(current_audit.with_text(masker.audit), masker.position, targets, settings)
