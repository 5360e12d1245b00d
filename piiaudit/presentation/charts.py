"""Draws rates and changes by group. Charts take aggregates under fixed column names, never users' own."""

import json
import textwrap
from dataclasses import dataclass
from typing import Any, Literal

import altair as alt
import pandas as pd

from piiaudit.presentation import wording
from piiaudit.presentation.palette import INK, colour_scale, one_colour_scale

# The name of the selection that a click on a bar makes.
CLICK_SELECTION = "picked"
_MOST_SIDE_BY_SIDE = 8
# The labels of more upright bars than this would overlap.
_MOST_LABELLED = 20
# Characters of label that fit across the narrowest chart.
_LABEL_CHARACTERS = 88
LEGEND = alt.Legend(orient="top", title=None, labelLimit=260, symbolType="square", columns=6)


def rate_axis(title: str) -> alt.Axis:
    """Return an axis that shows shares as percentages."""
    return alt.Axis(format="%", title=title, tickCount=6)


def wrapped_label_options(labels: list[str], width: int, *, centred: bool = False) -> dict[str, Any]:
    """Return an axis's options for showing these labels whole, on as many lines as they need."""
    lines = [textwrap.wrap(label, width) or [""] for label in labels]
    lines_of_label = f"{json.dumps(lines)}[indexof({json.dumps(labels)}, datum.value)]"
    options: dict[str, Any] = {"labelExpr": lines_of_label, "labelLimit": 1000}
    if centred:
        options["labelOffset"] = alt.ExprRef(f"-7 * (length({lines_of_label}) - 1)")
    return options


def rate_bars(
    rates: pd.DataFrame,
    axis_title: str = "Miss rate",
    *,
    limit: float | None = None,
    beside_title: str = "Masker",
    unit: str = "name",
    height: int = 320,
    ranked: bool = False,
) -> alt.LayerChart:
    """Draw each group's rate as a bar with its interval: upright where a few groups are compared, otherwise as rows.

    Args:
        rates: Has the columns group, masker (or whatever else is compared), rate, low, high, names and perhaps small.
        axis_title: What the rate is called.
        limit: The rate at which to draw a dashed line.
        beside_title: What the column `masker` holds.
        unit: What the column `names` counts.
        height: The height of an upright chart. Rows take the room that they need.
        ranked: Whether rows keep their order and share one colour, as they do where the groups are many.
    """
    data = rates.reset_index(drop=True)
    data = data.assign(
        small=data.get("small", False),
        interval=list(map(wording.percent_range, data["low"], data["high"])),
        top=data["high"].fillna(0),
    )
    highest = max(data["top"].max(), limit or 0, 0.02)
    rate_scale = _RateScale(axis_title, end=min(1.0, highest * 1.1))
    tooltips = [
        alt.Tooltip("group:N", title="Group"),
        alt.Tooltip("masker:N", title=beside_title),
        alt.Tooltip("rate:Q", title=axis_title, format=".1%"),
        alt.Tooltip("interval:N", title="95% interval"),
        alt.Tooltip("names:Q", title=wording.plural(unit).capitalize(), format=","),
    ]
    direction: Literal["x", "y"]
    if data["masker"].nunique() > 1 and data["group"].nunique() <= _MOST_SIDE_BY_SIDE:
        direction = "y"
        layers = _upright_bars(data, rate_scale, tooltips, beside_title)
    else:
        direction = "x"
        layers = _horizontal_bars(data, rate_scale, tooltips, unit, ranked=ranked)
        height = _height_of_rows(len(data))
    if limit is not None:
        layers += limit_line(limit, rate_scale.encoding(direction, "limit"))
    return alt.LayerChart(layer=layers, height=height)


@dataclass(frozen=True)
class _RateScale:
    """The axis that all layers of a chart of rates share."""

    title: str
    end: float

    def encoding(self, direction: Literal["x", "y"], field: str) -> dict[str, Any]:
        channel = alt.X if direction == "x" else alt.Y
        scale = alt.Scale(domain=[0, self.end], nice=False)
        return {direction: channel(f"{field}:Q", scale=scale, axis=rate_axis(self.title))}


