"""The search for a recipe, and the button that puts one to the proof."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.audit.views import unit_and_scope
from piiaudit.audit.views.forecast import cannot_pass, running_time, short_sentences
from piiaudit.audit.views.template_notes import unreviewed
from piiaudit.corpus import catalog
from piiaudit.engine import store
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.fix import examples, validation
from piiaudit.fix.attempts import AttemptEntry
from piiaudit.fix.available_maskers import AvailableMasker
from piiaudit.fix.holdout import make_holdout
from piiaudit.fix.holdout_names import holdout_source
from piiaudit.fix.search import Candidate, RecipeSearch
from piiaudit.fix.ui import related_audits, search_inputs
from piiaudit.fix.ui.search_inputs import SearchInputs
from piiaudit.fix.ui.validation_panel import validation_panel
from piiaudit.fix.views import charts, wording
from piiaudit.presentation.wording import plural
from piiaudit.ui import running, state, widgets


def search_panel(results: AuditResults) -> None:
    audit = results.audit
    earlier = related_audits.attempts_on(audit)
    with st.container():
        proved = _show_last_proof(earlier)
    again: Any = st.container()
    if proved:
        again = st.expander(
            "The search, and another attempt", key=page_frame.key(results, "fix.again"), on_change="rerun"
        )
    if not proved or again.open:
        with again:
            _search_panel(results, earlier, proved)


def _search_panel(results: AuditResults, earlier: list[AttemptEntry], proved: bool) -> None:
    audit = results.audit
    opening, found, more = st.container(), st.container(), st.container()
    added = search_inputs.added_runs(audit)
    have = search_inputs.sources_in([audit, *(current_audit.load(run.id) for run in added)])
    with more:
        for run in added:
            running.status_panel(run)
        with st.expander("Give the search more to work with", key=page_frame.key(results, "fix.more")):
            given = search_inputs.inputs(results, have)
    used = [entry.attempt.id for entry in earlier], [(id(one.detections), one.spec) for one in have]
    known = state.owner(), current_audit.key_of(audit), results.settings.model_dump_json(), repr(given), repr(used)
    say = (lambda text: st.markdown(widgets.escape(text))) if proved else widgets.finding
    try:
        search = _search(known, results, have, earlier, given)
    except AuditError as error:
        with opening:
            say(str(error))
        return
    with opening:
        say(wording.headline(search))
        st.caption(wording.ESTIMATE.format(plural(results.unit)))
    with found:
        chosen = _pick(results, search)
        before = _show_sentences(results, search, chosen)
        _offer_proof(results, search, chosen, before, earlier, known)


def _show_last_proof(earlier: Sequence[AttemptEntry]) -> bool:
    if not (earlier and (last := related_audits.saved_as(earlier[-1].attempt.id))):
        return False
    proof = current_audit.load(last)
    if isinstance(proof.source, Run):
        running.status_panel(proof.source, status=proof.status)
    validation_panel(current_audit.results_of(proof, current_audit.settings_of(proof)))
    return True


@st.cache_resource(max_entries=3, show_spinner="Trying recipes")
def _search(
    known: tuple[str, ...],
    _review: AuditResults,
    _have: list[AvailableMasker],
    _earlier: list[AttemptEntry],
    _given: SearchInputs,
) -> RecipeSearch:
    audit, settings, run = _review.audit, _review.settings, _review.audit.source
    own: str | None = audit.setup.names
    if own not in catalog.NAME_SETS:  # a path inside somebody else's audit file is never opened
        own = str(run.working_folder / audit.setup.names) if isinstance(run, Run) and not run.imported else None
    other = str(_given.names) if _given.names else None
    fresh = holdout_source(audit.plan, settings.groupings or (), own, other, _given.columns)
    texts = catalog.load_templates(str(_given.templates)) if _given.templates else None
    return RecipeSearch(
        audit, _have, make_holdout(audit.plan, settings, fresh, [e.table for e in _earlier], texts), _given.denied
    )


def _pick(results: AuditResults, search: RecipeSearch) -> Candidate:
    left, right = st.columns([3, 2])
    table = wording.table(search)
    about = [f"{wording.estimate_sentence(search, one)} {wording.cost_sentence(one)}" for one in search.best]
    with left:
        number = state.persisted_widget(
            st.radio,
            "The best recipes, simplest and cheapest first",
            key=page_frame.key(results, f"fix.recipe {hash(tuple(table['Recipe']))}"),
            default=0,
            options=table.index,
            format_func=lambda at: f"**{at + 1}\\. {table['Estimate'][at]}.** {widgets.escape(table['Recipe'][at])}",
            captions=list(map(widgets.escape, about)),
        )
        widgets.download_csv(table, "recipes")
    with right:
        widgets.chart(charts.trade_off(search))
    return search.best[number]


def _show_sentences(results: AuditResults, search: RecipeSearch, chosen: Candidate) -> MaskerResults:
    """Gives the masker that stands for "before"."""
    title, picker = st.columns([3, 2], vertical_alignment="bottom")
    title.subheader(f"What recipe {search.best.index(chosen) + 1} changes", anchor=False)
    before = state.persisted_widget(
        picker.selectbox,
        "Before is",
        key=page_frame.key(results, "before"),
        default=validation.to_compare_with(results).position,
        options=range(len(results.maskers)),
        format_func=lambda position: results.maskers[position].title,
    )
    if found := examples.examples(search, search.as_it_is(before), chosen):
        st.html(charts.examples_html(found))
    for said in wording.leaks(search, chosen):
        (st.markdown if chosen.outlook == "over a limit" else st.caption)(widgets.escape(said))
    return results.maskers[before]


def _offer_proof(
    results: AuditResults,
    search: RecipeSearch,
    chosen: Candidate,
    before: MaskerResults,
    earlier: list[AttemptEntry],
    known: tuple[str, ...],
) -> None:
    number, units = search.best.index(chosen) + 1, plural(results.unit)
    st.subheader(f"Prove recipe {number} on fresh {units}", anchor=False)
    if not all(way.source.spec for way in chosen.ways):
        st.info("It uses a masker that cannot be run here: one from a colleague's audit, or a file of results.")
        recipe = validation.recipe_files(search, chosen, lambda file: False)["recipe.toml"]
        st.download_button("Download the recipe, unproven", recipe, "recipe.toml", on_click="ignore")
        return
    try:
        planned = _planned((*known, str(number)), search, chosen)
        plan = planned.plan
        running.check_maskers(plan.setup.maskers)
        time = running_time(plan.setup.maskers, short_sentences(plan))
        st.markdown(widgets.escape(f"This will be attempt {len(earlier) + 1}, on {unit_and_scope.size(plan)}. {time}"))
        for note in wording.notes(search):
            st.caption(widgets.escape(note))
        hopeless = "By estimate this recipe is over a limit, so the proof will probably fail."
        for warning in filter(None, [cannot_pass(plan), hopeless * (chosen.outlook == "over a limit")]):
            st.warning(widgets.escape(warning), icon=":material/info:")
        create = partial(planned.save, before, [related_audits.attempts_folder(results.audit)], earlier)
        key, risk = page_frame.key(results, "fix.prove"), unreviewed(plan.templates)
        started = running.start_button("Run the proof", key, plan.setup.maskers, plan.texts, create, risk)
    except AuditError as error:
        st.warning(widgets.escape(error), icon=":material/info:")
        return
    if started:
        st.switch_page("pages/fix.py")  # to its top, where the proof shows


@st.cache_resource(max_entries=6, show_spinner="Drawing fresh names")
def _planned(known: tuple[str, ...], _search: RecipeSearch, _chosen: Candidate) -> validation.PlannedValidation:
    own = [store.owner_folder(purpose, state.owner()) for purpose in ("audits", "uploads")]

    def copies(file: Path) -> bool:
        """The operator's files stay where the allow list has them, and out of a visitor's download."""
        return file.is_file() and (not state.is_shared() or any(map(file.resolve().is_relative_to, own)))

    return validation.PlannedValidation.of(_search, _chosen, state.owner(), copies)
