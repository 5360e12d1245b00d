"""Explains the misses in charts and sentences: by feature, template, label and threshold."""

import textwrap

import altair as alt
import pandas as pd

from piiaudit.audit.results.adjustment import AdjustedGap
from piiaudit.audit.results.explanations import NEARLY_ALWAYS, NOTHING, PART_AS_PERSON
from piiaudit.audit.views.unit_and_scope import group_phrase
from piiaudit.corpus.model import Template, Unit
from piiaudit.presentation.charts import LEGEND, limit_line, rate_axis, wrapped_label_options
from piiaudit.presentation.excerpts import excerpt
from piiaudit.presentation.palette import INK, colour_scale
from piiaudit.presentation.wording import count, in_100, listed, percent, plural, points, points_range

_MOST_TEMPLATES = 40
_MOST_SLOTS = 4
# Characters of a template on one line of its label, and in all.
_LABEL_LINE_LENGTH = 72
_LONGEST_LABEL = 200
_NEARLY_ALWAYS_FAILS = "Nearly always fails"
_OTHER_TEMPLATES = "Other templates"
_LABELS_IN_WORDS = {
    NOTHING: "nothing at all",
    PART_AS_PERSON: "a person only in part",
    **dict.fromkeys(("LOCATION", "LOC", "GPE", "FAC", "ADDRESS", "Address"), "a place"),
    **dict.fromkeys(("ORGANIZATION", "ORG", "Organization"), "an organisation"),
    **dict.fromkeys(("NRP", "NORP"), "a nationality or religion"),
    **dict.fromkeys(("DATE_TIME", "DATE", "Date"), "a date"),
    "MISC": "another proper noun",
}


def adjusted_sentence(adjusted: AdjustedGap, by: str, unit: Unit = "name") -> str:
    """Say what is left of a gap among names that are alike in length, frequency and the other known features."""
    pair = f"{group_phrase(unit, adjusted.worst, by)} and {group_phrase(unit, adjusted.best, by, 'ones')}"
    raw_gap = points(adjusted.raw)
    if not adjusted.held_equal:
        return f"The gap between {pair} is {raw_gap}, and the names do not differ in any feature that we know."
    interval = points_range(adjusted.low, adjusted.high)
    return (
        f"With {listed(adjusted.held_equal)} held equal, the gap between {pair} goes from {raw_gap} to "
        f"{points(adjusted.gap)} (95% interval {interval}). {_adjustment_conclusion(adjusted)}"
    )


def _adjustment_conclusion(adjusted: AdjustedGap) -> str:
    if adjusted.high < 0:
        return "So among like names the order is reversed."
    if adjusted.low > 0:
        if round(adjusted.gap, 3) >= round(adjusted.raw, 3):
            return "It does not shrink, so these features do not explain it."
        return "So these features do not explain it all."
    return "What remains could be luck."


def templates_sentence(templates: pd.DataFrame, unit: Unit = "name") -> str:
    """Say which templates fail for nearly every name. `templates` comes from `explanations.by_template`."""
    failing = templates[templates["fnr"] >= NEARLY_ALWAYS]
    if len(failing) == len(templates):
        return f"Every template fails for at least 90 in 100 {plural(unit)}."
    if failing.empty:
        lowest = percent(templates["fnr"].min())
        highest = percent(templates["fnr"].max())
        return f"No template nearly always fails. Their miss rates run from {lowest} to {highest}."
    numbers = listed(map(str, failing["template"]), most=10)
    opening = f"Template {numbers} fails" if len(failing) == 1 else f"Templates {numbers} fail"
    return f"{opening} for at least 90 in 100 {plural(unit)}: there the sentence is the trouble, whatever the name."


def template_passages(template: Template) -> str:
    """Write a template with "[name]" in its slots, and a long one by the passages round the first few of them."""
    return excerpt(template.fill("[name]"), template.name_ranges("[name]")[:_MOST_SLOTS], context=60)


def template_bars(templates: pd.DataFrame) -> alt.LayerChart:
    """Draw the miss rates of the worst templates. `templates` is `explanations.by_template` with each one's `text`."""
    data = templates.nlargest(_MOST_TEMPLATES, "fnr")
    labels = [
        f"{row.template}. {textwrap.shorten(row.text, _LONGEST_LABEL, placeholder=' …')}" for row in data.itertuples()
    ]
    kinds = [_OTHER_TEMPLATES if fnr < NEARLY_ALWAYS else _NEARLY_ALWAYS_FAILS for fnr in data["fnr"]]
    data = data.assign(row=labels, kind=kinds)
    label_options = wrapped_label_options(labels, _LABEL_LINE_LENGTH, centred=True)
    axis = alt.Axis(title=None, labelOverlap=False, labelLineHeight=14, **label_options)
    colours = alt.Scale(domain=[_NEARLY_ALWAYS_FAILS, _OTHER_TEMPLATES], range=["#D55E00", "#6B7F99"])
    base = alt.Chart(data).encode(y=alt.Y("row:N", sort=labels, axis=axis))
    bars = base.mark_bar().encode(
        x=alt.X(
            "fnr:Q",
            axis=alt.Axis(format="%", title="Miss rate", orient="top", tickCount=5),
            scale=alt.Scale(domain=[0, 1]),
        ),
        color=alt.Color("kind:N", scale=colours, legend=LEGEND),
        tooltip=[alt.Tooltip("text:N", title="Template"), alt.Tooltip("fnr:Q", title="Miss rate", format=".1%")],
    )
    whiskers = base.mark_rule(color=INK).encode(x="low:Q", x2="high:Q")
    label_lines = max(len(textwrap.wrap(label, _LABEL_LINE_LENGTH)) for label in labels)
    row_height = 7 + 14 * label_lines
    return alt.LayerChart(layer=[bars, whiskers], height=110 + row_height * len(data))


