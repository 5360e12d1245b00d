"""Shows the results of a passage study. Retraining shares some of its controls."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.engine.store import Run
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.studies.passages import report as passage_report
from piiaudit.studies.passages import wording as words
from piiaudit.studies.passages.comparisons import Pair
from piiaudit.studies.passages.model import FilledPassage
from piiaudit.studies.passages.results import MaskerScores, PassageResults, default_pairs, read_study
from piiaudit.studies.passages.scoring import Matching, Scores
from piiaudit.ui import clicks, running, state, widgets

# Scoring takes seconds, so a run that is going on is scored only this often.
_SCORINGS_A_RUN = 8


def show(run: Run) -> None:
    """Draw a run's status, its finding and chart, and the details once it has finished."""
    status = run.status()
    with st.container():
        running.status_panel(run, status=status)
    stage = status.done * _SCORINGS_A_RUN // max(status.total, 1) if status.active else status.heartbeat
    if not status.done or not stage:
        widgets.finding("The first results will show here soon." if status.active else "This study has no results yet.")
        return
    study = _read(run.folder, stage, state.remembered(f"{run.id}.threshold"))
    headline = st.container()
    result, metric = _controls(study)
    with headline:
        widgets.finding(words.finding(result))
        unfinished = "These are the passages scored so far. Differences are tested when the run has finished."
        st.write(widgets.escape(words.evidence(result) if study.complete else unfinished))
    for note in words.cautions(result):
        st.warning(widgets.escape(note), icon=":material/info:")
    if clicked := clicks.chart(passage_report.chart(study, result.matching, metric), "sets", "series", "group"):
        _show_set(study, result.matching, clicked["group"], clicked["series"])
    if notes := words.study_cautions(study):
        st.info("\n\n".join(map(widgets.escape, notes)), icon=":material/info:")
    st.caption(widgets.escape(f"Click a dot for its missed names. {words.RARITY}"))
    if study.complete:
        _details(study, result)


def pick_matching(place: Any) -> Matching:
    """Ask, in the given container, when a name counts as found."""
    matching: Matching = state.persisted_widget(
        place.selectbox,
        "A name is found when",
        key="passages.matching",
        default="coverage",
        options=words.MATCHINGS,
        format_func=words.MATCHINGS.get,
        help=words.TERMS["matching"],
    )
    return matching


def _controls(study: PassageResults) -> tuple[MaskerScores, str]:
    """Draw the controls, and return the chosen masker's scores and the chosen metric."""
    columns = st.columns([2, 3, 2, 3])
    metric = state.persisted_widget(
        columns[0].selectbox,
        "Score",
        key="passages.metric",
        default="recall",
        options=words.METRICS,
        format_func=words.METRICS.get,
        help="\n\n".join(words.TERMS[metric] for metric in words.METRICS) + " Lines show recall's 95% interval.",
    )
    results = {plain_masker_names(result.masker.title): result for result in study.under(pick_matching(columns[1]))}
    state.persisted_widget(
        columns[2].number_input,
        "Threshold",
        key=f"{study.id}.threshold",
        default=study.plan.threshold,
        min_value=0.0,
        max_value=1.0,
        step=0.05,
        help="Detections with a lower confidence score are ignored.",
    )
    title = next(iter(results))
    if len(results) > 1:
        title = state.persisted_widget(
            columns[3].selectbox, "Masker", key="passages.masker", default=title, options=results
        )
    return results[title], metric


def _details(study: PassageResults, result: MaskerScores) -> None:
    groups = result.sets.sort_values("recall", kind="stable")["group"].tolist()
    pairs = default_pairs(study.plan)
    if len(groups) > 1:
        with st.expander("Compare two sets", expanded=True):
            pair = _compare(study, result, groups)
        if pair is not None and pair not in pairs and pair[::-1] not in pairs:
            pairs = [pair, *pairs]
    with st.expander("Scores by set"):
        table = passage_report.set_table(study, result)
        row = clicks.table(table, "passage scores", download=result.sets, height="content")
        if row is not None:
            _show_set(study, result.matching, result.sets["group"].iloc[row], plain_masker_names(result.masker.title))
    with st.expander("Names that were missed"):
        group = state.persisted_widget(
            st.selectbox, "Name set", key=f"{study.id}.missed", default=groups[0], options=groups
        )
        _missed(study.cases, result.scores, group, "missed names")
    with st.expander("How this was measured"):
        bullets(words.method(study))
    report_button(lambda: passage_report.render_report(study, pairs), "passages")


def _missed(cases: Sequence[FilledPassage], scores: Scores, group: str, name: str) -> None:
    examples = passage_report.missed_examples(cases, scores, group)
    if examples.empty:
        st.write("No name from this set was missed.")
    else:
        widgets.table(examples, name)


def show_missed(
    cases: Sequence[FilledPassage], models: Mapping[str, Scores], groups: Sequence[str], model: str
) -> None:
    """Answer a click on a figure with the missed names behind it, starting at `model` and the first of `groups`."""

    def draw() -> None:
        left, right = st.columns(2)
        chosen = left.selectbox("Names missed by", list(models), list(models).index(model))
        group = right.selectbox("In the set", groups)
        _missed(cases, models[chosen], group, "names behind the figure")

    clicks.show_in_dialog(draw)


def _show_set(study: PassageResults, matching: Matching, group: str, masker: str) -> None:
    models = {plain_masker_names(result.masker.title): result.scores for result in study.under(matching)}
    show_missed(study.cases, models, [group], masker)


def _compare(study: PassageResults, result: MaskerScores, groups: list[str]) -> Pair | None:
    """Let the user compare two sets, and return them unless they are the same."""
    left, right = st.columns(2)
    a = state.persisted_widget(left.selectbox, "First set", key=f"{study.id}.a", default=groups[-1], options=groups)
    b = state.persisted_widget(right.selectbox, "Second set", key=f"{study.id}.b", default=groups[0], options=groups)
    if a == b:
        st.write("Choose two different sets.")
        return None
    st.write(widgets.escape(words.pair_sentence(result, a, b)))
    table = passage_report.pair_table(result, [(a, b)]).drop(columns=["First set", "Second set"])
    widgets.table(table, "pair of sets", download=result.compare([(a, b)]))
    st.caption(widgets.escape(words.TWO_TESTS))
    return a, b


def bullets(lines: list[str]) -> None:
    """Draw plain text as a bulleted list."""
    st.markdown("\n".join(f"- {widgets.escape(line)}" for line in lines))


def report_button(report: Callable[[], str], name: str) -> None:
    """Draw a download button for a report that is made only when it is clicked."""
    widgets.download_button("Download the report", report, f"{name}-report.html", mime="text/html")


@st.cache_resource(max_entries=3, ttl="1h", show_spinner="Scoring the passages")
def _read(folder: Path, stage: float, threshold: float | None) -> PassageResults:
    """Score the run. `stage` is there to key the cache."""
    return read_study(Run(folder), threshold)
