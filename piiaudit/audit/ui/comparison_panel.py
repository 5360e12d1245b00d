"""One masker against another, of this audit or an earlier one, group by group."""

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.compare import compare_audits, thin_groups
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.audit.ui.name_browser import behind
from piiaudit.audit.views import findings, tables
from piiaudit.errors import InputError
from piiaudit.presentation import charts
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.wording import count
from piiaudit.ui import clicks, state, widgets


def comparison_panel(results: AuditResults) -> None:
    opening = st.container()
    columns = st.columns([3, 2, 3, 3])
    masker, by = page_frame.pick_masker(results, columns[0]), page_frame.pick_grouping(results, columns[1])
    own, audits = current_audit.key_of(results.audit), current_audit.choices()
    audits[own] = "This audit"
    others = [audit_id for audit_id in audits if audit_id not in (own, current_audit.EXAMPLE)]
    baseline_id = state.persisted_widget(
        columns[2].selectbox,
        "Against the audit",
        key=page_frame.key(results, "baseline"),
        default=own if len(results.maskers) > 1 or not others else others[0],
        options=audits,
        format_func=audits.get,
    )
    baseline = results.audit if baseline_id == own else current_audit.load(baseline_id)
    titles = {
        position: plain(record.title)
        for position, record in enumerate(baseline.maskers)
        if (baseline_id, position) != (own, masker.position)
    }
    if not titles:
        with opening:
            widgets.finding(
                "There is nothing to compare yet: run a second masker, or the same audit on another release."
            )
        st.page_link("pages/set_up.py", label="Set up another audit", icon=":material/arrow_forward:")
        return
    old = state.persisted_widget(
        columns[3].selectbox,
        "And its masker",
        key=page_frame.key(results, f"baseline masker {baseline_id}"),
        default=masker.position,
        options=titles,
        format_func=titles.get,
    )

    settings = results.settings.model_copy(update={"groupings": (by,)})
    try:
        comparison = compare_audits(baseline, old, results.audit, masker.position, settings)
    except InputError as nothing_in_common:
        with opening:
            widgets.finding(str(nothing_in_common))
        return
    before = titles[old] if baseline_id == own else f"{titles[old]} in the other audit"
    with opening:
        thin = thin_groups(comparison, results.audit.names.table, [by], settings.min_group)
        page_frame.finding(results, findings.comparison_headline(comparison, before, masker.title, thin))
    if comparison.overall is None:
        return
    if not (results.complete and baseline.complete):
        st.warning("A run has not finished, so this compares only the names that both have reached.")
    rows = tables.change_rows(comparison)
    bars = charts.change_bars(rows, "Change in miss rate, in points (right is worse)", results.unit)
    clicked = clicks.chart(bars, "change", "group")
    st.caption(
        f"Paired over the {count(len(comparison.names), results.unit)} and {count(comparison.templates, 'template')} "
        "that both scored, under the same settings. The intervals hold together at 95%."
    )

    rate = st.column_config.NumberColumn(format="percent")
    for place, column in zip(st.columns(2, gap="large"), ("newly_leaked", "newly_hidden"), strict=True):
        title = column.replace("_", " ").capitalize()
        changed = comparison.names[comparison.names[column] > 0].sort_values(column, ascending=False, kind="stable")
        changed = changed.drop_duplicates("name")
        with place:
            st.subheader(f"{title}: {count(len(changed), 'name')}", anchor=False, help="In at least one sentence.")
            table = changed[["name", column, "before", "after"]].set_axis(
                ["Name", "Sentences", "Before", "After"], axis=1
            )
            widgets.table(
                table.head(500), title, download=table, height=250, column_config={"Before": rate, "After": rate}
            )
    with st.expander("The change for each group"):
        if (row := clicks.table(tables.change_table(comparison), "change by group")) is not None:
            clicked = dict(rows.iloc[row])
    if clicked:
        behind(masker, masker.outcomes(), "", by, clicked["group"])
