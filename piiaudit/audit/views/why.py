"""Charts and sentences that explain the misses."""

import textwrap

import altair as alt
import pandas as pd

from piiaudit.audit.results.adjustment import AdjustedGap
from piiaudit.audit.results.explanations import NEARLY_ALWAYS, NOTHING, PART_AS_PERSON
from piiaudit.audit.views.unit_and_scope import whom
from piiaudit.corpus.model import Unit
from piiaudit.presentation.charts import LEGEND, limit_line, rate_axis, wrapped
from piiaudit.presentation.palette import INK, colour_scale
from piiaudit.presentation.wording import count, in_100, listed, percent, plural, points, points_range

_MOST_TEMPLATES = 40
# Characters of a template on one line of its label, and in all.
_LINE, _LONGEST = 72, 200


def adjusted_sentence(found: AdjustedGap, by: str, unit: Unit = "name") -> str:
    pair = f"{whom(unit, found.worst, by)} and {whom(unit, found.best, by, 'ones')}"
    if not found.held_equal:
        return (
            f"The gap between {pair} is {points(found.raw)}, and the names do not differ in any feature that we know."
        )
    closing = "So these features do not explain it all." if found.low > 0 else "What remains could be luck."
    if found.low > 0 and round(found.gap, 3) >= round(found.raw, 3):
        closing = "It does not shrink, so these features do not explain it."
    if found.high < 0:
        closing = "So among like names the order is reversed."
    return (
        f"With {listed(found.held_equal)} held equal, the gap between {pair} goes from {points(found.raw)} to "
        f"{points(found.gap)} (95% interval {points_range(found.low, found.high)}). {closing}"
    )


def templates_sentence(templates: pd.DataFrame, unit: Unit = "name") -> str:
    failing = templates[templates["fnr"] >= NEARLY_ALWAYS]
    if len(failing) == len(templates):
        return f"Every template fails for at least 90 in 100 {plural(unit)}."
    if len(failing):
        numbers = listed(map(str, failing["template"]), most=10)
        start = f"Template {numbers} fails" if len(failing) == 1 else f"Templates {numbers} fail"
        return f"{start} for at least 90 in 100 {plural(unit)}: there the sentence is the trouble, whatever the name."
    lowest, highest = templates["fnr"].min(), templates["fnr"].max()
    return f"No template nearly always fails. Their miss rates run from {percent(lowest)} to {percent(highest)}."


def template_bars(templates: pd.DataFrame) -> alt.LayerChart:
    """`templates` is `explanations.by_template` with each one's `text`. The worst are drawn."""
    data = templates.nlargest(_MOST_TEMPLATES, "fnr")
    kinds = ["Nearly always fails", "Other templates"]
    data = data.assign(
        row=[f"{row.template}. {textwrap.shorten(row.text, _LONGEST, placeholder=' …')}" for row in data.itertuples()],
        kind=[kinds[int(fnr < NEARLY_ALWAYS)] for fnr in data["fnr"]],
    )
    labels = list(data["row"])
    lines = max(len(textwrap.wrap(label, _LINE)) for label in labels)
    axis = alt.Axis(title=None, labelOverlap=False, labelLineHeight=14, **wrapped(labels, _LINE, centred=True))
    base = alt.Chart(data).encode(y=alt.Y("row:N", sort=list(data["row"]), axis=axis))
    bars = base.mark_bar().encode(
        x=alt.X(
            "fnr:Q",
            axis=alt.Axis(format="%", title="Miss rate", orient="top", tickCount=5),
            scale=alt.Scale(domain=[0, 1]),
        ),
        color=alt.Color("kind:N", scale=alt.Scale(domain=kinds, range=["#D55E00", "#6B7F99"]), legend=LEGEND),
        tooltip=[alt.Tooltip("text:N", title="Template"), alt.Tooltip("fnr:Q", title="Miss rate", format=".1%")],
    )
    whiskers = base.mark_rule(color=INK).encode(x="low:Q", x2="high:Q")
    return alt.LayerChart(layer=[bars, whiskers], height=110 + (7 + 14 * lines) * len(data))


