"""The page “Thresholds” shows how the score threshold trades missed names against over-masking."""

import streamlit as st

from piiaudit.audit.results.explanations import distinct_scores, threshold_curve
from piiaudit.audit.ui import current_audit, group_finder, page_frame
from piiaudit.audit.ui.name_browser import show_names_behind
from piiaudit.audit.views import many_groups, tables
from piiaudit.audit.views.unit_and_scope import group_heading
from piiaudit.audit.views.why import threshold_lines
from piiaudit.presentation import charts
from piiaudit.presentation.wording import TERMS, change_phrase, percent, plural
from piiaudit.ui import clicks, widgets

results = page_frame.open_page("Thresholds")
opening = st.container()
masker, by = page_frame.masker_and_grouping(results)
audit = results.audit
settings = results.settings
scores = distinct_scores(audit, masker.position, settings)

if len(scores) < 2:
    if len(scores):
        explanation = (
            f"gives every name that it finds the same score, {scores[0]:g}. So a threshold either changes nothing, or "
            "leaves all names visible."
        )
    elif masker.detections.redacts:
        explanation = "returns redacted text with no scores, so a threshold changes nothing."
    else:
        explanation = "found no name at all, so a threshold changes nothing."
    with opening:
        widgets.finding(f"{masker.title} {explanation}")
    graded = [other.title for other in results.maskers if len(distinct_scores(audit, other.position, settings)) > 1]
    if graded:
        st.info(widgets.escape(f"To see a trade-off, choose a masker whose scores vary: {', '.join(graded)}."))
    groups = group_finder.groups_to_show(masker, by, many_groups.ROWS)
    is_ranked = len(masker.rates(by).table) > many_groups.COLOURS.groups
    rates = tables.ranked_rates(masker, by, groups) if is_ranked else tables.chart_rates(results, by, [masker])
    if len(rates):
        about = f"Miss rate at the threshold {settings.threshold:g}"
        bars = charts.rate_bars(rates, about, limit=settings.policy.max_fnr, unit=results.unit, ranked=is_ranked)
        if clicked := clicks.chart(bars, "one threshold", "group"):
            show_names_behind(masker, masker.outcomes(), "", by, clicked["group"])
    page_frame.next_step_fix_or_decide(results)
    st.stop()

curve = threshold_curve(audit, masker.position, settings, by)
is_drawn = curve["group"].isin(group_finder.groups_to_show(masker, by, many_groups.COLOURS))
curve = tables.with_group_labels(curve, by, results.unit)
strict = round(0.9 * max(1.0, scores[-1]), 6)
at_zero = audit.outcomes(masker.position, settings.model_copy(update={"threshold": 0.0}))
at_strict = audit.outcomes(masker.position, settings.model_copy(update={"threshold": strict}))
with opening:
    page_frame.finding(
        results,
        f"If the score threshold is raised from 0 to {strict:g}, the miss rate of {masker.title} "
        f"{change_phrase(percent(at_zero.fnr), percent(at_strict.fnr))}. The share of other text that it hides "
        f"{change_phrase(percent(at_zero.over_masking), percent(at_strict.over_masking))}.",
    )
clicked = clicks.chart(
    threshold_lines(curve[is_drawn], settings.threshold, settings.policy.max_fnr), "curve", "threshold", "group"
)
st.caption(
    "A masker scores how sure it is of each name, and hides only those that reach the threshold. The grey upright line "
    f"is the threshold in use, {settings.threshold:g}, which you can change under Settings. Click a point to see its "
    "names.",
    help=f"{TERMS['threshold']}\n\nOther text hidden: {TERMS['over-masking']}",
)
with st.expander("The figures"):
    table = curve.assign(fnr=curve["fnr"].map(percent), over_masking=curve["over_masking"].map(percent))
    headings = {
        "threshold": "Threshold",
        "group": group_heading(results.unit, by),
        "names": plural(results.unit).capitalize(),
        "fnr": "Miss rate",
        "over_masking": "Other text hidden",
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
