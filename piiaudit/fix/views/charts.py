"""Recipes as a picture of misses against over-masking, and as sentences before and after."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from piiaudit.audit.views import names
from piiaudit.fix.examples import Example
from piiaudit.fix.search import RecipeSearch
from piiaudit.fix.views import wording
from piiaudit.presentation.charts import LEGEND, rate_axis
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.palette import INK

_TODAY = "A masker as it is"
_MARKS = {
    wording.OUTLOOKS["likely"]: ("#009E73", "circle"),
    wording.OUTLOOKS["uncertain"]: ("#E69F00", "triangle-up"),
    wording.OUTLOOKS["over a limit"]: ("#D55E00", "diamond"),
    _TODAY: ("#8C8C8C", "square"),
}
_CHANGES = {"now hidden": "Now hidden", "hidden needlessly": "Now hidden needlessly", "still leaks": "Still leaks"}
# The share of each axis that a short label takes.
_LABEL_ROOM = [0.1, 0.055]  # pandas is ceasing to compare a tuple column by column
_TICKS = (0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1)


def trade_off(search: RecipeSearch) -> alt.LayerChart:
    """Both axes are stretched near zero, where the recipes lie."""
    policy, entries = search.settings.policy, len(set(search.denied))
    rows = [
        (str(at), wording.recipe_sentence(one, entries), wording.OUTLOOKS[one.outlook], one)
        for at, one in enumerate(search.best, 1)
    ]
    rows += [
        (title, title, _TODAY, one) for one in search.as_they_are for title in [plain(one.ways[0].source.record.title)]
    ]
    data = pd.DataFrame(
        [(*row, one.estimate.worst.value, one.estimate.over_masking.value) for *row, one in rows],
        columns=["label", "about", "kind", "missed", "hidden"],
    )

    limits = {"hidden": policy.max_over_masking, "missed": policy.max_fnr}
    most = {field: min(1.0, max(data[field].max(), limit, 0.02) * 1.25) for field, limit in limits.items()}

    def along(field: str, title: str) -> dict:
        axis = rate_axis(title)
        axis.values = [tick for tick in _TICKS if tick <= most[field]]
        return {"scale": alt.Scale(type="sqrt", domain=[0, most[field]], nice=False), "axis": axis}

    x = alt.X("hidden:Q", **along("hidden", "Other text hidden, by estimate"))
    y = alt.Y("missed:Q", **along("missed", "Missed in the worst group, by estimate"))
    corner = pd.DataFrame({"hidden": [policy.max_over_masking], "missed": [policy.max_fnr], "zero": [0]})
    allowed = alt.Chart(corner).encode(x=x, y=y)
    kinds = [kind for kind in _MARKS if kind in set(data["kind"])]
    colours, shapes = (alt.Scale(domain=kinds, range=[_MARKS[kind][at] for kind in kinds]) for at in (0, 1))
    legend = LEGEND.copy()
    legend.symbolType, legend.columns = alt.Undefined, 2
    base = alt.Chart(data).encode(x=x, y=y)
    marks = base.mark_point(filled=True, size=130, opacity=0.9).encode(
        color=alt.Color("kind:N", scale=colours, legend=legend),
        shape=alt.Shape("kind:N", scale=shapes, legend=legend),
        tooltip=[
            alt.Tooltip("about:N", title="What"),
            alt.Tooltip("missed:Q", title="Missed in the worst group", format=".1%"),
            alt.Tooltip("hidden:Q", title="Other text hidden", format=".1%"),
        ],
    )
    layers = [
        allowed.mark_rect(color="#009E73", opacity=0.1).encode(x2="zero:Q", y2="zero:Q"),
        allowed.mark_text(color=INK, align="right", baseline="top", dx=-4, dy=4, text="Within these two limits"),
        marks,
        alt.Chart(_labels(data, most)).mark_text(color=INK, align="left", dx=9).encode(x=x, y=y, text="label:N"),
    ]
    return alt.LayerChart(layer=layers, height=340)


def _labels(data: pd.DataFrame, most: dict[str, float]) -> pd.DataFrame:
    """Marks too close for a label each share one."""
    places = (data[list(most)] / pd.Series(most)) ** 0.5
    leader = [((places - place).abs() < _LABEL_ROOM).all(axis=1).idxmax() for _, place in places.iterrows()]
    return data.groupby(leader).agg({"label": ", ".join, "hidden": "max", "missed": "mean"})


def examples_html(found: Sequence[Example]) -> str:
    rows = [(_CHANGES[one.change], one.before, one.after) for one in found]
    return names.side_by_side(("Before", "After"), rows)
