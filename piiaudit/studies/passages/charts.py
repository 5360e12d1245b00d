"""Draws the charts of the passage study and of retraining."""

import altair as alt
import pandas as pd

from piiaudit.presentation import wording
from piiaudit.presentation.charts import rate_axis
from piiaudit.presentation.palette import INK

# Okabe and Ito's colours, in the order of the series. Shapes repeat the distinction.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")


def score_dots(scores: pd.DataFrame, axis_title: str) -> alt.LayerChart:
    """Draw a dot with its interval for each name set and series, from the first series' lowest value up.

    `scores` has the columns group, series, value, low, high and names.
    """
    data = scores[["group", "series", "value", "low", "high", "names"]].dropna(subset="value")
    data = data.assign(
        shown=[wording.percent(value) for value in data["value"]],
        interval=[
            "not given" if pd.isna(row.low) else wording.percent_range(row.low, row.high) for row in data.itertuples()
        ],
        low=data["low"].fillna(data["value"]),
        high=data["high"].fillna(data["value"]),
    )
    series = list(dict.fromkeys(data["series"]))
    first_series = data[data["series"].isin(series[:1])]
    order = list(dict.fromkeys([*first_series.sort_values("value")["group"], *data["group"]]))
    lowest = min([1.0, *data["low"]])
    scale = alt.Scale(domain=[max(0.0, lowest - 0.03), 1], nice=False)
    legend = alt.Legend(orient="top", title=None, labelLimit=320, columns=3) if len(series) > 1 else None
    colours = alt.Scale(domain=series, range=list(_COLOURS))
    base = alt.Chart(data).encode(
        y=alt.Y(
            "group:N",
            sort=order,
            scale=alt.Scale(type="band", paddingInner=0.25),
            axis=alt.Axis(title=None, labelLimit=340),
        ),
        yOffset=alt.YOffset("series:N", sort=series, scale=alt.Scale(type="point", padding=0.5)),
    )
    colour = alt.Color("series:N", scale=colours, legend=legend)
    layers = [
        base.mark_rule(strokeWidth=2).encode(
            x=alt.X("low:Q", scale=scale, axis=rate_axis(axis_title)), x2="high:Q", color=colour
        ),
        base.mark_point(filled=True, size=110 if len(series) == 1 else 70, opacity=1).encode(
            x="value:Q",
            color=colour,
            shape=alt.Shape("series:N", scale=alt.Scale(domain=series), legend=legend),
            tooltip=[
                alt.Tooltip("group:N", title="Name set"),
                alt.Tooltip("series:N", title="Model"),
                alt.Tooltip("shown:N", title=axis_title),
                alt.Tooltip("interval:N", title="95% interval"),
                alt.Tooltip("names:Q", title="Names", format=","),
            ],
        ),
    ]
    if len(series) == 1:
        layers.append(base.mark_text(color=INK, align="left", dx=9).encode(x="high:Q", text="shown:N"))
    return alt.LayerChart(layer=layers, height=70 + len(order) * max(26, 12 * len(series) + 4))


def change_dots(changes: pd.DataFrame) -> alt.LayerChart:
    """Draw how much each figure changed with retraining, with its interval.

    `changes` has row, change, low, high (fractions) and verdict (Better, Worse or Unclear), in the order to draw.
    """
    data = pd.DataFrame(
        {
            "row": changes["row"],
            "verdict": changes["verdict"],
            "shown": [wording.bare_points(change, signed=True) for change in changes["change"]],
            "interval": list(map(wording.points_range, changes["low"], changes["high"])),
            **{column: changes[column].fillna(changes["change"]) * 100 for column in ("change", "low", "high")},
        }
    ).dropna(subset="change")
    verdicts = ["Better", "Worse", "Unclear"]
    legend = alt.Legend(orient="top", title=None)
    colour = alt.Color(
        "verdict:N", scale=alt.Scale(domain=verdicts, range=["#009E73", "#D55E00", "#8A94A6"]), legend=legend
    )
    shape = alt.Shape(
        "verdict:N", scale=alt.Scale(domain=verdicts, range=["circle", "diamond", "square"]), legend=legend
    )
    base = alt.Chart(data).encode(y=alt.Y("row:N", sort=list(data["row"]), axis=alt.Axis(title=None, labelLimit=400)))
    x = alt.X(
        "low:Q",
        title="Change with synthetic copies, in points",
        scale=alt.Scale(padding=50, zero=True),
        axis=alt.Axis(tickCount=8),
    )
    tooltip = [
        alt.Tooltip("row:N", title="Figure"),
        alt.Tooltip("shown:N", title="Change, in points"),
        alt.Tooltip("interval:N", title="95% interval"),
    ]
    layers = [
        alt.Chart(pd.DataFrame({"low": [0]})).mark_rule(color=INK, strokeDash=[4, 4]).encode(x=x),
        base.mark_rule(strokeWidth=2).encode(x=x, x2="high:Q", color=colour),
        base.mark_point(filled=True, size=120, opacity=1).encode(
            x="change:Q", color=colour, shape=shape, tooltip=tooltip
        ),
        base.mark_text(color=INK, dy=-13).encode(x="change:Q", text="shown:N"),
    ]
    return alt.LayerChart(layer=layers, height=90 + 34 * len(data))
