"""The panel that compares one masker against another, of this audit or an earlier one, group by group."""

import pandas as pd
import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import Comparison, compare_audits, groups_with_too_few_pairs
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.audit.ui.name_browser import show_names_behind
from piiaudit.audit.views import findings, tables
from piiaudit.errors import InputError
from piiaudit.presentation import charts
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.wording import count, is_exact, plural
from piiaudit.ui import clicks, state, widgets


def comparison_panel(results: AuditResults) -> None:
    """Let the user choose two maskers, and show how the miss rates change from one to the other."""
    opening = st.container()
    masker_column, grouping_column, audit_column, baseline_column = st.columns([3, 2, 3, 3])
    masker = page_frame.pick_masker(results, masker_column)
    by = page_frame.pick_grouping(results, grouping_column)
    with audit_column:
        baseline_id = _pick_baseline_audit(results)
    is_same_audit = baseline_id == current_audit.key_of(results.audit)
    baseline = results.audit if is_same_audit else current_audit.load(baseline_id)
    titles = {
        position: plain_masker_names(record.title)
        for position, record in enumerate(baseline.maskers)
        if not (is_same_audit and position == masker.position)
    }
    if not titles:
        with opening:
            widgets.finding(
                "There is nothing to compare yet: run a second masker, or the same audit on another release."
            )
        st.page_link("pages/set_up.py", label="Set up another audit", icon=":material/arrow_forward:")
        return
    baseline_position = state.persisted_widget(
        baseline_column.selectbox,
        "And its masker",
        key=page_frame.key(results, f"baseline masker {baseline_id}"),
        default=masker.position,
        options=titles,
        format_func=titles.get,
    )

    settings = results.settings.model_copy(update={"groupings": (by,)})
    try:
        comparison = compare_audits(baseline, baseline_position, results.audit, masker.position, settings)
    except InputError as nothing_in_common:
        with opening:
            widgets.finding(str(nothing_in_common))
        return
    baseline_title = titles[baseline_position]
    if not is_same_audit:
        baseline_title += " in the other audit"
    with opening:
        thin = groups_with_too_few_pairs(comparison, results.audit.names.table, [by], settings.min_group)
        page_frame.finding(results, findings.comparison_headline(comparison, baseline_title, masker.title, thin))
    if comparison.overall is None:
        return
    if not (results.complete and baseline.complete):
        st.warning("A run has not finished, so this compares only the names that both have reached.")
    _show_changes(comparison, masker, by)


def _pick_baseline_audit(results: AuditResults) -> str:
    """Draw the choice of the audit to compare with, and return its id."""
    this_id = current_audit.key_of(results.audit)
    labels = current_audit.audit_labels() | {this_id: "This audit"}
    others = [audit_id for audit_id in labels if audit_id not in (this_id, current_audit.EXAMPLE)]
    if results.as_written:
        others.remove(current_audit.EXAMPLE_FIX)
    # An audit of the same files is likelier to have something in common.
    others.sort(key=lambda audit_id: not labels[audit_id].startswith(results.audit.title))
    baseline_id: str = state.persisted_widget(
        st.selectbox,
        "Against the audit",
        key=page_frame.key(results, "baseline"),
        default=this_id if len(results.maskers) > 1 or not others else others[0],
        options=labels,
        format_func=labels.get,
    )
    return baseline_id


def _show_changes(comparison: Comparison, masker: MaskerResults, by: str) -> None:
    rows = tables.change_rows(comparison)
    bars = charts.change_bars(rows, "Change in miss rate, in points (right is worse)", masker.unit)
    clicked = clicks.chart(bars, "change", "group")
    shared = f"{count(len(comparison.names), masker.unit)} and {count(comparison.templates, comparison.shared_text)}"
    all_exact = all(map(is_exact, rows["low"], rows["high"]))
    on_intervals = "The changes are exact." if all_exact else "The intervals hold together at 95%."
    st.caption(f"Paired over the {shared} that both scored, under the same settings. {on_intervals}")
    left, right = st.columns(2, gap="large")
    with left:
        _list_changed_names(masker.results, comparison.names, "newly_leaked", "Newly missed")
    with right:
        _list_changed_names(masker.results, comparison.names, "newly_hidden", "Newly hidden")
    with st.expander("The change for each group"):
        row = clicks.table(tables.change_table(comparison), "change by group")
    if row is not None:
        clicked = dict(rows.iloc[row])
    if clicked:
        show_names_behind(masker, masker.outcomes(), "", by, clicked["group"])


def _list_changed_names(results: AuditResults, names: pd.DataFrame, column: str, title: str) -> None:
    """List the names, or the people in real messages, that changed in any text. `column` counts those texts."""
    changed = names[names[column] > 0].sort_values(column, ascending=False, kind="stable")
    if not results.as_written:  # in templates, namesakes have the same sentences
        changed = changed.drop_duplicates("name")
    how_many = count(len(changed), "person" if results.as_written else "name")
    st.subheader(f"{title}: {how_many}", anchor=False, help=f"In at least one {results.text_noun}.")
    headings = ["Name", plural(results.text_noun).capitalize(), "Before", "After"]
    table = changed[["name", column, "before", "after"]].set_axis(headings, axis=1)
    rate = st.column_config.NumberColumn(format="percent")
    widgets.table(table.head(500), title, download=table, height=250, column_config={"Before": rate, "After": rate})
