"""Shows the results of a PII-types study: finding, heatmap, failing texts, then details."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from piiaudit.engine.store import Run
from piiaudit.presentation.charts import CLICK_SELECTION
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.spreadsheet import to_csv
from piiaudit.presentation.wording import TERMS, count
from piiaudit.studies.pii_types import charts, exports
from piiaudit.studies.pii_types import wording as words
from piiaudit.studies.pii_types.labels import LabelOverride
from piiaudit.studies.pii_types.rates import MATCHINGS, Matching, shares
from piiaudit.studies.pii_types.report import render_report
from piiaudit.studies.pii_types.results import TypesResults, load_study, saved_changes
from piiaudit.studies.pii_types.scoring import CORRECT, NON_IDENTIFIED, UNSCORED
from piiaudit.studies.pii_types.ui import labels as pii_types_labels
from piiaudit.ui import clicks, source_picker, state, widgets

_LAYOUTS = {
    "Type and dimension": ("type", "dimension"),
    "Type and masker": ("type", "masker"),
    "Dimension and masker": ("dimension", "masker"),
}


def show(run: Run) -> None:
    """Draw a run's results once it has stopped."""
    status = run.status()
    if status.active or not status.done:
        return
    threshold = state.remembered(f"{run.id}.threshold")
    study = _load(run, str(run.folder), status.heartbeat, threshold, saved_changes(run))
    top = st.container()
    masker, layout, figure, matching = _controls(run, study)
    with top:
        widgets.finding(words.finding(study, masker, matching))
        for title in study.label_maps:
            for caution in words.cautions(study, title):
                st.warning(widgets.escape(caution))

    rows, columns = _LAYOUTS[layout]
    cells = charts.heatmap_cells(study, rows, columns, figure, matching, None if columns == "masker" else masker)
    view = source_picker.short_hash(run.id, layout, masker)
    event = widgets.chart(charts.heatmap(cells, figure, selectable=True), f"types.map.{view}", on_select="rerun")
    unclaimed = f" {words.UNCLAIMED}" if cells["unclaimed"].any() else ""
    scores = f" Detections that score under {study.threshold:g} are ignored." if study.threshold else ""
    st.caption(f"Click a cell to list its texts below.{unclaimed}{scores}", help=words.INTERVAL_HELP)
    with st.container():  # always one element, so that an open panel below stays open when the table goes
        _failing_texts(study, cells, _clicked(event), view, figure, matching)
    st.markdown("\n".join(f"- {widgets.escape(remark)}" for remark in words.remarks(study, masker, matching)))
    st.caption(widgets.escape(" ".join(study.cases.notes)))
    _details(run, study, masker, matching)


@st.cache_resource(max_entries=4, ttl=600, show_spinner="Scoring")
def _load(
    _run: Run, folder: str, heartbeat: float, threshold: float | None, changes: list[LabelOverride]
) -> TypesResults:
    """Score the run. All arguments but `_run` and `threshold` are there to key the cache."""
    return load_study(_run, threshold)


def _controls(run: Run, study: TypesResults) -> tuple[str, str, str, Matching]:
    """Draw the controls, and return the chosen masker, layout, figure and matching."""
    maskers = list(study.label_maps)
    layouts = list(_LAYOUTS) if study.outcomes["dimension"].nunique() > 1 else ["Type and masker"]
    masker = maskers[0]
    layout = layouts[0]
    with st.container(horizontal=True):
        if len(maskers) > 1:
            masker = state.persisted_widget(
                st.selectbox,
                "Masker",
                key=f"types.masker.{run.id}",
                default=masker,
                options=maskers,
                format_func=plain_masker_names,
            )
        figure = state.persisted_widget(
            st.selectbox,
            "Show",
            key="types.figure",
            default=NON_IDENTIFIED,
            options=list(words.FIGURE_TITLES),
            format_func=words.FIGURE_TITLES.get,
            help=words.FIGURES_HELP,
            width=165,
        )
        if len(layouts) > 1:
            layout = state.persisted_widget(
                st.selectbox,
                "By",
                key=f"types.layout.{run.id}",
                default=layouts[1] if len(maskers) > 1 else layout,
                options=layouts,
                help=words.DIMENSION_HELP,
                width=200,
            )
        matching = state.persisted_widget(
            st.radio,
            "Matching",
            key="types.matching",
            default="strict",
            options=MATCHINGS,
            format_func=str.capitalize,
            horizontal=True,
            help=words.MATCHING_HELP,
        )
    return masker, layout, figure, matching


