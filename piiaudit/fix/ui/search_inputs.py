"""The widgets with which a user gives a search more: maskers, a deny list, and other names or messages."""

from dataclasses import replace
from functools import partial

import streamlit as st

from piiaudit.audit.plan import Plan
from piiaudit.audit.ui import current_audit, page_frame, template_picker
from piiaudit.audit.views.forecast import running_time, size_in_short_sentences
from piiaudit.audit.views.template_notes import unreviewed_note
from piiaudit.errors import AuditError
from piiaudit.fix.session import FixSession, SearchInputs
from piiaudit.fix.views.wording import text_noun
from piiaudit.inputs.tables import TABLE_TYPES
from piiaudit.maskers.registry import build_masker
from piiaudit.presentation.wording import count, plural
from piiaudit.ui import file_panels, running, state, widgets
from piiaudit.ui.maskers.picker import pick_maskers

_SUGGESTIONS_CHOSEN = 2


def ask_for_inputs(session: FixSession) -> SearchInputs:
    """Draw a tab for each kind of input, and return what the user has given so far."""
    key = page_frame.key(session.results, "fix")
    units = plural(session.results.unit)
    titles = ["More maskers", "A deny list"]
    if not session.audit.plan.as_written:
        titles.append(f"Other {units} or messages for the validation")
    tabs = st.tabs(titles)
    with tabs[0]:
        offer_further_maskers(session)
    with tabs[1]:
        deny_list = _ask_for_deny_list(f"{key}.deny")
    if session.audit.plan.as_written:
        return SearchInputs(deny_list=deny_list)
    with tabs[2]:
        st.caption(
            f"Without these, the validation takes {units} that the search has not seen from the audit's own source."
        )
        with_names = _ask_for_names(f"{key}.names", units, SearchInputs(deny_list=deny_list))
        return _ask_for_templates(f"{key}.templates", with_names)


def _ask_for_names(key: str, units: str, inputs: SearchInputs) -> SearchInputs:
    """Return the inputs with the user's other names, if there are any that can be read."""
    path = state.persisted_upload(f"Other {units}, in the same groups", key, TABLE_TYPES)
    upload = file_panels.names_panel(key, path) if path else None
    if upload is None:
        return inputs
    columns, _ = upload
    return replace(inputs, names=str(path), columns=columns)


def _ask_for_templates(key: str, inputs: SearchInputs) -> SearchInputs:
    """Return the inputs with the user's other templates, if there are any that can be read."""
    path = state.persisted_upload("Other templates", key, TABLE_TYPES)
    picked = template_picker.pick_from_file(key, path) if path else None
    if picked is None:
        return inputs
    return replace(inputs, templates=picked.source, template_reading=picked.reading)


def _ask_for_deny_list(key: str) -> tuple[str, ...]:
    st.caption(
        "A deny list has names that are always hidden, such as your customers'. Their first names and surnames are "
        "hidden alone too. Such a list does nothing for other people. So the validation takes the tested people off "
        "it, unless your list of people is closed."
    )
    path = state.persisted_upload("The deny list", key, TABLE_TYPES)
    reading = file_panels.names_panel(key, path) if path else None
    if reading is None:
        return ()
    _, rows = reading
    return tuple(rows.frame["name"].unique())


def sending_risk(plan: Plan) -> str:
    """Say why a plan's texts may hold real people, for the question before they go to a service. Else return ""."""
    if plan.as_written:
        return "These are real messages, with the people's names in them."
    return unreviewed_note(plan.templates)


def offer_further_maskers(session: FixSession) -> None:
    """Draw the picker of further maskers, with the button that runs them on the audit's text."""
    key = f"{page_frame.key(session.results, 'fix')}.add"
    audit = session.audit
    own_titles = _titles_of_unsearched_maskers(session)
    suggested = list(own_titles) or session.suggested_specs()[:_SUGGESTIONS_CHOSEN]
    caption = (
        "A masker that makes different mistakes can catch what yours misses. It is run on this audit's "
        f"{count(audit.plan.size, text_noun(audit.plan))}, and then joins the search."
    )
    if suggested:
        caption += " Those chosen below are worth adding."
    st.caption(caption)
    # Once a masker has joined, a new key gives the picker its new suggestions.
    picker_key = f"{key} {len(session.available_maskers)}"
    chosen = pick_maskers(picker_key, languages=audit.templates.languages, default=suggested, ready=own_titles)
    try:
        plan = session.plan_further_maskers(chosen)
        if plan is None:
            return
        maskers = plan.setup.maskers
        st.caption(widgets.escape(running_time(maskers, size_in_short_sentences(plan))))
        save = partial(session.save_further_maskers, plan)
        started = running.start_button("Add to the search", key, maskers, plan.texts, save, sending_risk(plan))
    except AuditError as error:
        st.error(widgets.escape(error))
        return
    if started:
        state.remember(
            current_audit.OPEN_AUDIT_KEY, current_audit.key_of(audit)
        )  # the audit that needs a fix stays open
        st.rerun()


def _titles_of_unsearched_maskers(session: FixSession) -> dict[str, str]:
    """Return the titles of the maskers inside an audited recipe, by spec. Each costs a run, so it is offered."""
    try:
        return {spec: build_masker(spec).traits.title for spec in session.unsearched_specs()}
    except AuditError:  # the recipe's file has gone, but other maskers can still be added
        return {}
