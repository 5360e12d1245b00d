"""Explains the misses in charts and sentences: by feature, template, label and threshold."""

import textwrap
from collections.abc import Sequence

import altair as alt
import pandas as pd

from piiaudit.audit.results.adjustment import AdjustedGap
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.explanations import NEARLY_ALWAYS, NOTHING, PART_AS_PERSON
from piiaudit.audit.views import findings
from piiaudit.audit.views.unit_and_scope import group_phrase
from piiaudit.corpus.model import Template, Unit
from piiaudit.presentation.charts import LEGEND, limit_line, rate_axis, wrapped_label_options
from piiaudit.presentation.excerpts import excerpt
from piiaudit.presentation.palette import INK, colour_scale, grouping_label
from piiaudit.presentation.wording import bare_points, capitalise_first, count, listed, percent, plural, points

MOST_TEMPLATES = 10
# A gap that keeps this share of its size among similar names is not explained by their features.
_MOSTLY_REMAINS = 0.8
_HARD_NAMES = {"length": ("short", "long"), "frequency": ("rare",), "ambiguity": ("word-like",)}
_FEATURES = {"length": "length", "frequency": "how common they are", "ambiguity": "whether they are ordinary words"}
_MOST_SLOTS = 4
# Characters of a template on one line of its label, and in all.
_LABEL_LINE_LENGTH = 72
_LONGEST_LABEL = 200
_NEARLY_ALWAYS_FAILS = "Nearly every name is missed"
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


def adjusted_headline(masker: MaskerResults, by: str, adjusted: AdjustedGap | None) -> str:
    """Say whether the names' length, frequency or other meanings explain a gap. Luck is judged as on every page."""
    gap = masker.rates(by).gap
    if not gap > 0:
        return findings.headline(masker, by)
    if findings.could_be_luck(masker, by):
        luck = findings.luck_phrase(masker, by)
        return f"The gap of {points(gap)} by {grouping_label(by)} {luck}, so there may be no gap to explain."
    if adjusted is None:
        return f"The groups' names have too little in common to tell what causes the gap of {points(gap)}."
    if not adjusted.held_equal:
        return f"The names are alike in all that is known of them, so that does not explain the gap of {points(gap)}."
    return _what_features_explain(adjusted, _names_with(adjusted.held_equal))


def _names_with(features: Sequence[str]) -> str:
    """Refer to the names that these features make hard, as in "Short, rare or word-like names"."""
    *others, last = (adjective for feature in features for adjective in _HARD_NAMES[feature])
    return capitalise_first(f"{', '.join(others)} or {last} names" if others else f"{last} names")


def _what_features_explain(adjusted: AdjustedGap, hard_names: str) -> str:
    gap = f"the gap of {points(adjusted.raw)}"
    among_similar = "Among otherwise similar names"
    if adjusted.high < 0:
        return f"{hard_names} explain {gap}. {among_similar}, it is the other way round."
    if adjusted.low > 0:
        verb = "explain part of" if adjusted.gap < _MOSTLY_REMAINS * adjusted.raw else "do not explain"
        return f"{hard_names} {verb} {gap}. {among_similar} it is still {points(adjusted.gap)}."
    if adjusted.high < adjusted.raw:
        return f"{hard_names} explain some or all of {gap}. {among_similar}, no clear gap is left."
    return f"Too few names are alike across the groups to tell whether {hard_names.lower()} explain {gap}."


def adjusted_details(adjusted: AdjustedGap, by: str, unit: Unit) -> str:
    """Give the groups, the method and the interval behind `adjusted_headline`."""
    pair = f"{group_phrase(unit, adjusted.worst, by)} and {group_phrase(unit, adjusted.best, by, 'ones')}"
    features = listed(_FEATURES[feature] for feature in adjusted.held_equal)
    return (
        f"The gap is between {pair}. Among names that are alike in {features}, it is very likely between "
        f"{bare_points(adjusted.low)} and {points(adjusted.high)}."
    )


def templates_sentence(templates: pd.DataFrame, unit: Unit = "name") -> str:
    """Say which templates nearly every name is missed in. `templates` comes from `explanations.by_template`."""
    failing = templates[templates["fnr"] >= NEARLY_ALWAYS]
    nearly_all = f"at least {NEARLY_ALWAYS:.0%} of the {plural(unit)}"
    if len(failing) == len(templates):
        return f"In every template, it misses {nearly_all}."
    if not templates["fnr"].any():
        return "No name was missed in any template."
    if failing.empty:
        worst = percent(templates["fnr"].max())
        return (
            f"No single wording defeats the masker. In its hardest template, it misses {worst} of the {plural(unit)}."
        )
    return (
        f"In {len(failing):,} of the {len(templates):,} templates, it misses {nearly_all}. There the wording is the "
        "cause, whatever the name."
    )


def template_passages(template: Template) -> str:
    """Write a template with "[name]" in its slots, and a long one by the passages round the first few of them."""
    return excerpt(template.fill("[name]"), template.name_ranges("[name]")[:_MOST_SLOTS], context=60)


def template_bars(templates: pd.DataFrame) -> alt.LayerChart:
    """Draw the miss rates of the worst templates. `templates` is `explanations.by_template` with each one's `text`."""
    data = templates.nlargest(MOST_TEMPLATES, "fnr")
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
        f"It misses {percent(first['fnr'])} of {phrase.format(first['level'])}, "
        f"against {percent(last['fnr'])} of {phrase.format(last['level'])}."
    )


def labels_sentence(overall: pd.DataFrame, case_noun: str) -> str:
    """Say what the masker most often took the missed names for."""
    if overall.empty:
        return "No name was missed."
    clauses = [f"{_what_it_did(row.label)} in {percent(row.share)}" for row in overall.head(3).itertuples()]
    misses = count(int(overall["cases"].sum()), case_noun)
    return f"The masker missed the name in {misses}. Of those, it {listed(clauses)}."


def _what_it_did(label: str) -> str:
    if label == NOTHING:
        return "overlooked the name"
    return "hid only part of the name" if label == PART_AS_PERSON else f"took the name for {label_in_words(label)}"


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
            y=alt.Y("fnr:Q", axis=rate_axis("Miss rate, and other text hidden")),
            color=alt.Color("group:N", scale=colour_scale(curve["group"]), legend=LEGEND),
            tooltip=[
                threshold_tooltip,
                alt.Tooltip("group:N", title="Group"),
                alt.Tooltip("fnr:Q", title="Miss rate", format=".1%"),
            ],
        )
    )
    over_masking = (
        alt.Chart(curve.drop_duplicates("threshold").assign(line="Other text hidden"))
        .mark_line(color=INK)
        .encode(
            x=x,
            y="over_masking:Q",
            strokeDash=alt.StrokeDash(
                "line:N", scale=alt.Scale(range=[[2, 2]]), legend=alt.Legend(orient="top", title=None)
            ),
            tooltip=[threshold_tooltip, alt.Tooltip("over_masking:Q", title="Other text hidden", format=".1%")],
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
