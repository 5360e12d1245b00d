"""The search for a recipe, and the button that puts one to the proof."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.corpus import catalog
from piiaudit.engine import store
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.studies.names.fixing import examples, proving
from piiaudit.studies.names.fixing.attempts import Entry
from piiaudit.studies.names.fixing.fresh import fresh_from
from piiaudit.studies.names.fixing.reserve import reserve
from piiaudit.studies.names.fixing.search import Candidate, Search
from piiaudit.studies.names.fixing.sources import Source
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.ui import current, fix_inputs, frame, lineage
from piiaudit.studies.names.ui.fix_inputs import Given
from piiaudit.studies.names.ui.proof_panel import proof_panel
from piiaudit.studies.names.views import basis, recipe_pictures, recipes
from piiaudit.studies.names.views.outlook import cannot_pass, running_time, short_sentences
from piiaudit.studies.names.views.own_text import unreviewed
from piiaudit.ui import running, state, widgets
from piiaudit.views.wording import plural


def fix_panel(review: Review) -> None:
    audit = review.audit
    earlier = lineage.attempts_on(audit)
    with st.container():
        proved = _show_last_proof(earlier)
    again: Any = st.container()
    if proved:
        again = st.expander("The search, and another attempt", key=frame.key(review, "fix.again"), on_change="rerun")
    if not proved or again.open:
        with again:
            _search_panel(review, earlier, proved)


def _search_panel(review: Review, earlier: list[Entry], proved: bool) -> None:
    audit = review.audit
    opening, found, more = st.container(), st.container(), st.container()
    added = fix_inputs.added_runs(audit)
    have = fix_inputs.sources_in([audit, *(current.load(run.id) for run in added)])
    with more:
        for run in added:
            running.status_panel(run)
        with st.expander("Give the search more to work with", key=frame.key(review, "fix.more")):
            given = fix_inputs.inputs(review, have)
    used = [entry.attempt.id for entry in earlier], [(id(one.detections), one.spec) for one in have]
    known = state.owner(), current.key_of(audit), review.settings.model_dump_json(), repr(given), repr(used)
    say = (lambda text: st.markdown(widgets.escape(text))) if proved else widgets.finding
    try:
        search = _search(known, review, have, earlier, given)
    except AuditError as error:
        with opening:
            say(str(error))
        return
    with opening:
        say(recipes.headline(search))
        st.caption(recipes.ESTIMATE.format(plural(review.unit)))
    with found:
        chosen = _pick(review, search)
        before = _show_sentences(review, search, chosen)
        _offer_proof(review, search, chosen, before, earlier, known)


def _show_last_proof(earlier: Sequence[Entry]) -> bool:
    if not (earlier and (last := lineage.saved_as(earlier[-1].attempt.id))):
        return False
    proof = current.load(last)
    if isinstance(proof.source, Run):
        running.status_panel(proof.source, status=proof.status)
    proof_panel(current.review_of(proof, current.settings_of(proof)))
    return True


@st.cache_resource(max_entries=3, show_spinner="Trying recipes")
def _search(
    known: tuple[str, ...], _review: Review, _have: list[Source], _earlier: list[Entry], _given: Given
) -> Search:
    audit, settings, run = _review.audit, _review.settings, _review.audit.source
    own: str | None = audit.setup.names
    if own not in catalog.NAME_SETS:  # a path inside somebody else's audit file is never opened
        own = str(run.working_folder / audit.setup.names) if isinstance(run, Run) and not run.imported else None
    other = str(_given.names) if _given.names else None
    fresh = fresh_from(audit.plan, settings.groupings or (), own, other, _given.columns)
    texts = catalog.load_templates(str(_given.templates)) if _given.templates else None
    return Search(audit, _have, reserve(audit.plan, settings, fresh, [e.table for e in _earlier], texts), _given.denied)


def _pick(review: Review, search: Search) -> Candidate:
    left, right = st.columns([3, 2])
    table = recipes.table(search)
    about = [f"{recipes.estimate_sentence(search, one)} {recipes.cost_sentence(one)}" for one in search.best]
    with left:
        number = state.kept(
            st.radio,
            "The best recipes, simplest and cheapest first",
            key=frame.key(review, f"fix.recipe {hash(tuple(table['Recipe']))}"),
            default=0,
            options=table.index,
            format_func=lambda at: f"**{at + 1}\\. {table['Estimate'][at]}.** {widgets.escape(table['Recipe'][at])}",
            captions=list(map(widgets.escape, about)),
        )
        widgets.download_csv(table, "recipes")
    with right:
        widgets.chart(recipe_pictures.trade_off(search))
    return search.best[number]


def _show_sentences(review: Review, search: Search, chosen: Candidate) -> int:
    """Gives the masker that stands for "before"."""
    title, picker = st.columns([3, 2], vertical_alignment="bottom")
    title.subheader(f"What recipe {search.best.index(chosen) + 1} changes", anchor=False)
    before = state.kept(
        picker.selectbox,
        "Before is",
        key=frame.key(review, "before"),
        default=proving.to_compare_with(review),
        options=review.maskers,
        format_func=review.titles.__getitem__,
    )
    if found := examples.examples(search, search.as_it_is(before), chosen):
        st.html(recipe_pictures.examples_html(found))
    for said in recipes.leaks(search, chosen):
        (st.markdown if chosen.outlook == "over a limit" else st.caption)(widgets.escape(said))
    return int(before)


def _offer_proof(
    review: Review, search: Search, chosen: Candidate, before: int, earlier: list[Entry], known: tuple[str, ...]
) -> None:
    number, units = search.best.index(chosen) + 1, plural(review.unit)
    st.subheader(f"Prove recipe {number} on fresh {units}", anchor=False)
    if not all(way.source.spec for way in chosen.ways):
        st.info("It uses a masker that cannot be run here: one from a colleague's audit, or a file of results.")
        recipe = proving.recipe_files(search, chosen, lambda file: False)["recipe.toml"]
        st.download_button("Download the recipe, unproven", recipe, "recipe.toml", on_click="ignore")
        return
    try:
        planned = _planned((*known, str(number)), search, chosen)
        plan = planned.plan
        running.check_maskers(plan.setup.maskers)
        time = running_time(plan.setup.maskers, short_sentences(plan))
        st.markdown(widgets.escape(f"This will be attempt {len(earlier) + 1}, on {basis.size(plan)}. {time}"))
        for note in recipes.notes(search):
            st.caption(widgets.escape(note))
        hopeless = "By estimate this recipe is over a limit, so the proof will probably fail."
        for warning in filter(None, [cannot_pass(plan), hopeless * (chosen.outlook == "over a limit")]):
            st.warning(widgets.escape(warning), icon=":material/info:")
        create = partial(planned.save, before, [lineage.attempts_folder(review.audit)], earlier)
        key, risk = frame.key(review, "fix.prove"), unreviewed(plan.templates)
        started = running.start_button("Run the proof", key, plan.setup.maskers, plan.texts, create, risk)
    except AuditError as error:
        st.warning(widgets.escape(error), icon=":material/info:")
        return
    if started:
        st.switch_page("pages/remedies.py")  # to its top, where the proof shows


@st.cache_resource(max_entries=6, show_spinner="Drawing fresh names")
def _planned(known: tuple[str, ...], _search: Search, _chosen: Candidate) -> proving.Proving:
    own = [store.owner_folder(purpose, state.owner()) for purpose in ("audits", "uploads")]

    def copies(file: Path) -> bool:
        """The operator's files stay where the allow list has them, and out of a visitor's download."""
        return file.is_file() and (not state.is_shared() or any(map(file.resolve().is_relative_to, own)))

    return proving.Proving.of(_search, _chosen, state.owner(), copies)
