"""Draws the heatmaps and the confusion matrix of the PII-types study, and finds the cases behind a cell."""

import json
import textwrap
from typing import Any

import altair as alt
import pandas as pd

from piiaudit.presentation.charts import CLICK_SELECTION
from piiaudit.presentation.palette import INK
from piiaudit.presentation.wording import percent, percent_range
from piiaudit.studies.pii_types.rates import NOT_FOUND, Matching, confusion, shares
from piiaudit.studies.pii_types.results import TypesResults
from piiaudit.studies.pii_types.scoring import CORRECT, MISCLASSIFIED, NON_IDENTIFIED, UNSCORED
from piiaudit.studies.pii_types.wording import FIGURE_TITLES, titles

_ROW_HEIGHT = 23
_LINE_HEIGHT = 14
# Characters of heading that fit across the narrowest chart, the report's.
_HEADING_ROOM = 80
_ROWS = alt.Axis(title=None, labelLimit=240, labelOverlap=False, labelFlush=False)
# Fonts differ between where a chart is measured and where it is shown.
_PADDING = {"left": 14, "right": 5, "top": 5, "bottom": 5}
_OUTCOME_COLOURS = {CORRECT: "#0072B2", MISCLASSIFIED: "#B8860B", NON_IDENTIFIED: "#C2410C"}


def heatmap_cells(
    study: TypesResults, rows: str, columns: str, figure: str, matching: Matching, masker: str | None = None
) -> pd.DataFrame:
    """Return a row for each cell of a heatmap, its totals included.

    The columns `masker`, `type` and `dimension` say which cases a cell holds, "" meaning all. `rows` and `columns` are
    each one of those three; `masker` is needed when neither is.
    """
    outcomes = study.outcomes if masker is None else study.outcomes_of(masker)
    groupings = [[rows, columns], [columns]]
    if columns != "masker":  # maskers are never pooled
        groupings += [[rows], []]
    parts = [shares(outcomes, list(dict.fromkeys(["masker", *by])), matching) for by in groupings]
    rates = pd.concat(parts, ignore_index=True)
    table = rates.reindex(columns=["masker", "type", "dimension"]).astype(object).fillna("")
    for axis, key in (("row", rows), ("column", columns)):
        names = {"": f"All {key}s"} | titles(study, key)
        table[axis] = table[key].map(names)
        table[f"{axis}_order"] = table[key].map({name: place for place, name in enumerate(names)})
    unknown = table["masker"].isin(study.unlabelled) & (figure == MISCLASSIFIED)
    table["rate"] = rates[figure].mask(unknown)
    table["low"] = rates[f"{figure}_low"].mask(unknown)
    table["high"] = rates[f"{figure}_high"].mask(unknown)
    table["scored"] = rates["scored"]
    table["unscored"] = rates["unscored"]
    table["unclaimed"] = [
        bool(name) and study.label_maps[title][name].claimed is False
        for title, name in zip(table["masker"], table["type"], strict=True)
    ]
    table["shown"] = table["rate"].map(_whole_percent).mask(unknown, "not known")
    table["shown"] += table["unclaimed"].map({True: " †", False: ""})
    return table.sort_values(["row_order", "column_order"], ignore_index=True).rename_axis("cell").reset_index()


def failing_cases(study: TypesResults, cell: Any, figure: str, matching: Matching) -> pd.DataFrame:
    """Return the cases that a cell counts, or under the figure `correct` those that it does not."""
    cases = study.outcomes
    for key in ("masker", "type", "dimension"):
        if cell[key]:
            cases = cases[cases[key] == cell[key]]
    if figure == "empty":
        return cases[cases["empty"]]
    failures = [NON_IDENTIFIED, MISCLASSIFIED] if figure == CORRECT else [figure]
    return cases[cases[matching].isin(failures)]


def heatmap(table: pd.DataFrame, figure: str, *, selectable: bool = False) -> alt.LayerChart:
    """Draw the cells that `heatmap_cells` gives."""
    data = table[["cell", "row", "column", "rate", "shown", "scored", "unscored"]].assign(
        exact=table["rate"].map(percent),
        interval=list(map(percent_range, table["low"], table["high"])),
        shade=table["rate"].fillna(0),
        known=table["rate"].notna(),
    )
    columns = list(table.sort_values("column_order")["column"].unique())
    base = alt.Chart(data).encode(
        x=alt.X("column:N", sort=columns, axis=_headings(columns)),
        y=alt.Y("row:N", sort=list(table["row"].unique()), axis=_ROWS),
        tooltip=[
            alt.Tooltip("row:N", title="Row"),
            alt.Tooltip("column:N", title="Column"),
            alt.Tooltip("exact:N", title=FIGURE_TITLES[figure]),
            alt.Tooltip("interval:N", title="95% interval"),
            alt.Tooltip("scored:Q", title="Scored cases", format=","),
            alt.Tooltip("unscored:Q", title="Unscored cases", format=","),
        ],
    )
    scale = alt.Scale(domain=[0, 1], range=["#F2F7FC", "#08519C"] if figure == CORRECT else ["#FFF6EC", "#A63603"])
    shade = alt.Color("shade:Q", scale=scale, legend=None)
    cursor: Any = "pointer" if selectable else "default"
    squares = base.mark_rect(cursor=cursor, stroke="white", strokeWidth=0.5).encode(
        color=alt.condition("datum.known", shade, alt.value("#D9D9D9"))
    )
    if selectable:
        picked = alt.selection_point(CLICK_SELECTION, fields=["cell"], toggle=False)
        squares = squares.add_params(picked).encode(
            stroke=alt.condition(picked, alt.value("black"), alt.value("white"), empty=False),
            strokeWidth=alt.condition(picked, alt.value(3), alt.value(0.5), empty=False),
        )
    text = base.mark_text(cursor=cursor, fontSize=13).encode(
        text="shown:N", color=alt.condition("datum.shade > 0.7", alt.value("white"), alt.value("black"))
    )
    return alt.LayerChart(layer=[squares, text], height=alt.Step(_ROW_HEIGHT), padding=_PADDING)


