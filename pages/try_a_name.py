"""The page “Try a name” shows what the maskers do with one name or sentence."""

import streamlit as st

from piiaudit import limits
from piiaudit.audit.results import probe
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit, name_detail, try_a_name
from piiaudit.audit.views.names import name_headline
from piiaudit.audit.views.template_notes import unreviewed_note
from piiaudit.ui import navigation, running, state, widgets
from piiaudit.ui.maskers.picker import pick_maskers

st.title("Try a name", anchor=False)
audit_id = current_audit.chosen_id()
if audit_id not in current_audit.audit_labels():
    audit_id = current_audit.EXAMPLE
state.put_in_address("audit", audit_id)
opened = current_audit.results_by_id(audit_id)
runnable = try_a_name.runnable_maskers(opened)
try_a_name.start_where_left(opened, runnable)

opening = st.container()
left, right = st.columns([1, 2])
name = state.persisted_widget(
    left.text_input, "Name", key=try_a_name.NAME_KEY, default="", placeholder="Any name, then Enter"
)
sentence = state.persisted_widget(
    right.text_input,
    "In a sentence of your own (optional)",
    key="try.sentence",
    default="",
    max_chars=limits.TEXT_CHARACTERS,
    placeholder="Hello, this is {name} about my order",
    help="Write the name itself or a slot such as {name}. Leave empty to try the name in many texts.",
)
with st.expander("Maskers"):
    maskers = pick_maskers(try_a_name.MASKERS_KEY, ready={spec: masker.title for spec, masker in runnable.items()})
st.caption(widgets.escape(try_a_name.settings_sentence(opened, maskers, runnable)))


def show_finding(finding: str) -> None:
    """Put the page's finding above the fields."""
    with opening:
        widgets.finding(finding)


def show_name(results: AuditResults, row: int, shown: list[MaskerResults]) -> None:
    """Show what the maskers did with the name in one row of an audit, and what else it means."""
    spelling = results.audit.names.table["name"][row]
    show_finding(name_headline(spelling, shown[0].title, name_detail.scored_sentences(shown[0], row)))
    sentences, senses = st.columns([3, 2], gap="medium")
    with sentences:
        name_detail.show_sentences(results, row, shown)
    with senses:
        if name_detail.ensure_wordnet():
            name_detail.show_senses(spelling, results.audit.templates, height=300)


def probe_maskers() -> None:
    """Send the name or the sentence to the maskers, and show their answers."""
    if not name.strip():
        plan = probe.sentence_plan(sentence, maskers, opened.settings)
    elif sentence.strip():
        plan = probe.probe_plan(name, probe.sentence_as_template(sentence, name), maskers, opened.settings)
    else:
        plan = probe.probe_plan(name, try_a_name.templates_to_try(opened), maskers, opened.settings)
    if not running.ask_consent("try", maskers, plan.texts, unreviewed_note(plan.templates)):
        show_finding("This masker sends the sentences to a service, so it waits for your agreement.")
        return
    # Kept, so that a click elsewhere on the page sends nothing again.
    request = (plan.hashes, maskers)
    if st.session_state.get("try.request") != request:
        with widgets.progress_bar() as progress:
            st.session_state.update({"try.answers": probe.probe(plan, progress), "try.request": request})
    results = AuditResults(st.session_state["try.answers"], plan.setup.settings)
    if name.strip():
        show_name(results, 0, results.maskers)
    else:
        name_detail.show_detections(results, opening)


audited_row = None
if not sentence.strip() and set(maskers) <= set(runnable):
    audited_row = try_a_name.audited_row(opened, name)

if not maskers:
    show_finding("Choose a masker.")
elif not name.strip() and not sentence.strip():
    show_finding("Type a name or a sentence to see what the masker hides.")
elif audited_row is not None:
    show_name(opened, audited_row, [runnable[spec] for spec in maskers])
    st.caption("This name was in the audit, so these are the audit's own answers.")
else:
    probe_maskers()
navigation.next_step("fix", "Find a fix")
