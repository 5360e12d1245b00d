"""The panel that shows the search for a recipe, with the button that starts a recipe's validation."""

from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.exposure import exposed_table
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.audit.views import unit_and_scope
from piiaudit.audit.views.forecast import running_time, size_in_short_sentences
from piiaudit.engine import store
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.fix.candidates import Candidate
from piiaudit.fix.examples import changed_sentences
from piiaudit.fix.handover import zip_files
from piiaudit.fix.recipe_files import recipe_files, without_local_paths
from piiaudit.fix.search import RecipeSearch
from piiaudit.fix.session import FixSession, OutdatedModelError, SearchInputs
from piiaudit.fix.training_steps import latest_training
from piiaudit.fix.ui import related_audits
from piiaudit.fix.ui.comparison import chosen_to_compare_with, pick_masker_to_compare_with
from piiaudit.fix.ui.search_inputs import ask_for_inputs, offer_further_maskers, sending_risk
from piiaudit.fix.ui.training_panel import offer_training, with_finished_model
from piiaudit.fix.ui.validation_panel import validation_panel
from piiaudit.fix.validation import CannotPassError, PlannedValidation
from piiaudit.fix.views import charts, wording
from piiaudit.maskers.recipe.file import FILE_NAME as RECIPE_FILE
from piiaudit.presentation.spreadsheet import to_csv
from piiaudit.ui import navigation, running, state, widgets

_MORE_INPUTS = "Give the search more to work with"


def search_panel(results: AuditResults) -> None:
    """Show the search for a finished audit. Its latest validation, if it has one, comes first and folds the search."""
    try:
        session = FixSession(results, related_audits.access_to(results.audit))
    except AuditError as error:
        widgets.finding(str(error))
        return
    validation_key = _latest_validation_key(session)
    with st.container():
        if validation_key:
            _show_validation(validation_key)
    if not validation_key:
        with st.container():
            _show_search(session, opens_page=True)
        return
    key = page_frame.key(results, "fix.again")
    expander = st.expander("The search, and another attempt", key=key, on_change="rerun")
    if expander.open:
        with expander:
            _show_search(session, opens_page=False)


def _latest_validation_key(session: FixSession) -> str | None:
    attempts = session.earlier_attempts()
    return related_audits.key_of_audit_id(attempts[-1].attempt.id) if attempts else None


def _show_validation(key: str) -> None:
    audit = current_audit.load(key)
    if isinstance(audit.source, Run):
        running.status_panel(audit.source, status=audit.status)
    validation_panel(current_audit.results_of(audit, current_audit.settings_of(audit)))


def _show_search(session: FixSession, *, opens_page: bool) -> None:
    # The inputs must be read before the search, which the headline above them sums up.
    headline_area = st.container()
    inputs_area = st.container()
    recipes_area = st.container()

    further_runs = session.further_masker_runs()
    session = session.including(*(current_audit.load(run.id) for run in further_runs))
    training = latest_training(session)
    session = with_finished_model(session, training)
    with inputs_area:
        for run in further_runs:
            running.status_panel(run)
        if session.has_only_redacted_output:
            offer_further_maskers(session)
            with headline_area:
                _show_next_step_for_release(session, training, opens_page=opens_page)
            return
        with st.expander(_MORE_INPUTS, key=page_frame.key(session.results, "fix.more")):
            inputs = ask_for_inputs(session)

    search_key = _search_key(session, inputs)
    try:
        search = _cached_search(search_key, session, inputs)
    except AuditError as error:
        with headline_area:
            _show_headline(str(error), opens_page=opens_page)
            if session.trained_masker:
                offer_training(session, inputs, training)
        return
    with headline_area:
        _show_findings(session, search, opens_page=opens_page)
        if search.best[0].outlook != "likely":
            _show_next_steps(session, search, inputs, training)
        elif training:
            running.status_panel(training)
    with recipes_area:
        candidate = _pick_recipe(session, search)
        for note in wording.trained_model_notes(search, candidate.recipe):
            st.markdown(widgets.escape(note))
        before = _pick_masker_to_compare_with(session, search.number_of(candidate))
        _show_changes(search, before, candidate)
        _offer_validation(session, search, candidate, before, search_key)


