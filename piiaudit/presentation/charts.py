"""Rates and changes by group. Charts take aggregates under fixed column names, never users' own."""

import json
import textwrap
from typing import Any

import altair as alt
import pandas as pd

from piiaudit.presentation import wording
from piiaudit.presentation.palette import INK, colour_scale

# The name of the selection that a click on a bar makes.
PICKED = "picked"
_MOST_SIDE_BY_SIDE = 8
# Characters of label that fit across the narrowest chart.
_ROOM = 88
LEGEND = alt.Legend(orient="top", title=None, labelLimit=260, symbolType="square", columns=6)


def rate_axis(title: str) -> alt.Axis:
    return alt.Axis(format="%", title=title, tickCount=6)


def wrapped(labels: list[str], width: int, *, centred: bool = False) -> dict[str, Any]:
    """An axis's options for showing these labels whole, on as many lines as they need."""
    lines = [textwrap.wrap(label, width) or [""] for label in labels]
    own = f"{json.dumps(lines)}[indexof({json.dumps(labels)}, datum.value)]"
    lifted = {"labelOffset": alt.ExprRef(f"-7 * (length({own}) - 1)")} if centred else {}
    return {"labelExpr": own, "labelLimit": 1000} | lifted


def rate_bars(
    rates: pd.DataFrame,
    axis_title: str = "Miss rate",
    *,
    limit: float | None = None,
    beside_title: str = "Masker",
    unit: str = "name",
    height: int = 320,
) -> alt.LayerChart:
    """`rates` has group, masker (or whatever stands side by side), rate, low, high, names and perhaps small."""

    def size(number: int) -> str:
        return f"{number:,} tested" if unit == "person" else wording.count(number, unit)

    data = rates.reset_index(drop=True)
    data = data.assign(
        small=data.get("small", False),
        shown=data["rate"].map(wording.percent),
        interval=list(map(wording.percent_range, data["low"], data["high"])),
        top=data["high"].fillna(0),
    )
    data["note"] = data["small"].map({True: "small group", False: ""})
    maskers, colours = list(dict.fromkeys(data["masker"])), colour_scale(data["group"])
    upright = len(maskers) > 1 and data["group"].nunique() <= _MOST_SIDE_BY_SIDE
    scale = alt.Scale(domain=[0, min(1.0, max(data["top"].max(), limit or 0, 0.02) * 1.1)], nice=False)
    if upright:
        data["shown"] = [("no data" if pd.isna(rate) else f"{rate:.0%}") for rate in data["rate"]]
        title = None if beside_title == "Masker" else beside_title
        axis = alt.Axis(labelAngle=0, title=title, **wrapped(maskers, max(10, _ROOM // len(maskers))))
        offset: dict[str, Any] = {"sort": colours.domain, "scale": alt.Scale(paddingInner=0.12)}
        base = alt.Chart(data).encode(
            x=alt.X("masker:N", sort=maskers, axis=axis, scale=alt.Scale(paddingInner=0.14, paddingOuter=0.05)),
            xOffset=alt.XOffset("group:N", bandPosition=0.5, **offset),
        )
        value, start, end = alt.Y, "y", "y2"
        text = base.mark_text(color=INK, dy=-8)
    else:
        data["row"] = [
            f"{row.group}{f' · {row.masker}' if len(maskers) > 1 else ''} ({size(row.names)}"
            f"{', small' if row.small else ''})"
            for row in data.itertuples()
        ]
        order = list(data.sort_values("group", kind="stable")["row"])
        axis = alt.Axis(title=None, labelLimit=620)
        base = alt.Chart(data).encode(y=alt.Y("row:N", sort=order, axis=axis))
        value, start, end = alt.X, "x", "x2"  # type: ignore[assignment]
        text = base.mark_text(color=INK, align="left", dx=6)

    def along(field: str) -> dict:
        return {start: value(f"{field}:Q", scale=scale, axis=rate_axis(axis_title))}

    bars = base.mark_bar().encode(
        color=alt.Color("group:N", scale=colours, legend=LEGEND if upright else None),
        opacity=alt.OpacityValue(1, condition={"test": "datum.small", "value": 0.4}),
        tooltip=[
            alt.Tooltip("group:N", title="Group"),
            alt.Tooltip("masker:N", title=beside_title),
            alt.Tooltip("rate:Q", title=axis_title, format=".1%"),
            alt.Tooltip("interval:N", title="95% interval"),
            alt.Tooltip("names:Q", title=wording.plural(unit).capitalize(), format=","),
        ],
        **along("rate"),
    )
    if upright:
        # Streamlit's theme narrows a bar, which moves it off its interval.
        bars = bars.mark_bar(width=alt.RelativeBandSize(1)).encode(xOffset=alt.XOffset("group:N", **offset))
    layers = [
        bars,
        base.mark_rule(color=INK, strokeWidth=1.5).encode(**along("low"), **{end: "high:Q"}),
        text.encode(text="shown:N", **along("top")),
    ]
    if limit is not None:
        layers += limit_line(limit, along("limit"))
    return alt.LayerChart(layer=layers, height=height if upright else 90 + len(data) * (40 if len(data) <= 6 else 24))


def limit_line(limit: float, along: dict) -> list[alt.Chart]:
    """`along` puts the field `limit` on x or y. The label stands outside the plot, where no bar can be under it."""
    line = alt.Chart(pd.DataFrame({"limit": [limit], "said": [f"Limit {limit * 100:g}%"]})).encode(**along)
    place: dict = {"x": "width", "align": "left", "dx": 5} if "y" in along else {"y": 0, "dy": -8}
    return [line.mark_rule(color=INK, strokeDash=[5, 4]), line.mark_text(color=INK, **place).encode(text="said:N")]


def change_bars(
    changes: pd.DataFrame, axis_title: str = "Change in miss rate, in points", unit: str = "name"
) -> alt.LayerChart:
    """`changes` has row (its label), group, change, low, high and names, in the order to draw."""
    data = changes.assign(
        shown=[wording.plain_points(change, signed=True) for change in changes["change"]],
        interval=list(map(wording.points_range, changes["low"], changes["high"])),
        **{column: changes[column] * 100 for column in ("change", "low", "high")},
    )
    scale = alt.Scale(padding=40, zero=True)
    base = alt.Chart(data).encode(y=alt.Y("row:N", sort=list(data["row"]), axis=alt.Axis(title=None, labelLimit=460)))
    bars = base.mark_bar().encode(
        x=alt.X("change:Q", title=axis_title, scale=scale),
        color=alt.Color("group:N", scale=colour_scale(data["group"]), legend=None),
        tooltip=[
            alt.Tooltip("row:N", title="Group"),
            alt.Tooltip("shown:N", title="Change, in points"),
            alt.Tooltip("interval:N", title="95% interval"),
            alt.Tooltip("names:Q", title=wording.plural(unit).capitalize(), format=","),
        ],
    )
    layers = [
        bars,
        base.mark_rule(color=INK, strokeWidth=1.5).encode(x="low:Q", x2="high:Q"),
        base.mark_text(color=INK, align="left", dx=6).encode(x="high:Q", text="shown:N"),
    ]
    return alt.LayerChart(layer=layers, height=60 + 28 * len(data))
