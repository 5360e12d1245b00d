"""The page “Who and why” shows each group's miss rate."""

import streamlit as st

from piiaudit.audit.results.replication import published
from piiaudit.audit.ui import exposure_panel, page_frame
from piiaudit.audit.ui.summary_panels import group_chart, has_chart_of_one_masker
from piiaudit.audit.views import exposure, findings, tables, unit_and_scope
from piiaudit.audit.views.caveats import details
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import TERMS, count, listed, percent, plural, points
from piiaudit.ui import clicks, navigation, widgets

results = page_frame.open_page("Who and why")
opening = st.container()
left, right, _ = st.columns([3, 2, 2])
masker = page_frame.pick_masker(results, left)
by = page_frame.pick_grouping(results, right)
with opening:
    page_frame.finding(results, findings.qualified_headline(masker, by))

rates = masker.rates(by)
bars = tables.chart_rates(results, by, results.maskers)
if results.as_written:
    exposure_panel.group_charts(masker, by)
has_one_masker = len(results.maskers) == 1 or has_chart_of_one_masker(masker, by)
if not (results.as_written and has_one_masker):
    group_chart(masker, by)
population = results.audit.names.population
units = plural(results.unit)
sizes = [f"{group_label(row.group, by)} {row.names:,}" for row in rates.table.itertuples()]
notes = [
    f"Click a bar to see its {'people' if results.as_written else 'names'}.",
    unit_and_scope.about_intervals(results),
]
if sizes and not has_one_masker:
    notes.append(widgets.escape(f"{units.capitalize()} tested in each group: {listed(sizes)}."))
if people_missed := findings.people_missed_sentence(masker, by):
    notes.insert(0, widgets.escape(f"{masker.title}: {people_missed}"))
if bars["small"].any():
    notes.append(
        f"A group of fewer than {results.settings.min_group} {units} is too small to compare, and is drawn pale."
    )
if population and population.apart:
    notes.append("Each grouping has its own sample of people, and the overall rate uses them all.")
elif rates.ungrouped:
    notes.append(f"{count(rates.ungrouped, results.unit)} in no group count only in the overall rate.")
st.caption(" ".join(notes), help=TERMS["interval"])

figures = {
    f"Miss rate, all {units}": (percent(rates.fnr), "fnr"),
    "Gap": (points(rates.gap), "gap"),
    "Average distance (FNED)": (points(rates.fned), "fned"),
    "Other text hidden": (percent(masker.outcomes().over_masking), "over-masking"),
}
for column, (label, (value, term)) in zip(st.columns(4), figures.items(), strict=True):
    column.metric(label, value, help=TERMS[term], border=True)
if left_out := details(masker):
    st.caption(widgets.escape(" ".join(left_out)))
page_frame.show_caveats(results, results.maskers)
page_frame.show_name_notes(results)

if results.as_written and masker.outcomes().scored.any():
    st.markdown(widgets.escape(exposure.answer(masker, by)))
    exposure_panel.group_table(masker, by)
with st.expander("Every group: rates, intervals and sizes"):
    row = clicks.table(tables.group_table(results, by, results.maskers), "rates by group")
    if row is not None:
        page_frame.open_names(results.masker_titled(bars["masker"][row]), by, bars["group"][row])
with st.expander("Maskers side by side"):
    row = clicks.table(tables.masker_table(results, by), "maskers")
    if row is not None:
        page_frame.open_names(results.maskers[row], by, "")

paper = published(results.audit.setup.names, by)
if len(paper) and results.unit == "name":
    st.header("Beside the published study", anchor=False)
    if results.audit.setup.templates == "behind-the-mask":
        templates_note = "Your audit uses the paper's templates too."
    else:
        templates_note = "The paper used other templates than your audit, so expect differences."
    st.markdown(
        "Mansfield, Paullada and Howell published these rates for this name set in 2022. The services may have changed "
        f"since, and the rates are theirs, not measured here. {templates_note}"
    )
    widgets.table(tables.published_comparison_table(results, by, paper), "beside the published rates")

st.header("Look closer", anchor=False)
with st.container(horizontal=True, gap="medium"):
    for page in navigation.DETAIL_PAGES:
        st.page_link(navigation.path(page), label=navigation.TITLES[page], icon=":material/search:")
page_frame.next_step_fix_or_decide(results)