def feature_sentence(overall: pd.DataFrame, phrase: str) -> str:
    """Compare the miss rates at a feature's first and last level, such as short and long names.

    `overall` has a row for each level. `phrase` has {} where the level goes.
    """
    if len(overall) < 2:
        return f"There is nothing to compare: this audit has only {phrase.format(overall['level'].iloc[0])}."
    first = overall.iloc[0]
    last = overall.iloc[-1]
    return (
        f"It misses {in_100(first['fnr'])} {phrase.format(first['level'])}, "
        f"against {in_100(last['fnr'])} {phrase.format(last['level'])}."
    )


def labels_sentence(overall: pd.DataFrame, case_noun: str) -> str:
    """Say what the masker most often took the missed names for."""
    if overall.empty:
        return "No name was missed."
    parts = [f"{label_in_words(row.label)} ({percent(row.share)})" for row in overall.head(4).itertuples()]
    misses = count(int(overall["cases"].sum()), f"missed {case_noun}")
    return f"In the {misses}, the name was taken for {listed(parts)}."


def label_bars(taken: pd.DataFrame) -> alt.Chart:
    """Draw, for each group, what the masker took its missed names for."""
    data = taken.assign(label=taken["label"].map(label_in_words))
    data = data.groupby(["group", "label"], as_index=False)[["cases", "share"]].sum()
    order = list(data.groupby("label")["cases"].sum().sort_values(ascending=False).index)
    label_height = max(30, 13 * data["group"].nunique() + 12)
    return (
        alt.Chart(data, height=100 + label_height * len(order))
        .mark_bar()
        .encode(
            y=alt.Y("label:N", sort=order, axis=alt.Axis(title=None, labelLimit=260)),
            yOffset="group:N",
            x=alt.X("share:Q", axis=rate_axis("Share of the group's misses")),
            color=alt.Color("group:N", scale=colour_scale(data["group"]), legend=LEGEND),
            tooltip=[
                alt.Tooltip("group:N", title="Group"),
                alt.Tooltip("label:N", title="Taken for"),
                alt.Tooltip("cases:Q", title="Misses", format=","),
                alt.Tooltip("share:Q", title="Share", format=".1%"),
            ],
        )
    )


def threshold_lines(curve: pd.DataFrame, current: float, limit: float) -> alt.LayerChart:
    """Draw each group's miss rate against the score threshold, with over-masking as a dotted line."""
    x = alt.X("threshold:Q", title="Score threshold")
    threshold_tooltip = alt.Tooltip("threshold:Q", title="Threshold")
    group_points = (
        alt.Chart(curve)
        .mark_point(filled=True, size=70, opacity=1)
        .encode(
            x=x,
            y=alt.Y("fnr:Q", axis=rate_axis("Miss rate; over-masking")),
            color=alt.Color("group:N", scale=colour_scale(curve["group"]), legend=LEGEND),
            tooltip=[
                threshold_tooltip,
                alt.Tooltip("group:N", title="Group"),
                alt.Tooltip("fnr:Q", title="Miss rate", format=".1%"),
            ],
        )
    )
    over_masking = (
        alt.Chart(curve.drop_duplicates("threshold").assign(line="Over-masking"))
        .mark_line(color=INK)
        .encode(
            x=x,
            y="over_masking:Q",
            strokeDash=alt.StrokeDash(
                "line:N", scale=alt.Scale(range=[[2, 2]]), legend=alt.Legend(orient="top", title=None)
            ),
            tooltip=[threshold_tooltip, alt.Tooltip("over_masking:Q", title="Over-masking", format=".1%")],
        )
    )
    current_threshold = (
        alt.Chart(pd.DataFrame({"threshold": [current]})).mark_rule(color=INK, opacity=0.35, strokeWidth=4).encode(x=x)
    )
    group_lines = group_points.mark_line().encode(tooltip=alt.TooltipValue(None))
    layers = [current_threshold, group_lines, over_masking, *limit_line(limit, {"y": "limit:Q"}), group_points]
    return alt.LayerChart(layer=layers, height=360)


def label_in_words(label: str) -> str:
    """Translate a masker's label, such as "GPE" into "a place". An unknown one stays as it is."""
    return _LABELS_IN_WORDS.get(label, label)
