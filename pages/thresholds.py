"""The page “Thresholds” shows how the score threshold trades missed names against over-masking."""

import streamlit as st

from piiaudit.audit.results.explanations import distinct_scores, threshold_curve
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.audit.ui.name_browser import show_names_behind
from piiaudit.audit.views import tables
from piiaudit.audit.views.unit_and_scope import group_heading
from piiaudit.audit.views.why import threshold_lines
from piiaudit.presentation import charts
from piiaudit.presentation.wording import TERMS, change_phrase, in_100, percent, plural
from piiaudit.ui import clicks, widgets

results = page_frame.open_page("Thresholds")
opening = st.container()
masker, by = page_frame.masker_and_grouping(results)
audit = results.audit
settings = results.settings
scores = distinct_scores(audit, masker.position, settings)

if len(scores) < 2:
    if len(scores):
        explanation = f"gives every detection the same score, {scores[0]:g}, so a threshold keeps all of them or none."
    elif masker.detections.redacts:
        explanation = "returns redacted text with no scores, so a threshold changes nothing."
    else:
        explanation = "found no name at all, so a threshold changes nothing."
    with opening:
        widgets.finding(f"{masker.title} {explanation}")
    graded = [other.title for other in results.maskers if len(distinct_scores(audit, other.position, settings)) > 1]
    if graded:
        st.info(widgets.escape(f"To see a trade-off, choose a masker whose scores vary: {', '.join(graded)}."))
    rates = tables.chart_rates(results, by, [masker])
    if len(rates):
        about = f"Miss rate at the threshold {settings.threshold:g}"
        bars = charts.rate_bars(rates, about, limit=settings.policy.max_fnr, unit=results.unit)
        if clicked := clicks.chart(bars, "one threshold", "group"):
            show_names_behind(masker, masker.outcomes(), "", by, clicked["group"])
    page_frame.next_step_fix_or_decide(results)
    st.stop()

curve = tables.with_group_labels(threshold_curve(audit, masker.position, settings, by), by, results.unit)
strict = round(0.9 * max(1.0, scores[-1]), 6)
at_zero = audit.outcomes(masker.position, settings.model_copy(update={"threshold": 0.0}))
at_strict = audit.outcomes(masker.position, settings.model_copy(update={"threshold": strict}))
with opening:
    page_frame.finding(
        results,
        f"With the threshold at {strict:g} instead of 0, {masker.title} misses {in_100(at_strict.fnr)} "
        f"{plural(results.unit)} instead of {in_100(at_zero.fnr)}. Its over-masking "
        f"{change_phrase(percent(at_zero.over_masking), percent(at_strict.over_masking))}.",
    )
clicked = clicks.chart(
    threshold_lines(curve, settings.threshold, settings.policy.max_fnr), "curve", "threshold", "group"
)
st.caption(
    f"Click a point for its names. The grey upright line is the threshold in use, {settings.threshold:g}. Change it "
    "under Settings.",
    help=f"{TERMS['threshold']}\n\nOver-masking: {TERMS['over-masking']}",
)
with st.expander("The figures"):
    table = curve.assign(fnr=curve["fnr"].map(percent), over_masking=curve["over_masking"].map(percent))
    headings = {
        "threshold": "Threshold",
        "group": group_heading(results.unit, by),
        "names": plural(results.unit).capitalize(),
        "fnr": "Miss rate",
        "over_masking": "Over-masking",
    }
    row = clicks.table(table[list(headings)].rename(columns=headings), "miss rate by threshold")
    if row is not None:
        clicked = dict(curve.iloc[row])
if clicked:
    clicked_settings = settings.model_copy(update={"threshold": float(clicked["threshold"])})
    at_threshold = current_audit.results_of(audit, clicked_settings).maskers[masker.position]
    show_names_behind(
        at_threshold, at_threshold.outcomes(), f"threshold {clicked['threshold']:g}", by, clicked["group"]
    )
page_frame.next_step_fix_or_decide(results)
