"""Renders a self-contained HTML document that opens offline and prints well."""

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
    """A section of a document shows paragraphs, then charts, then tables by caption. All text is escaped."""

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
    # Further notes under the paragraphs, which a click unfolds.
    folded: Sequence[str] = ()


def render_document(
    title: str, subtitle: str, sections: Sequence[Section], data: Mapping[str, Any] | None = None
) -> str:
    """Return the document as HTML. Each item of `data` goes along unseen, as JSON for programs to read."""
    from jinja2 import Environment, PackageLoader

    environment = Environment(loader=PackageLoader("piiaudit.presentation", "."), autoescape=True, trim_blocks=True)
    environment.filters["cell"] = _format_cell
    drawings = [_draw_section(section, number) for number, section in enumerate(sections)]
    template = environment.get_template("document.html")
    return template.render(
        title=title, subtitle=subtitle, sections=zip(sections, drawings, strict=True), data=data or {}
    )


def _format_cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.4g}"
    return str(value)


def _draw_section(section: Section, section_number: int) -> list[str]:
    return [_to_svg(chart, id_prefix=f"s{section_number}c{number}") for number, chart in enumerate(section.charts)]


def _to_svg(chart: Any, id_prefix: str) -> str:
    import vl_convert

    spec = chart.to_dict(validate=False)
    spec["config"] = _STYLE
    has_several_plots = any(key in spec for key in ("facet", "hconcat", "vconcat", "concat"))
    if not has_several_plots and spec.get("width", "container") == "container":
        is_upright = any("xOffset" in layer.get("encoding", ()) for layer in spec.get("layer", ()))
        spec["width"] = _UPRIGHT_WIDTH if is_upright else _CHART_WIDTH  # row labels need the rest of the page
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    # Every drawing numbers its gradients and clips from 0, and one page holds many.
    return re.sub(r'(id="|url\(#)(gradient_|clip)(\d+)', rf"\g<1>{id_prefix}\2\3", svg)