def _upright_bars(
    data: pd.DataFrame, rate_scale: _RateScale, tooltips: list[alt.Tooltip], compared: str
) -> list[alt.Chart]:
    """Return the layers for a cluster of bars for each masker, with the groups told apart by colour."""
    data = data.assign(shown=data["rate"].map(wording.percent))
    maskers = list(dict.fromkeys(data["masker"]))
    colours = colour_scale(data["group"])
    label_width = max(10, _LABEL_CHARACTERS // len(maskers))
    axis = alt.Axis(
        labelAngle=0, title=None if compared == "Masker" else compared, **wrapped_label_options(maskers, label_width)
    )
    within_cluster: dict[str, Any] = {"sort": colours.domain, "scale": alt.Scale(paddingInner=0.12)}
    base = alt.Chart(data).encode(
        x=alt.X("masker:N", sort=maskers, axis=axis, scale=alt.Scale(paddingInner=0.14, paddingOuter=0.05)),
        xOffset=alt.XOffset("group:N", bandPosition=0.5, **within_cluster),
    )
    # Streamlit's theme narrows a bar, which moves it off its interval.
    bars = base.mark_bar(width=alt.RelativeBandSize(1)).encode(
        xOffset=alt.XOffset("group:N", **within_cluster),
        color=alt.Color("group:N", scale=colours, legend=LEGEND),
        opacity=_fade_small_groups(),
        tooltip=tooltips,
        **rate_scale.encoding("y", "rate"),
    )
    intervals = base.mark_rule(color=INK, strokeWidth=1.5).encode(y2="high:Q", **rate_scale.encoding("y", "low"))
    if len(data) > _MOST_LABELLED:
        return [bars, intervals]
    labels = base.mark_text(color=INK, dy=-8, fontSize=12).encode(text="shown:N", **rate_scale.encoding("y", "top"))
    return [bars, intervals, labels]


def _horizontal_bars(
    data: pd.DataFrame, rate_scale: _RateScale, tooltips: list[alt.Tooltip], unit: str, *, ranked: bool
) -> list[alt.Chart]:
    """Return the layers for one labelled row for each group and masker."""
    several_maskers = data["masker"].nunique() > 1
    data = data.assign(
        shown=data["rate"].map(wording.percent),
        row=[_row_label(row, unit, with_masker=several_maskers) for row in data.itertuples()],
    )
    order = list((data if ranked else data.sort_values("group", kind="stable"))["row"])
    base = alt.Chart(data).encode(y=alt.Y("row:N", sort=order, axis=alt.Axis(title=None, labelLimit=620)))
    bars = base.mark_bar().encode(
        color=alt.Color("group:N", scale=(one_colour_scale if ranked else colour_scale)(data["group"]), legend=None),
        opacity=_fade_small_groups(),
        tooltip=tooltips,
        **rate_scale.encoding("x", "rate"),
    )
    intervals = base.mark_rule(color=INK, strokeWidth=1.5).encode(x2="high:Q", **rate_scale.encoding("x", "low"))
    labels = base.mark_text(color=INK, align="left", dx=6).encode(text="shown:N", **rate_scale.encoding("x", "top"))
    return [bars, intervals, labels]


def share_bars(counts: pd.DataFrame, axis_title: str, *, ungrouped: str, ranked: bool = False) -> alt.LayerChart:
    """Draw a count as a share of each group. `counts` has the columns group, part, whole and small.

    The row labelled `ungrouped` comes last and is grey, so that the groups keep the colours of the other charts.
    `ranked` is as for `rate_bars`.
    """
    groups = [group for group in (counts["group"] if ranked else sorted(counts["group"])) if group != ungrouped]
    colours = one_colour_scale(groups) if ranked else colour_scale(groups)
    with_grey = alt.Scale(domain=[*colours.domain, ungrouped], range=[*colours.range, "#999999"])
    data = counts.assign(
        rate=counts["part"] / counts["whole"],
        shown=[f"{row.part:,} of {row.whole:,}" for row in counts.itertuples()],
    )
    end = max(data["rate"].max(), 0.02) * 1.3  # with room for the labels
    base = alt.Chart(data).encode(
        y=alt.Y("group:N", sort=[*groups, ungrouped], axis=alt.Axis(title=None, labelLimit=320)),
        x=alt.X(
            "rate:Q",
            scale=alt.Scale(domain=[0, end], nice=False),
            axis=alt.Axis(format="%", title=axis_title, tickCount=6, labelExpr="datum.value > 1 ? '' : datum.label"),
        ),
    )
    bars = base.mark_bar().encode(
        color=alt.Color("group:N", scale=with_grey, legend=None),
        opacity=_fade_small_groups(),
        tooltip=[alt.Tooltip("group:N", title="Group"), alt.Tooltip("shown:N", title=axis_title)],
    )
    labels = base.mark_text(color=INK, align="left", dx=6).encode(text="shown:N")
    return alt.LayerChart(layer=[bars, labels], height=_height_of_rows(len(data)))


def _height_of_rows(rows: int) -> int:
    return 90 + rows * (40 if rows <= 6 else 24)


def _row_label(row: Any, unit: str, *, with_masker: bool) -> str:
    """Return a label such as "Black · Presidio (40 names, small)"."""
    subject = f"{row.group} · {row.masker}" if with_masker else row.group
    size = f"{row.names:,} tested" if unit == "person" else wording.count(row.names, unit)
    if row.small:
        size += ", small"
    return f"{subject} ({size})"


def _fade_small_groups() -> alt.OpacityValue:
    return alt.OpacityValue(1, condition={"test": "datum.small", "value": 0.4})


def limit_line(limit: float, encoding: dict[str, Any]) -> list[alt.Chart]:
    """Return the layers for a dashed line at the limit, where `encoding` puts the field `limit` on x or y.

    The label stands outside the plot, where no bar can be under it.
    """
    base = alt.Chart(pd.DataFrame({"limit": [limit], "said": [f"Limit {limit * 100:g}%"]})).encode(**encoding)
    if "y" in encoding:
        label = base.mark_text(color=INK, x="width", align="left", dx=5)
    else:
        label = base.mark_text(color=INK, y=0, dy=-8)
    return [base.mark_rule(color=INK, strokeDash=[5, 4]), label.encode(text="said:N")]


def change_bars(
    changes: pd.DataFrame,
    axis_title: str = "Change in miss rate, in points",
    unit: str = "name",
    *,
    ranked: bool = False,
) -> alt.LayerChart:
    """Draw changes in a rate as rows of bars with their intervals, in percentage points.

    `changes` has the columns row (its label), group, change, low, high and names, in the order to draw. `ranked` is as
    for `rate_bars`.
    """
    data = changes.assign(
        shown=[wording.bare_points(change, signed=True) for change in changes["change"]],
        interval=list(map(wording.points_range, changes["low"], changes["high"])),
        change=changes["change"] * 100,
        low=changes["low"] * 100,
        high=changes["high"] * 100,
        label_at=changes["high"].clip(lower=0) * 100,  # never on a bar, where it could not be read
    )
    scale = alt.Scale(padding=40, zero=True)
    base = alt.Chart(data).encode(y=alt.Y("row:N", sort=list(data["row"]), axis=alt.Axis(title=None, labelLimit=460)))
    bars = base.mark_bar().encode(
        x=alt.X("change:Q", title=axis_title, scale=scale, axis=alt.Axis(tickCount=8)),
        color=alt.Color("group:N", scale=(one_colour_scale if ranked else colour_scale)(data["group"]), legend=None),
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
        base.mark_text(color=INK, align="left", dx=6).encode(x="label_at:Q", text="shown:N"),
    ]
    return alt.LayerChart(layer=layers, height=60 + 28 * len(data))
