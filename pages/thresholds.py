import streamlit as st

from piiaudit.studies.names.results.explanations import distinct_scores, threshold_curve
from piiaudit.studies.names.ui import frame
from piiaudit.studies.names.views import tables
from piiaudit.studies.names.views.why import threshold_lines
from piiaudit.ui import widgets
from piiaudit.views import charts
from piiaudit.views.wording import TERMS, in_100, moves, percent, plural

review = frame.open_page("Thresholds")
opening = st.container()
masker, by = frame.masker_and_grouping(review)
audit, settings, title = review.audit, review.settings, review.titles[masker]
scores = distinct_scores(audit, masker, settings)

if len(scores) < 2:
    if len(scores):
        said = f"gives every detection the same score, {scores[0]:g}, so a threshold keeps all of them or none."
    elif audit.detections(masker).redacts:
        said = "returns redacted text with no scores, so a threshold changes nothing."
    else:
        said = "found no name at all, so a threshold changes nothing."
    with opening:
        widgets.finding(f"{title} {said}")
    if graded := [review.titles[other] for other in review.maskers if len(distinct_scores(audit, other, settings)) > 1]:
        st.info(widgets.escape(f"To see a trade-off, choose a masker whose scores vary: {', '.join(graded)}."))
    if len(rates := tables.chart_rates(review, by, [masker])):
        widgets.chart(charts.rate_bars(rates, f"Miss rate at the threshold {settings.threshold:g}", unit=review.unit))
    st.stop()

curve = tables.labelled(threshold_curve(audit, masker, settings, by), by, review.unit)
strict = round(0.9 * max(1.0, scores[-1]), 6)
low, high = (audit.outcomes(masker, settings.model_copy(update={"threshold": value})) for value in (0.0, strict))
with opening:
    frame.finding(
        review,
        f"With the threshold at {strict:g} instead of 0, {title} misses {in_100(high.fnr)} {plural(review.unit)} "
        f"instead of {in_100(low.fnr)}. Its over-masking "
        f"{moves(percent(low.over_masking), percent(high.over_masking))}.",
    )
widgets.chart(threshold_lines(curve, settings.threshold))
st.caption(
    f"The grey upright line is the threshold in use, {settings.threshold:g}. Change it under Settings.",
    help=f"{TERMS['threshold']}\n\nOver-masking: {TERMS['over-masking']}",
)
with st.expander("The figures"):
    table = curve.assign(fnr=curve["fnr"].map(percent), over_masking=curve["over_masking"].map(percent))
    headings = {
        "threshold": "Threshold",
        "group": "Group",
        "names": plural(review.unit).capitalize(),
        "fnr": "Miss rate",
        "over_masking": "Over-masking",
    }
    widgets.table(table[list(headings)].rename(columns=headings), "miss rate by threshold")
