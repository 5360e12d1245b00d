"""Draws recipes as a chart of misses against over-masking, and as sentences before and after."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from piiaudit.audit.views import names
from piiaudit.fix.candidates import Candidate
from piiaudit.fix.examples import ChangedSentence
from piiaudit.fix.search import RecipeSearch
from piiaudit.fix.views import wording
from piiaudit.presentation.charts import LEGEND, rate_axis
from piiaudit.presentation.palette import INK

_BASELINE = "A masker as it is"
_GREEN = "#009E73"
_COLOUR_AND_SHAPE = {
    wording.OUTLOOKS["likely"]: (_GREEN, "circle"),
    wording.OUTLOOKS["uncertain"]: ("#E69F00", "triangle-up"),
    wording.OUTLOOKS["over a limit"]: ("#D55E00", "diamond"),
    _BASELINE: ("#8C8C8C", "square"),
}
# The share of each axis that a short label takes.
_LABEL_ROOM = [0.1, 0.055]  # pandas is ceasing to compare a tuple column by column
_TICKS = (0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1)


def trade_off(search: RecipeSearch) -> alt.LayerChart:
    """Plot the best recipes and the maskers as they are against the policy's limits."""
    points = _points(search)
    policy = search.settings.policy
    limits = {"hidden": policy.max_over_masking, "missed": policy.max_fnr}
    axis_ends = {field: min(1.0, max(points[field].max(), limit, 0.02) * 1.25) for field, limit in limits.items()}
    x = alt.X("hidden:Q", **_stretched_axis("Other text hidden (estimate)", axis_ends["hidden"]))
    y = alt.Y("missed:Q", **_stretched_axis("Miss rate of the worst group (estimate)", axis_ends["missed"]))

    allowed = alt.Chart(pd.DataFrame([{**limits, "zero": 0}])).encode(x=x, y=y)
    labels = alt.Chart(_merged_labels(points, axis_ends))
    layers = [
        allowed.mark_rect(color=_GREEN, opacity=0.1).encode(x2="zero:Q", y2="zero:Q"),
        allowed.mark_text(color=INK, align="right", baseline="top", dx=-4, dy=4, text="Within both limits"),
        _marks(points).encode(x=x, y=y),
        labels.mark_text(color=INK, align="left", dx=9).encode(x=x, y=y, text="label:N"),
    ]
    return alt.LayerChart(layer=layers, height=340)


def _points(search: RecipeSearch) -> pd.DataFrame:
    rows = []
    for number, candidate in enumerate(search.best, 1):
        about = wording.recipe_sentence(search, candidate.recipe)
        rows.append(_point(candidate, label=str(number), about=about, kind=wording.OUTLOOKS[candidate.outlook]))
    for masker, baseline in search.baselines.items():
        rows.append(_point(baseline, label=masker.title, about=masker.title, kind=_BASELINE))
    return pd.DataFrame(rows)


def _point(candidate: Candidate, *, label: str, about: str, kind: str) -> dict[str, str | float]:
    missed = candidate.estimate.worst_group.value
    hidden = candidate.estimate.over_masking.value
    return {"label": label, "about": about, "kind": kind, "missed": missed, "hidden": hidden}


def _stretched_axis(title: str, end: float) -> dict[str, Any]:
    """Return the scale and the axis for a rate, stretched near zero, where the recipes lie."""
    axis = rate_axis(title)
    axis.values = [tick for tick in _TICKS if tick <= end]
    return {"scale": alt.Scale(type="sqrt", domain=[0, end], nice=False), "axis": axis}


def _marks(points: pd.DataFrame) -> alt.Chart:
    kinds = [kind for kind in _COLOUR_AND_SHAPE if kind in set(points["kind"])]
    colours, shapes = zip(*(_COLOUR_AND_SHAPE[kind] for kind in kinds), strict=True)
    legend = LEGEND.copy()
    legend.symbolType = alt.Undefined
    legend.columns = 2
    marks = alt.Chart(points).mark_point(filled=True, size=130, opacity=0.9)
    return marks.encode(
        color=alt.Color("kind:N", scale=alt.Scale(domain=kinds, range=list(colours)), legend=legend),
        shape=alt.Shape("kind:N", scale=alt.Scale(domain=kinds, range=list(shapes)), legend=legend),
        tooltip=[
            alt.Tooltip("about:N", title="What"),
            alt.Tooltip("missed:Q", title="Missed in the worst group", format=".1%"),
            alt.Tooltip("hidden:Q", title="Other text hidden", format=".1%"),
        ],
    )


def _merged_labels(points: pd.DataFrame, axis_ends: dict[str, float]) -> pd.DataFrame:
    """Return the labels and where they go. Marks that are too close for a label each share one."""
    positions = (points[list(axis_ends)] / pd.Series(axis_ends)) ** 0.5
    first_neighbours = []
    for _, position in positions.iterrows():
        is_near = ((positions - position).abs() < _LABEL_ROOM).all(axis=1)
        first_neighbours.append(is_near.idxmax())
    return points.groupby(first_neighbours).agg({"label": ", ".join, "hidden": "max", "missed": "mean"})


def changed_sentences_html(sentences: Sequence[ChangedSentence]) -> str:
    """Lay sentences out in a table, with each one before and after the recipe."""
    rows = [(wording.CHANGE_TITLES[sentence.change], (sentence.before, sentence.after)) for sentence in sentences]
    return names.side_by_side(("Before", "After"), rows)