def confusion_table(study: TypesResults, masker: str, matching: Matching) -> pd.DataFrame:
    """Count the labels given to each type, in the types' order, which puts correct answers on the diagonal."""
    table = confusion(study.outcomes_of(masker), matching).drop(columns="masker")
    names = titles(study, "type")
    table = table.assign(place=table["type"].map({name: place for place, name in enumerate(names)}))
    table = table.sort_values(["place", "cases"], ascending=[True, False]).drop(columns="place")
    return table.assign(type=table["type"].map(names), outcome=table["outcome"].map(FIGURE_TITLES))


def confusion_cases(study: TypesResults, masker: str, matching: Matching, title: str, label: str) -> pd.DataFrame:
    """Return the cases in one square of the confusion matrix."""
    outcomes = study.outcomes_of(masker)
    scored = outcomes[outcomes[matching] != UNSCORED]
    given = scored[f"{matching}_label"].where(scored[matching] != NON_IDENTIFIED, NOT_FOUND)
    return scored[(scored["type"].map(titles(study, "type")) == title) & (given == label)]


def confusion_matrix(table: pd.DataFrame) -> alt.LayerChart:
    """Draw the counts that `confusion_table` gives."""
    right = table.loc[table["outcome"] == FIGURE_TITLES[CORRECT], "label"]
    labels = sorted(dict.fromkeys([*right, *table["label"]]), key=lambda label: label == NOT_FOUND)
    base = alt.Chart(table).encode(
        x=alt.X(
            "label:N",
            sort=labels,
            axis=alt.Axis(title="The masker's label", labelAngle=-45, labelLimit=200, labelOverlap=False),
        ),
        y=alt.Y("type:N", sort=list(table["type"].unique()), axis=_ROWS),
        tooltip=[
            alt.Tooltip("type:N", title="True type"),
            alt.Tooltip("label:N", title="Label"),
            alt.Tooltip("outcome:N", title="Outcome"),
            alt.Tooltip("cases:Q", title="Cases", format=","),
            alt.Tooltip("share:Q", title="Share of the type", format=".1%"),
        ],
    )
    colours = alt.Scale(
        domain=[FIGURE_TITLES[outcome] for outcome in _OUTCOME_COLOURS], range=[*_OUTCOME_COLOURS.values()]
    )
    squares = base.mark_rect().encode(
        color=alt.Color("outcome:N", scale=colours, legend=alt.Legend(orient="top", title=None)),
        opacity=alt.Opacity("share:Q", scale=alt.Scale(domain=[0, 1], range=[0.2, 0.7]), legend=None),
    )
    text = base.mark_text(color=INK, fontSize=11).encode(text="cases:Q")
    return alt.LayerChart(layer=[squares, text], height=alt.Step(_ROW_HEIGHT), padding=_PADDING)


def _headings(columns: list[str]) -> alt.Axis:
    """Put the headings above the cells, where a projector shows them, wrapped so that they do not collide."""
    axis: dict[str, Any] = {"orient": "top", "title": None, "labelLimit": 300, "labelOverlap": False, "ticks": False}
    if len(columns) > 8:
        return alt.Axis(labelAngle=-40, **axis)
    width = min(_HEADING_ROOM // len(columns), 40)
    lines = [textwrap.wrap(column, width, break_long_words=False) for column in columns]
    return alt.Axis(
        labelAngle=0,
        labelExpr=f"{json.dumps(lines)}[indexof({json.dumps(columns)}, datum.value)]",
        labelLineHeight=_LINE_HEIGHT,
        labelPadding=4 + _LINE_HEIGHT * (max(map(len, lines)) - 1),
        **axis,
    )


def _whole_percent(rate: float) -> str:
    if pd.isna(rate):
        return "no data"
    if 0 < rate < 0.005:
        return "<1%"
    if 0.995 <= rate < 1:
        return ">99%"
    return f"{rate:.0%}"
