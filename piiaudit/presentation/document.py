"""A self-contained HTML document that opens offline and prints well."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

_CHART_WIDTH = 470
_UPRIGHT_WIDTH = 620
_STYLE = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None, "continuousWidth": _CHART_WIDTH},
    "axis": {"labelFontSize": 11, "titleFontSize": 11, "titleFontWeight": "normal", "gridColor": "#e6e6e6"},
    # Room to spare, since the reader's font may be wider than the one that the drawing was measured in.
    "legend": {"columnPadding": 24},
    "padding": {"left": 26, "right": 10, "top": 8, "bottom": 8},
}


@dataclass(frozen=True, eq=False)
class Section:
    """Paragraphs, then charts, then tables by caption. All text is escaped."""

    title: str
    paragraphs: Sequence[str] = ()
    charts: Sequence[Any] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    # A verdict, shown beside the title.
    badge: str = ""
    new_page: bool = False
    subsection: bool = False
    # Shown with its own spaces and line breaks.
    verbatim: str = ""
    # Paragraphs under the tables.
    small_print: Sequence[str] = ()
    # A heading in the tables. A tick box hides the rows that have nothing under it.
    filter_by: str = ""


def render_document(
    title: str, subtitle: str, sections: Sequence[Section], data: Mapping[str, Any] | None = None
) -> str:
    """`data` goes along unseen, as JSON."""
    from jinja2 import Environment, PackageLoader

    environment = Environment(loader=PackageLoader("piiaudit.presentation", "."), autoescape=True, trim_blocks=True)
    environment.filters["cell"] = _cell
    drawings = [
        [_svg(chart, f"s{s}c{c}") for c, chart in enumerate(section.charts)] for s, section in enumerate(sections)
    ]
    template = environment.get_template("document.html")
    return template.render(
        title=title, subtitle=subtitle, sections=zip(sections, drawings, strict=True), data=data or {}
    )


def start_drawing() -> None:
    """The first drawing starts a JavaScript engine, which takes longer than all the rest."""
    import altair as alt

    _svg(alt.Chart(pd.DataFrame({"x": [0]})).mark_bar().encode(x="x:Q"), "")


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else f"{value:.4g}" if isinstance(value, float) else str(value)


def _svg(chart: Any, prefix: str) -> str:
    import vl_convert

    spec = chart.to_dict(validate=False)
    spec["config"] = _STYLE
    if not {"facet", "hconcat", "vconcat", "concat"} & set(spec) and spec.get("width", "container") == "container":
        upright = any("xOffset" in layer.get("encoding", ()) for layer in spec.get("layer", ()))
        spec["width"] = _UPRIGHT_WIDTH if upright else _CHART_WIDTH  # row labels need the rest of the page
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    # Every drawing numbers its gradients and clips from 0, and one page holds many.
    return re.sub(r'(id="|url\(#)(gradient_|clip)(\d+)', rf"\g<1>{prefix}\2\3", svg)
