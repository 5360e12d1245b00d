"""The results of a passage study."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.engine.store import Run
from piiaudit.presentation.masker_names import plain
from piiaudit.studies.passages import report as passage_report
from piiaudit.studies.passages import wording as words
from piiaudit.studies.passages.comparisons import Pair
from piiaudit.studies.passages.model import FilledPassage
from piiaudit.studies.passages.results import MaskerScores, PassageResults, default_pairs, read_study
from piiaudit.studies.passages.scoring import Matching, Scores
from piiaudit.ui import clicks, running, state, widgets

# Scoring takes seconds, so a run that is going on is scored only this often.
_LOOKS = 8


def show(run: Run) -> None:
    status = run.status()
    with st.container():
        running.status_panel(run, status=status)
    stage = status.done * _LOOKS // max(status.total, 1) if status.active else status.heartbeat
    if not status.done or not stage:
        widgets.finding("The first results will show here soon." if status.active else "This study has no results yet.")
        return
    study = _read(run.folder, stage, state.remembered(f"{run.id}.threshold"))
    headline = st.container()
    outcome, metric = _controls(study)
    with headline:
        widgets.finding(words.finding(outcome))
        unfinished = "These are the passages scored so far. Differences are tested when the run has finished."
        st.write(widgets.escape(words.evidence(outcome) if study.answered else unfinished))
    for note in words.cautions(outcome):
        st.warning(widgets.escape(note), icon=":material/info:")
    if clicked := clicks.chart(passage_report.chart(study, outcome.matching, metric), "sets", "series", "group"):
        _show_set(study, outcome.matching, clicked["group"], clicked["series"])
    if notes := words.study_cautions(study):
        st.info("\n\n".join(map(widgets.escape, notes)), icon=":material/info:")
    st.caption(widgets.escape(f"Click a dot for its missed names. {words.RARITY}"))
    if study.answered:
        _details(study, outcome)


def pick_matching(place: Any) -> Matching:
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
    outcomes = {plain(outcome.masker.title): outcome for outcome in study.under(pick_matching(columns[1]))}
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
    title = next(iter(outcomes))
    if len(outcomes) > 1:
        title = state.persisted_widget(
            columns[3].selectbox, "Masker", key="passages.masker", default=title, options=outcomes
        )
    return outcomes[title], metric


def _details(study: PassageResults, outcome: MaskerScores) -> None:
    groups = outcome.sets.sort_values("recall", kind="stable")["group"].tolist()
    pairs = default_pairs(study.plan)
    if len(groups) > 1:
        with st.expander("Compare two sets", expanded=True):
            pair = _compare(study, outcome, groups)
            pairs = pairs if pair is None or {pair, pair[::-1]} & set(pairs) else [pair, *pairs]
    with st.expander("Scores by set"):
        table = passage_report.set_table(study, outcome)
        if (row := clicks.table(table, "passage scores", download=outcome.sets, height="content")) is not None:
            _show_set(study, outcome.matching, outcome.sets["group"].iloc[row], plain(outcome.masker.title))
    with st.expander("Names that were missed"):
        group = state.persisted_widget(
            st.selectbox, "Name set", key=f"{study.id}.missed", default=groups[0], options=groups
        )
        _missed(study.cases, outcome.scores, group, "missed names")
    with st.expander("How this was measured"):
        bullets(words.method(study))
    report_button(lambda: passage_report.report(study, pairs), "passages")


def _missed(cases: Sequence[FilledPassage], scores: Scores, group: str, name: str) -> None:
    if (examples := passage_report.missed_examples(cases, scores, group)).empty:
        st.write("No name from this set was missed.")
    else:
        widgets.table(examples, name)


def show_missed(
    cases: Sequence[FilledPassage], models: Mapping[str, Scores], groups: Sequence[str], model: str
) -> None:
    """Answer a click on a figure that one of these models has for these sets."""

    def draw() -> None:
        left, right = st.columns(2)
        chosen = left.selectbox("Names missed by", list(models), list(models).index(model))
        group = right.selectbox("In the set", groups)
        _missed(cases, models[chosen], group, "names behind the figure")

    clicks.answer(draw)


def _show_set(study: PassageResults, matching: Matching, group: str, masker: str) -> None:
    show_missed(study.cases, {plain(one.masker.title): one.scores for one in study.under(matching)}, [group], masker)


def _compare(study: PassageResults, outcome: MaskerScores, groups: list[str]) -> Pair | None:
    left, right = st.columns(2)
    a = state.persisted_widget(left.selectbox, "First set", key=f"{study.id}.a", default=groups[-1], options=groups)
    b = state.persisted_widget(right.selectbox, "Second set", key=f"{study.id}.b", default=groups[0], options=groups)
    if a == b:
        st.write("Choose two different sets.")
        return None
    st.write(widgets.escape(words.pair_sentence(outcome, a, b)))
    table = passage_report.pair_table(outcome, [(a, b)]).drop(columns=["First set", "Second set"])
    widgets.table(table, "pair of sets", download=outcome.compare([(a, b)]))
    st.caption(widgets.escape(words.TWO_TESTS))
    return a, b


def bullets(lines: list[str]) -> None:
    st.markdown("\n".join(f"- {widgets.escape(line)}" for line in lines))


def report_button(report: Callable[[], str], name: str) -> None:
    st.download_button(
        "Download the report", report, f"{name}-report.html", "text/html", on_click="ignore", icon=":material/download:"
    )


@st.cache_resource(max_entries=3, ttl="1h", show_spinner="Scoring the passages")
def _read(folder: Path, stage: float, threshold: float | None) -> PassageResults:
    return read_study(Run(folder), threshold)
