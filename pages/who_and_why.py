import streamlit as st

from piiaudit.audit.results.replication import published
from piiaudit.audit.ui import page_frame
from piiaudit.audit.ui.summary_panels import group_chart
from piiaudit.audit.views import findings, tables
from piiaudit.audit.views.caveats import details
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import TERMS, count, listed, percent, plural, points
from piiaudit.ui import clicks, navigation, widgets

review = page_frame.open_page("Who and why")
opening = st.container()
left, right, _ = st.columns([3, 2, 2])
masker, by = page_frame.pick_masker(review, left, "Masker in the summary"), page_frame.pick_grouping(review, right)
with opening:
    page_frame.finding(review, findings.qualified_headline(review, masker, by))

rates = review.rates(masker, by)
bars = tables.chart_rates(review, by, review.maskers)
group_chart(review, by)
population, units = review.audit.names.population, plural(review.unit)
ungrouped = ""
if population and population.apart:
    ungrouped = " Each grouping has its own draw, and the overall rate uses them all."
elif rates.ungrouped:
    ungrouped = f" {count(rates.ungrouped, review.unit)} in no group count only in the overall rate."
sizes = [f"{group_label(row.group, by)} {row.names:,}" for row in rates.table.itertuples()]
pale = f" Pale bars are groups of fewer than {review.settings.min_group} {units}, left out of the gap and the tests."
st.caption(
    "Click a bar to see its names. Lines show 95% intervals."
    + widgets.escape(
        f" {units.capitalize()} tested in each group: {listed(sizes)}." if review.titles[1:] and sizes else ""
    )
    + pale * bool(bars["small"].any())
    + ungrouped,
    help=TERMS["interval"],
)

figures = {
    f"Miss rate, all {units}": (percent(rates.fnr), "fnr"),
    "Gap": (points(rates.gap), "gap"),
    "Average distance": (points(rates.fned), "fned"),
    "Over-masking": (percent(review.outcomes(masker).over_masking), "over-masking"),
}
for column, (label, (value, term)) in zip(st.columns(4), figures.items(), strict=True):
    column.metric(label, value, help=TERMS[term], border=True)
if left_out := details(review, masker):
    st.caption(widgets.escape(" ".join(left_out)))
page_frame.show_caveats(review, review.maskers)
page_frame.show_name_notes(review)

with st.expander("Rates, intervals and group sizes"):
    if (row := clicks.table(tables.group_table(review, by, review.maskers), "rates by group")) is not None:
        page_frame.open_names(review, review.titles.index(bars["masker"][row]), by, bars["group"][row])
with st.expander("Maskers side by side"):
    if (row := clicks.table(tables.masker_table(review, by), "maskers")) is not None:
        page_frame.open_names(review, row, by, "")

paper = published(review.audit.setup.names, by)
if len(paper) and review.unit == "name":
    st.header("Beside the published study", anchor=False)
    same = (
        "Your audit uses the paper's templates too."
        if review.audit.setup.templates == "behind-the-mask"
        else ("The paper used other templates than your audit, so expect differences.")
    )
    st.markdown(
        "Mansfield, Paullada and Howell published these rates for this name set in 2022. The services may have changed "
        f"since, and the rates are theirs, not measured here. {same}"
    )
    beside = tables.beside_published(review, by, paper)
    widgets.table(beside, "beside the published rates")

st.header("Look closer", anchor=False)
with st.container(horizontal=True, gap="medium"):
    for page in navigation.CLOSER:
        st.page_link(navigation.path(page), label=navigation.TITLES[page], icon=":material/search:")
page_frame.next_after_looking(review)