def _show_findings(session: FixSession, search: RecipeSearch, *, opens_page: bool) -> None:
    _show_headline(wording.headline(search), opens_page=opens_page)
    st.caption(wording.estimate_caveat(search))
    for note in (*wording.left_out_notes(search), *wording.deny_list_notes(search)):
        st.caption(widgets.escape(note))
    if session.trained_masker and not search.holdout.is_for_training:
        st.info(str(OutdatedModelError()))


def _show_headline(text: str, *, opens_page: bool) -> None:
    if opens_page:
        widgets.finding(text)
    else:
        st.markdown(widgets.escape(text))


def _show_next_steps(session: FixSession, search: RecipeSearch, inputs: SearchInputs, training: Run | None) -> None:
    st.subheader("What to do next", anchor=False)
    has_model = search.holdout.is_for_training
    if has_model and search.best[0].outlook == "uncertain":
        st.markdown(
            "**Run the validation**, below. The search had only a small part of the audit, since the rest is for "
            "training and for the validation. So its estimate is rough, and even a good model is often marked only "
            "“May pass”."
        )
        with st.expander("Train another model"):
            offer_training(session, inputs, training, has_model=True)
        return
    train, others = st.columns([3, 2], gap="large")
    with train:
        offer_training(session, inputs, training, has_model=has_model)
    others.markdown(
        f"**Or add a masker** under “{_MORE_INPUTS}”, below. A masker that makes different mistakes can catch what "
        "this one misses."
    )
    if search.best[0].outlook == "over a limit":
        others.markdown("**Or reject these maskers** for this kind of text, and record why.")
        others.page_link(navigation.path("decide"), label="Record a decision", icon=":material/gavel:")
    else:
        others.markdown("**Or run the validation** of a recipe below, although it may end in “not enough evidence”.")


def _show_next_step_for_release(session: FixSession, training: Run | None, *, opens_page: bool) -> None:
    next_step, reason = wording.redacted_output_sentences(session.results.maskers[0])
    _show_headline(next_step, opens_page=opens_page)
    st.caption(reason)
    exposed = exposed_table(session.results)
    if not exposed.empty:
        widgets.download_button("Download exposed.csv", partial(to_csv, exposed), "exposed.csv", mime="text/csv")
    offer_training(session, SearchInputs(), training)
    st.subheader("Add a masker", anchor=False)


def _search_key(session: FixSession, inputs: SearchInputs) -> tuple[str, ...]:
    """Return all that a search depends on, as the key of its cache."""
    attempt_ids = [entry.attempt.id for entry in session.earlier_attempts()]
    maskers = [(id(masker.detections), masker.spec, masker.title) for masker in session.available_maskers]
    return (
        session.access.owner,
        current_audit.key_of(session.audit),
        session.results.settings.model_dump_json(),
        repr(inputs),
        repr(attempt_ids),
        repr(maskers),
    )


@st.cache_resource(max_entries=3, show_spinner="Trying recipes")
def _cached_search(key: tuple[str, ...], _session: FixSession, _inputs: SearchInputs) -> RecipeSearch:
    try:
        return _session.search(_session.make_holdout(_inputs), _inputs)
    except OutdatedModelError:
        without_model = _session.with_model(None)
        if without_model.has_only_redacted_output:
            raise
        return without_model.search(without_model.make_holdout(_inputs), _inputs)


def _pick_recipe(session: FixSession, search: RecipeSearch) -> Candidate:
    table = wording.recipes_table(search)

    def label(row: int) -> str:
        return f"**{row + 1}\\. {table['Estimate'][row]}.** {widgets.escape(table['Recipe'][row])}"

    left, right = st.columns([3, 2])
    with left:
        row = state.persisted_widget(
            st.radio,
            "The best recipes, simplest and cheapest first",
            key=page_frame.key(session.results, f"fix.recipe {hash(tuple(table['Recipe']))}"),
            default=0,
            options=table.index,
            format_func=label,
            captions=[widgets.escape(wording.figures_and_cost(search, candidate)) for candidate in search.best],
        )
        widgets.download_csv(table, "recipes")
    with right:
        widgets.chart(charts.trade_off(search))
    return search.best[row]


