"""This panel shows the results of a retraining."""

from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit.engine.store import Run
from piiaudit.presentation import wording
from piiaudit.studies.passages import wording as passage_wording
from piiaudit.studies.passages.ui.results import bullets, pick_matching, report_button, show_missed
from piiaudit.studies.retraining import export, job, report
from piiaudit.studies.retraining import wording as words
from piiaudit.studies.retraining.design import ORIGINAL
from piiaudit.studies.retraining.results import RetrainingResults, TradeOff, read_retraining
from piiaudit.ui import clicks, running, state, widgets


def show(run: Run) -> None:
    """Show a retraining's progress or, once it has finished, its finding, charts, tables and downloads."""
    status = run.status()
    with st.container():
        running.status_panel(run, status)
    if status.active or not job.finished(run):
        widgets.finding("The results will show here when every model has been trained and tested.")
        if chosen := run.get(job.CHOSEN):
            st.write(widgets.escape(f"The masker served these sets worst: {wording.listed(chosen, len(chosen))}."))
        return
    result = _cached_results(run.folder, status.heartbeat)
    top = st.container()
    left, _ = st.columns([1, 2])
    trade = result.trades[pick_matching(left)]
    with top:
        widgets.finding(words.finding(result, trade))
        terms = "\n\n".join(passage_wording.TERMS[metric] for metric in passage_wording.METRICS)
        st.markdown(widgets.escape(" ".join(words.details(result, trade))), help=terms)
        if clicked := clicks.chart(report.change_chart(result, trade), "changes", "row"):
            _show_misses_behind(result, trade, clicked["row"])
        for note in words.cautions(result, trade):
            st.warning(widgets.escape(note), icon=":material/info:")
    with st.expander("Before and after", expanded=True):
        table = report.measure_table(result, trade)
        row = clicks.table(table, "before and after", download=trade.measures)
        if row is not None:
            _show_misses_behind(result, trade, table["Figure"][row])
    with st.expander("By name set"):
        if clicked := clicks.chart(report.set_chart(trade), "sets", "series", "group"):
            _show_misses_in(result, trade, [clicked["group"].removesuffix(" *")], clicked["series"])
        table = report.set_table(result, trade)
        row = clicks.table(table, "recall by set", download=trade.sets, height="content")
        if row is not None:
            _show_misses_in(result, trade, [table["Name set"][row]])
    with st.expander("Each seed"):
        widgets.table(report.seed_table(result, trade), "seeds", download=trade.seeds)
    with st.expander("How this was measured"):
        bullets(words.method(result))
    _offer_files(run, result)


def _show_misses_behind(result: RetrainingResults, trade: TradeOff, title: str) -> None:
    """Show the missed names in the sets that the measure with this title is about."""
    measure = next(name for name, shown in words.measure_titles(result).items() if shown == title)
    others = [group for group in result.choosing_recall if group not in result.chosen]
    sets = {"chosen_recall": result.chosen, "other_recall": others, "gap": list(result.choosing_recall)}
    _show_misses_in(result, trade, sets.get(measure, [ORIGINAL]))


def _show_misses_in(
    result: RetrainingResults, trade: TradeOff, groups: list[str], model: str = words.MODELS["with"]
) -> None:
    show_missed(result.cases, {title: trade.pooled[name] for name, title in words.MODELS.items()}, groups, model)


def _offer_files(run: Run, result: RetrainingResults) -> None:
    files = {"model": [export.MODELS["with"]], "training data": export.DATA}
    with st.container(horizontal=True):
        report_button(lambda: report.report(result), "retraining")
        for what, names in files.items():
            widgets.download_button(
                f"Download the {what}",
                partial(export.as_zip, run, names),
                f"{what.replace(' ', '-')}.zip",
                mime="application/zip",
            )
    if not state.is_shared():
        st.caption("To audit the model trained with copies, choose the masker spaCy and give it this folder:")
        st.code(str(job.model_folder(run, "with")), language=None, wrap_lines=True)


@st.cache_resource(max_entries=3, ttl="1h", show_spinner="Scoring the models")
def _cached_results(folder: Path, ended: float) -> RetrainingResults:
    """Score the run in this folder. `ended` is only part of the cache's key, so that a resumed run is read again."""
    return read_retraining(Run(folder))
