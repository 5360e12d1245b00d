"""Sets up an audit of real messages as they were written."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from piiaudit.audit.as_written.preparation import MessageInputs, PreparedAudit, plan_audit, with_message_defaults
from piiaudit.audit.plan import with_defaults_resolved
from piiaudit.audit.release import with_release
from piiaudit.audit.setup import Setup
from piiaudit.audit.ui import template_picker
from piiaudit.audit.ui.match_panel import PickedMatches, pick_matches
from piiaudit.audit.ui.message_inputs import PickedList, PickedMessages, pick_list, pick_messages
from piiaudit.audit.ui.message_problems import problems_in_place
from piiaudit.audit.ui.redacted_picker import PickedOutput, pick_output
from piiaudit.audit.ui.settings_form import settings_form
from piiaudit.audit.ui.setup_parts import MASKERS_KEY, NAMES_KEY, TEXT_KEY, AuditDraft, SetupAreas, show_warnings
from piiaudit.corpus.model import Selection
from piiaudit.engine.store import Run
from piiaudit.messages.ui import held_messages
from piiaudit.presentation.wording import count
from piiaudit.ui import source_picker, state, widgets
from piiaudit.ui.maskers.picker import pick_maskers

_KEY = "setup.as written"
_SETTINGS_KEY = f"{_KEY}.settings"
_RISK = "These are real messages. They would be sent whole, with every name and other personal detail in them."
# By whether the list is closed, and by the scope.
_REACH = {
    (True, "these"): "The results will apply only to these people in these messages, as for a finished release.",
    (True, "similar"): "The results will apply only to these people, in messages like these.",
    (False, "these"): "The results will also apply to people who are not on the list, but only in these messages.",
    (False, "similar"): "The results will also apply to other people, in messages like these.",
}


def set_up_messages(areas: SetupAreas) -> AuditDraft | None:
    """Draw the three steps, and return the audit, or None until people are found and there is something to judge."""
    policy_area = areas.advanced.container()
    with areas.names:
        people = pick_list(NAMES_KEY)
    with areas.text:
        template_picker.draw_choice_of_messages(TEXT_KEY)
        has_list = people is None or people.people is not None
        messages = pick_messages(f"{TEXT_KEY}.messages", NAMES_KEY, has_list=has_list)
    with areas.masker:
        output = pick_output(f"{_KEY}.output", messages)
    with areas.text:
        matches = pick_matches(f"{_KEY}.matches", people, messages, output.column) if people and messages else None
    with areas.masker:
        languages = Counter(matches.matched.languages if matches else ())
        # No sentences are offered for export, which would write real messages to a file.
        maskers = (
            pick_maskers(MASKERS_KEY, languages=languages, advanced=areas.advanced) if output.wants_maskers else []
        )

    if not (people and messages and matches):
        policy_area.caption("The limits and other settings appear here once people are found in the messages.")
        st.info("Once people are found in your messages, the audit can run.")
        return None
    if output.wants_output and output.release is None:
        st.info("Add the redacted output in step 3, and the audit can run.")
        return None
    with policy_area:
        setup = _ask_for_settings(_usual_setup(people, messages, matches, output), matches, output)
    setup = setup.model_copy(update={"maskers": tuple(maskers)})
    with areas.masker, problems_in_place(f"{_KEY}.plan"):
        audit = _cached_audit(setup, messages, matches, output)
        _show_notes(audit, maskers)
        plan = audit.plan
        is_ready = bool(maskers) or not output.wants_maskers
        return AuditDraft(
            plan,
            plan.setup.maskers if is_ready else (),
            _SETTINGS_KEY,
            partial(_save, audit),
            risk=_RISK,
            agreement=f"I agree to send {count(plan.size, 'real message')}, with the people's names in them",
            upload_version=source_picker.short_hash(messages.version),
        )
    return None


def _usual_setup(people: PickedList, messages: PickedMessages, matches: PickedMatches, output: PickedOutput) -> Setup:
    """Make the set-up that the command line would, before any setting is changed."""
    source = matches.source
    if output.release:
        source = source.model_copy(update={"redacted": output.release.name, "redacted_reading": output.reading})
    setup = Setup(names=people.source, columns=people.columns, templates=messages.files.title, messages=source)
    if output.wants_maskers:  # the defaults depend only on whether there is one
        setup = setup.model_copy(update={"maskers": Setup().maskers})
    return with_message_defaults(setup)


def _ask_for_settings(usual: Setup, matches: PickedMatches, output: PickedOutput) -> Setup:
    names = matches.matched.names
    settings = settings_form(_SETTINGS_KEY, usual.settings, names, as_written=True, has_labels=output.wants_maskers)
    # Redacted output is checked for everyone, since nothing has to be run.
    selection = usual.selection if output.release else _ask_for_sample()
    return usual.model_copy(update={"settings": settings, "selection": selection})


def _ask_for_sample() -> Selection:
    left, right = st.columns(2, gap="large")
    per_group = state.persisted_widget(
        left.number_input,
        "People per group",
        key=f"{_KEY}.people",
        value=None,
        min_value=1,
        step=1,
        placeholder="Everyone who is named",
        help="For a shorter run, draw this many people from each group, each with all their messages.",
    )
    explanation = "The same seed always draws the same people."
    seed = state.persisted_widget(
        right.number_input, "Seed", key=f"{_KEY}.seed", default=0, min_value=0, help=explanation
    )
    return Selection(unit="person", per_group=per_group, seed=seed or 0)


def _cached_audit(
    setup: Setup, messages: PickedMessages, matches: PickedMatches, output: PickedOutput
) -> PreparedAudit:
    """Plan the audit. Its cases and the alignment of its output are kept when only maskers or settings change."""
    held = held_messages.current()
    drawn_by = setup.settings.groupings if setup.selection.per_group else ()
    cases_version = (matches.version, output.version, setup.selection, drawn_by)

    def plan() -> PreparedAudit:
        inputs = MessageInputs(messages.files.title, matches.matched.messages, None, output.release)
        with widgets.progress_bar() as progress:
            return plan_audit(setup, inputs, matches.matched, progress)

    audit = held.cached("cases", cases_version, plan, needs="redacted")

    def with_this_setup() -> PreparedAudit:
        chosen = with_release(setup, output.release.name) if output.release else setup
        resolved = with_defaults_resolved(chosen, audit.plan.names, audit.plan.templates)
        return replace(audit, plan=replace(audit.plan, setup=resolved))

    return held.cached("plan", (cases_version, setup), with_this_setup, needs="redacted")


def _show_notes(audit: PreparedAudit, maskers: Sequence[str]) -> None:
    plan = audit.plan
    settings = plan.setup.settings
    for note in audit.release.notes if audit.release else ():
        st.warning(widgets.escape(note), icon=":material/info:")
    show_warnings(plan, maskers)
    st.markdown(f"{_REACH[settings.closed_list, settings.scope]} You can change that under Advanced.")


def _save(audit: PreparedAudit) -> Run:
    with st.spinner("Saving the audit…"):
        return audit.save(owner=state.owner())
