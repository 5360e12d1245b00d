"""Draws which pairs of groups differ."""

from collections.abc import Sequence
from itertools import combinations

import altair as alt
import pandas as pd

from piiaudit.presentation import wording
from piiaudit.presentation.palette import group_label

_MOST_WITH_NUMBERS = 8
_MOST_WITH_LEVEL_LABELS = 5
_DIFFER = "Differ: too large to be luck"
_UNCLEAR = "Unclear: could be luck"
# A Vega expression that breaks a long label at a space.
_TWO_LINE_LABEL = "length(datum.label) > 14 ? split(replace(datum.label, /^(.{7,}?) /, '$1\\n'), '\\n') : datum.label"


def pair_heatmap(pairs: pd.DataFrame, by: str, level: float, shown: Sequence[str]) -> alt.LayerChart:
    """Draw a cell for each pair of the `shown` groups, in their order, dark where its p-value is under `level`.

    `pairs` has the columns a, b and p.
    """
    cells = _cells(_pairs_in_order(pairs, shown), by, level)
    groups = list(dict.fromkeys([*cells["a"], *cells["b"]]))
    shows_numbers = len(groups) <= _MOST_WITH_NUMBERS
    row_height = 42 if shows_numbers else 22
    height = 110 + (len(groups) - 1) * row_height
    if len(groups) <= _MOST_WITH_LEVEL_LABELS:
        x_axis = alt.Axis(title=None, labelOverlap=False, labelAngle=0, labelAlign="center", labelExpr=_TWO_LINE_LABEL)
    else:
        x_axis = alt.Axis(title=None, labelOverlap=False, labelAngle=-30, labelLimit=220)
        height += 80
    y_labels = _TWO_LINE_LABEL if shows_numbers else "datum.label"
    y_axis = alt.Axis(title=None, labelLimit=220, labelOverlap=False, labelExpr=y_labels)

    base = alt.Chart(cells).encode(
        x=alt.X("a:N", sort=groups, axis=x_axis),
        y=alt.Y("b:N", sort=groups, axis=y_axis),
        tooltip=[
            alt.Tooltip("a:N", title="Group"),
            alt.Tooltip("b:N", title="Against"),
            alt.Tooltip("p:N", title=f"Tested at {wording.format_level(level)}"),
        ],
    )
    fill = alt.Color(
        "state:N",
        scale=alt.Scale(domain=[_DIFFER, _UNCLEAR], range=["#1f4e8c", "#d5dbe5"]),
        legend=alt.Legend(orient="top", title=None, labelLimit=260, symbolType="square", symbolStrokeWidth=0.5),
    )
    layers = [base.mark_rect(stroke="#8a94a6", strokeWidth=0.5).encode(color=fill)]
    if shows_numbers:
        layers += _text_layers(base, font_size=12 if len(groups) <= 6 else 10)
    return alt.LayerChart(layer=layers, height=height)


def _pairs_in_order(pairs: pd.DataFrame, shown: Sequence[str]) -> pd.DataFrame:
    """Return the pairs of the `shown` groups, each with the earlier group first, so that they fill a triangle."""
    among_shown = pairs[pairs["a"].isin(shown) & pairs["b"].isin(shown)]
    p_of = {frozenset((pair.a, pair.b)): pair.p for pair in among_shown.itertuples()}
    rows = [(*pair, p_of[frozenset(pair)]) for pair in combinations(shown, 2) if frozenset(pair) in p_of]
    return pd.DataFrame(rows, columns=["a", "b", "p"])


def _cells(pairs: pd.DataFrame, by: str, level: float) -> pd.DataFrame:
    differ = pairs["p"].to_numpy() < level
    return pd.DataFrame(
        {
            "a": [group_label(group, by) for group in pairs["a"]],
            "b": [group_label(group, by) for group in pairs["b"]],
            "differ": differ,
            "state": [_DIFFER if differs else _UNCLEAR for differs in differ],
            "p": [wording.p_value(p) for p in pairs["p"]],
        }
    )


def _text_layers(base: alt.Chart, font_size: int) -> list[alt.Chart]:
    """Write each cell's result and p-value in it, so that colour is not the only cue."""
    ink = alt.ColorValue("#1c2430", condition={"test": "datum.differ", "value": "white"})
    word = alt.TextValue("Unclear", condition={"test": "datum.differ", "value": "Differ"})
    return [
        base.mark_text(fontSize=font_size, dy=-6).encode(text=word, color=ink),
        base.mark_text(fontSize=9, dy=7).encode(text="p:N", color=ink),
    ]
