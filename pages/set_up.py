"""The page “Set up” lets the user choose names, text and maskers, and start an audit."""

from functools import partial

import streamlit as st

from piiaudit.audit.ui import current_audit, template_picker
from piiaudit.audit.ui.message_setup import set_up_messages
from piiaudit.audit.ui.setup_parts import PAGE_KEY, TEXT_KEY, AuditDraft, SetupAreas
from piiaudit.audit.ui.size_panel import show_outlook
from piiaudit.audit.ui.template_setup import set_up_templates
from piiaudit.engine import stored
from piiaudit.engine.store import Run
from piiaudit.messages.ui import held_messages
from piiaudit.ui import private_streamlit, running, state, widgets
from piiaudit.ui.confirmation import confirmed_button
from piiaudit.ui.saved_list import NAME_LENGTH


def draw_steps(advanced_title: str) -> SetupAreas:
    """Draw the headings of the three steps, and return the areas under them."""
    names, text, masker = (st.container(gap="xsmall") for _ in range(3))
    names.header("1. Whose names?", anchor=False)
    about = "Your own messages, or templates: texts like those that your masker will see, with a slot for the name."
    text.header("2. Which text?", anchor=False, help=about)
    masker.header("3. Which masker?", anchor=False)
    return SetupAreas(names, text, masker, st.expander(advanced_title))


def save_as(draft: AuditDraft, name: str) -> Run:
    """Save the audit under a name."""
    run = draft.save()
    run.put(stored.NAME, " ".join(name.split()))
    return run


def start_afresh() -> None:
    """Forget the page's choices, its uploads and the user's real messages."""
    state.start_afresh(PAGE_KEY)
    held_messages.forget()
    private_streamlit.drop_received_uploads()


st.title("Set up", anchor=False)
if template_picker.wants_messages_as_written(TEXT_KEY):
    widgets.finding("Your people are found in your own messages, to show whose names stay visible.")
    draft = set_up_messages(draw_steps("Advanced: whom the results apply to, the policy's limits, other settings"))
else:
    widgets.finding("The defaults put names into sample texts, and are ready to run. You can also audit real messages.")
    title = "Advanced: names or people, the policy's limits, sampling, other spellings, maskers' settings"
    draft = set_up_templates(draw_steps(title))

if draft:
    show_outlook(draft.plan, draft.maskers, draft.settings_key)
    name = state.persisted_widget(
        st.text_input,
        "A name for this audit (optional)",
        key="setup.title",
        default="",
        max_chars=NAME_LENGTH,
        width=420,
    )
    save = partial(save_as, draft, name)
    key = f"setup.run{draft.upload_version}"
    run = running.start_button(
        "Run the audit", key, draft.maskers, draft.plan.texts, save, draft.risk, agreement=draft.agreement
    )
    if run:
        state.forget("setup.title")
        current_audit.show(run)
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption("A run goes on if you close this tab, and these choices outlast a reload.", width="content")
    confirmed_button(
        "Start afresh",
        "This page goes back to its defaults. Your uploads, your messages, their review and the templates made from "
        "them are forgotten. Saved audits stay, with what they use.",
        "Clear these choices and uploads",
        key="start afresh",
        action=start_afresh,
    )