def _clicked(event: Any) -> int | None:
    points = event["selection"].get(CLICK_SELECTION) if event else None
    return int(points[0]["cell"]) if points else None


def _failing_texts(
    study: TypesResults, cells: pd.DataFrame, clicked: int | None, view: str, figure: str, matching: Matching
) -> None:
    """List a cell's failing texts. The box that picks the cell serves those who cannot click the chart.

    Each click makes a new box, set to the clicked cell.
    """
    names = (cells["row"] + " · " + cells["column"]).tolist()
    chosen = state.persisted_widget(
        st.selectbox,
        "Failing texts for",
        key=f"types.cell.{view}.{clicked}",
        default=clicked or 0,
        options=range(len(names)),
        format_func=names.__getitem__,
    )
    cell = cells.iloc[chosen]
    cases = charts.failing_cases(study, cell, figure, matching)
    outcome = "not correct" if figure == CORRECT else words.FIGURE_TITLES[figure].lower()
    st.write(f"{outcome.capitalize()}: {len(cases):,} of {count(cell['scored'], 'scored case')}.")
    if len(cases):
        widths = {"Text": 380, "Item": 170, "What the masker did": 260}
        widgets.table(
            words.case_details(study, cases, matching),
            "failing-texts",
            height=min(250, 38 + 35 * len(cases)),
            column_config={name: st.column_config.TextColumn(width=width) for name, width in widths.items()},
        )


def _details(run: Run, study: TypesResults, masker: str, matching: Matching) -> None:
    with st.expander("Confusion matrix: the labels given to each type"):
        _confusion_matrix(study, masker, matching)
    with st.expander("Label map: the labels that count as correct"):
        pii_types_labels.edit(run, study, masker)
    with st.expander("All figures, with intervals"):
        st.caption(words.INTERVAL_HELP)
        for by in ([], ["type"], ["dimension"]):
            _figures_table(study, by, matching)
    unscored = study.outcomes[study.outcomes[matching] == UNSCORED]
    if len(unscored):
        with st.expander(f"{count(len(unscored), 'case')} that could not be scored"):
            widgets.table(unscored[["masker", "text", "seed", "detail"]], "unscored")
    with st.expander("Score threshold"):
        state.persisted_widget(
            st.slider,
            "Threshold",
            key=f"{run.id}.threshold",
            default=study.threshold,
            help=TERMS["threshold"],
            min_value=0.0,
            max_value=1.0,
            step=0.05,
        )
    _downloads(study)


def _confusion_matrix(study: TypesResults, masker: str, matching: Matching) -> None:
    labels = charts.confusion_table(study, masker, matching)
    if masker in study.unlabelled or labels.empty:
        st.write("This masker gave no labels.")
        return
    if clicked := clicks.chart(charts.confusion_matrix(labels), "confusion", "type", "label"):
        cases = charts.confusion_cases(study, masker, matching, clicked["type"], clicked["label"])
        _show_texts(study, cases, matching, f"{clicked['type']}, labelled {clicked['label']}")
    widgets.download_csv(labels, "confusion")


def _figures_table(study: TypesResults, by: list[str], matching: Matching) -> None:
    """Draw the figures by these groups. A click on a row lists its cases that are not correct."""
    table = words.overview(study, by, matching)
    row = clicks.table(table, f"{matching}-by-{''.join(by) or 'masker'}")
    if row is None:
        return
    keys = ["masker", *by]
    cell = {"type": "", "dimension": ""} | dict(shares(study.outcomes, keys, matching).iloc[row])
    about = " · ".join(table.iloc[row, : len(keys)])
    _show_texts(study, charts.failing_cases(study, cell, CORRECT, matching), matching, f"{about}: not correct")


def _show_texts(study: TypesResults, cases: pd.DataFrame, matching: Matching, about: str) -> None:
    def draw() -> None:
        st.markdown(f"**{widgets.escape(about)}** ({count(len(cases), 'case')})")
        widgets.table(words.case_details(study, cases, matching), "texts behind the figure")

    clicks.show_in_dialog(draw)


def _downloads(study: TypesResults) -> None:
    files: dict[str, tuple[str, str, Callable[[], str | bytes]]] = {
        "Report": ("pii-types.html", "text/html", lambda: render_report(study)),
        "Every case": ("outcomes.csv", "text/csv", lambda: to_csv(exports.case_table(study.outcomes))),
    }
    with st.container(horizontal=True):
        for label, (name, mime, content) in files.items():
            widgets.download_button(label, content, name, mime=mime)
