"""The page “Try a name” shows what the maskers do with one name or sentence."""

import streamlit as st

from piiaudit import limits
from piiaudit.audit.plan import Plan
from piiaudit.audit.results import probe
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit, name_detail, page_frame, try_a_name
from piiaudit.audit.views.names import headline_of_maskers
from piiaudit.audit.views.template_notes import unreviewed_note
from piiaudit.ui import navigation, running, state, widgets
from piiaudit.ui.maskers.picker import pick_maskers

st.title("Try a name", anchor=False)
audit_id = current_audit.chosen_id()
state.put_in_address("audit", audit_id)
opened = current_audit.results_by_id(audit_id)
with st.container():
    page_frame.show_changed_settings(opened)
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
    help="Write the name itself, or {name} in its place. Leave this empty to try the name in many texts.",
)
picker_area, answer_area, about_area = st.container(), st.container(), st.container()
with picker_area:
    ready = {spec: masker.title for spec, masker in runnable.items()}
    maskers = pick_maskers(try_a_name.MASKERS_KEY, ready=ready, advanced=about_area)
about_area.caption(widgets.escape(try_a_name.settings_sentence(opened, runnable, has_sentence=bool(sentence.strip()))))


def show_finding(finding: str) -> None:
    """Put the page's finding above the fields."""
    with opening:
        widgets.finding(finding)


def show_name(results: AuditResults, row: int, shown: list[MaskerResults]) -> None:
    """Show what the maskers did with the name in one row of an audit, and what else it means."""
    spelling = results.audit.names.table["name"][row]
    by_masker = {masker.title: name_detail.scored_sentences(masker, row) for masker in shown}
    show_finding(headline_of_maskers(spelling, by_masker))
    if len(shown) > 1:
        name_detail.show_side_by_side(by_masker)
        senses = st.container()
    else:
        sentences, senses = st.columns([3, 2], gap="medium")
        with sentences:
            name_detail.list_sentences(by_masker[shown[0].title], "sentences")
    with senses:
        if name_detail.ensure_wordnet():
            name_detail.show_senses(spelling, results.audit.templates, height=300)


def ask_maskers(plan: Plan) -> AuditResults | None:
    """Return the maskers' answers, or None while a service waits for the user's consent."""
    if not running.ask_consent("try", maskers, plan.texts, unreviewed_note(plan.templates)):
        show_finding("This masker sends the sentences to a service, so it waits for your agreement.")
        return None
    # Kept, so that a click elsewhere on the page sends nothing again.
    request = (plan.hashes, maskers)
    if st.session_state.get("try.request") != request:
        with widgets.progress_bar() as progress:
            st.session_state.update({"try.answers": probe.probe(plan, progress), "try.request": request})
    own_names = {position: ready[spec] for position, spec in enumerate(maskers) if spec in ready}
    return AuditResults(st.session_state["try.answers"].with_masker_names(own_names), plan.setup.settings)


def try_name(plan: Plan) -> None:
    """Show what the maskers do with the name."""
    if results := ask_maskers(plan):
        show_name(results, 0, results.maskers)


def try_sentence(opening_words: str = "") -> None:
    """Show what the maskers hide in the sentence, and offer each name in it as the one to try."""
    results = ask_maskers(probe.sentence_plan(sentence, maskers, opened.settings))
    if results is None:
        return
    finding, hidden = name_detail.show_detections(results)
    show_finding(f"{opening_words} {finding}".strip())
    try_a_name.offer_names([*probe.likely_names(sentence), *hidden])


def show_answers() -> None:
    """Show what there is to say of the name, the sentence or both."""
    if not sentence.strip():
        audited_row = try_a_name.audited_row(opened, name) if set(maskers) <= set(runnable) else None
        if audited_row is None:
            try_name(probe.probe_plan(name, try_a_name.templates_to_try(opened), maskers, opened.settings))
            return
        show_name(opened, audited_row, [runnable[spec] for spec in maskers])
        st.caption("This name was in the audit, so these are the audit's own answers.")
    elif not name.strip():
        try_sentence()
    else:
        try:
            plan = probe.plan_in_sentence(name, sentence, maskers, opened.settings)
        except probe.NameNotInSentenceError:
            try_sentence(f"“{name.strip()}” was not found in your sentence.")
        else:
            try_name(plan)


if not maskers:
    show_finding("Choose a masker.")
elif not name.strip() and not sentence.strip():
    show_finding("Type a name or a sentence, to see what each masker hides.")
else:
    with answer_area:
        show_answers()

navigation.next_step("fix", "Find a fix")