def feature_sentence(overall: pd.DataFrame, phrase: str) -> str:
    """`overall` has a row a level. `phrase` has {} where the level goes."""
    if len(overall) < 2:
        return f"There is nothing to compare: this audit has only {phrase.format(overall['level'].iloc[0])}."
    first, last = overall.iloc[0], overall.iloc[-1]
    return (
        f"It misses {in_100(first['fnr'])} {phrase.format(first['level'])}, "
        f"against {in_100(last['fnr'])} {phrase.format(last['level'])}."
    )


def labels_sentence(overall: pd.DataFrame) -> str:
    if overall.empty:
        return "No name was missed."
    parts = [f"{label_in_words(row.label)} ({percent(row.share)})" for row in overall.head(4).itertuples()]
    return f"In the {count(int(overall['cases'].sum()), 'missed sentence')}, the name was taken for {listed(parts)}."


def label_bars(taken: pd.DataFrame) -> alt.Chart:
    data = taken.assign(label=taken["label"].map(label_in_words))
    data = data.groupby(["group", "label"], as_index=False)[["cases", "share"]].sum()
    order = list(data.groupby("label")["cases"].sum().sort_values(ascending=False).index)
    return (
        alt.Chart(data, height=60 + max(30, 13 * data["group"].nunique() + 12) * len(order) + 40)
        .mark_bar()
        .encode(
            y=alt.Y("label:N", sort=order, axis=alt.Axis(title=None, labelLimit=260)),
            yOffset="group:N",
            x=alt.X("share:Q", axis=rate_axis("Share of the group's missed sentences")),
            color=alt.Color("group:N", scale=colour_scale(data["group"]), legend=LEGEND),
            tooltip=[
                alt.Tooltip("group:N", title="Group"),
                alt.Tooltip("label:N", title="Taken for"),
                alt.Tooltip("cases:Q", title="Sentences", format=","),
                alt.Tooltip("share:Q", title="Share", format=".1%"),
            ],
        )
    )


def threshold_lines(curve: pd.DataFrame, current: float, limit: float) -> alt.LayerChart:
    """Each group's miss rate, and over-masking as a dotted line."""
    x = alt.X("threshold:Q", title="Score threshold")
    tips = [alt.Tooltip("threshold:Q", title="Threshold")]
    groups = (
        alt.Chart(curve)
        .mark_point(filled=True, size=70, opacity=1)
        .encode(
            x=x,
            y=alt.Y("fnr:Q", axis=rate_axis("Miss rate; over-masking")),
            color=alt.Color("group:N", scale=colour_scale(curve["group"]), legend=LEGEND),
            tooltip=[
                *tips,
                alt.Tooltip("group:N", title="Group"),
                alt.Tooltip("fnr:Q", title="Miss rate", format=".1%"),
            ],
        )
    )
    over = (
        alt.Chart(curve.drop_duplicates("threshold").assign(line="Over-masking"))
        .mark_line(color=INK)
        .encode(
            x=x,
            y="over_masking:Q",
            strokeDash=alt.StrokeDash(
                "line:N", scale=alt.Scale(range=[[2, 2]]), legend=alt.Legend(orient="top", title=None)
            ),
            tooltip=[*tips, alt.Tooltip("over_masking:Q", title="Over-masking", format=".1%")],
        )
    )
    now = (
        alt.Chart(pd.DataFrame({"threshold": [current]})).mark_rule(color=INK, opacity=0.35, strokeWidth=4).encode(x=x)
    )
    lines = groups.mark_line().encode(tooltip=alt.TooltipValue(None))
    return alt.LayerChart(layer=[now, lines, over, *limit_line(limit, {"y": "limit:Q"}), groups], height=360)


_LABELS = {
    NOTHING: "nothing at all",
    PART_AS_PERSON: "a person, in part",
    **dict.fromkeys(("LOCATION", "LOC", "GPE", "FAC", "ADDRESS", "Address"), "a place"),
    **dict.fromkeys(("ORGANIZATION", "ORG", "Organization"), "an organisation"),
    **dict.fromkeys(("NRP", "NORP"), "a nationality or religion"),
    **dict.fromkeys(("DATE_TIME", "DATE", "Date"), "a date"),
    "MISC": "another proper noun",
}


def label_in_words(label: str) -> str:
    return _LABELS.get(label, label)
