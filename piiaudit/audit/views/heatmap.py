"""Which pairs of groups differ."""

import altair as alt
import pandas as pd

from piiaudit.presentation import wording
from piiaudit.presentation.palette import group_label

# Past this a heatmap cannot be read, and Nemenyi's test takes long.
MOST_GROUPS = 40
_MOST_WITH_NUMBERS = 8


def pair_heatmap(pairs: pd.DataFrame, by: str, level: float) -> alt.LayerChart:
    """`pairs` has a, b and p."""
    cells = pd.DataFrame({key: [group_label(group, by) for group in pairs[key]] for key in ("a", "b")})
    groups = list(dict.fromkeys([*cells["a"], *cells["b"]]))
    states = ["Differ, beyond luck", "No clear difference"]
    cells["differ"] = pairs["p"].to_numpy() < level
    cells["state"] = cells["differ"].map({True: states[0], False: states[1]})
    cells["p"] = [wording.p_value(p) for p in pairs["p"]]
    few = len(groups) <= _MOST_WITH_NUMBERS
    wrapped = "length(datum.label) > 14 ? split(replace(datum.label, /^(.{7,}?) /, '$1\\n'), '\\n') : datum.label"
    base = alt.Chart(cells).encode(
        x=alt.X(
            "a:N",
            sort=groups,
            axis=alt.Axis(
                title=None,
                labelOverlap=False,
                **(
                    {"labelAngle": 0, "labelAlign": "center", "labelExpr": wrapped}
                    if len(groups) <= 5
                    else {"labelAngle": -30, "labelLimit": 220}
                ),
            ),
        ),
        y=alt.Y("b:N", sort=groups, axis=alt.Axis(title=None, labelLimit=220, labelOverlap=False)),
        tooltip=[
            alt.Tooltip("a:N", title="Group"),
            alt.Tooltip("b:N", title="Against"),
            alt.Tooltip("p:N", title=f"Tested at {wording.level(level)}"),
        ],
    )
    colours = alt.Scale(domain=states, range=["#1f4e8c", "#d5dbe5"])
    legend = alt.Legend(orient="top", title=None, labelLimit=260, symbolType="square", symbolStrokeWidth=0.5)
    layers = [
        base.mark_rect(stroke="#8a94a6", strokeWidth=0.5).encode(
            color=alt.Color("state:N", scale=colours, legend=legend)
        )
    ]
    if few:
        ink = alt.ColorValue("#1c2430", condition={"test": "datum.differ", "value": "white"})
        word = alt.TextValue("Unclear", condition={"test": "datum.differ", "value": "Differ"})
        layers += [
            base.mark_text(fontSize=12 if len(groups) <= 6 else 10, dy=-6).encode(text=word, color=ink),
            base.mark_text(fontSize=9, dy=7).encode(text="p:N", color=ink),
        ]
    return alt.LayerChart(
        layer=layers, height=110 + (len(groups) - 1) * (42 if few else 22) + (0 if len(groups) <= 5 else 80)
    )