def _pick_masker_to_compare_with(session: FixSession, recipe_number: int) -> MaskerResults:
    before = chosen_to_compare_with(session.results) or session.masker_to_compare_with()
    title, picker = st.columns([3, 2], vertical_alignment="bottom")
    title.subheader(f"What recipe {recipe_number} changes", anchor=False)
    with picker:
        pick_masker_to_compare_with(before, "search")
    return before


def _show_changes(search: RecipeSearch, before: MaskerResults, candidate: Candidate) -> None:
    sentences = changed_sentences(search, before, candidate.recipe)
    if sentences:
        st.html(charts.changed_sentences_html(sentences))
    for leak in wording.leak_sentences(search, candidate.recipe):
        if candidate.outlook == "over a limit":
            st.markdown(widgets.escape(leak))
        else:
            st.caption(widgets.escape(leak))


def _offer_validation(
    session: FixSession, search: RecipeSearch, candidate: Candidate, before: MaskerResults, search_key: tuple[str, ...]
) -> None:
    number = search.number_of(candidate)
    title = f"Validate recipe {number} on {wording.held_out(session.audit.plan)}"
    is_hopeless = candidate.outlook == "over a limit"
    if not is_hopeless:
        st.subheader(title, anchor=False)
    with st.expander(f"{title} all the same") if is_hopeless else st.container():
        if session.validation_obstacle(candidate):
            st.info("It uses a masker that cannot be run here: one from a colleague's audit, or a file of results.")
            _offer_recipe_alone(search, candidate)
            return
        try:
            _offer_start(session, _cached_validation(search_key, number, session, search), before)
        except CannotPassError as error:
            _warn(f"{error} Bring more under “{_MORE_INPUTS}”, or change the limits under Settings.")
            _offer_recipe_alone(search, candidate)
        except AuditError as error:
            _warn(str(error))


def _offer_start(session: FixSession, planned: PlannedValidation, before: MaskerResults) -> None:
    plan = planned.plan
    running.check_maskers(plan.setup.maskers)
    _describe_validation(planned, attempt=len(session.earlier_attempts()) + 1)
    started = running.start_button(
        "Run the validation",
        page_frame.key(session.results, "fix.prove"),
        plan.setup.maskers,
        plan.texts,
        partial(session.save_validation, planned, before),
        sending_risk(plan),
    )
    if started:
        st.switch_page("pages/fix.py")  # to its top, where the validation shows


def _offer_recipe_alone(search: RecipeSearch, candidate: Candidate) -> None:
    files = partial(recipe_files, search, candidate.recipe, may_copy=lambda file: False)
    label = "Download the recipe, not validated"
    if candidate.recipe.trained_model:
        widgets.download_button(label, lambda: zip_files(without_local_paths(files()).files), "recipe.zip")
    else:
        widgets.download_button(label, files()[RECIPE_FILE], RECIPE_FILE)


def _describe_validation(planned: PlannedValidation, attempt: int) -> None:
    plan = planned.plan
    duration = running_time(plan.setup.maskers, size_in_short_sentences(plan))
    st.markdown(widgets.escape(f"This will be attempt {attempt}, on {unit_and_scope.size_phrase(plan)}. {duration}"))
    for note in planned.notes:
        st.caption(widgets.escape(note))
    if planned.candidate.outlook == "over a limit":
        _warn("This recipe seems to be over a limit. Its validation will probably fail, and would use up fresh names.")


def _warn(text: str) -> None:
    st.warning(widgets.escape(text), icon=":material/info:")


# The recipe's files are drafts, so the plan is made anew long before they expire.
@st.cache_resource(max_entries=6, ttl="1h", show_spinner="Planning the validation")
def _cached_validation(
    search_key: tuple[str, ...], recipe_number: int, _session: FixSession, _search: RecipeSearch
) -> PlannedValidation:
    return _session.plan_validation(_search, _search.best[recipe_number - 1], _may_copy)


def _may_copy(file: Path) -> bool:
    """On a shared server, the operator's files stay where the allow list has them, and out of a user's download."""
    if not file.is_file():
        return False
    if not state.is_shared():
        return True
    own_folders = [store.owner_folder(purpose, state.owner()) for purpose in ("audits", "uploads")]
    return any(file.resolve().is_relative_to(folder) for folder in own_folders)
