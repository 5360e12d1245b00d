import streamlit as st

from piiaudit import limits
from piiaudit.audit.results import probe
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit, name_detail, try_a_name
from piiaudit.audit.views.names import name_headline
from piiaudit.audit.views.template_notes import unreviewed
from piiaudit.ui import navigation, running, state, widgets
from piiaudit.ui.maskers.picker import pick_maskers

st.title("Try a name", anchor=False)
audit_id = current_audit.chosen_id() if current_audit.chosen_id() in current_audit.choices() else current_audit.EXAMPLE
state.put_in_address("audit", audit_id)
opened = current_audit.results_by_id(audit_id)
own = try_a_name.own_maskers(opened)
try_a_name.start_where_left(opened, own)

opening = st.container()
left, right = st.columns([1, 2])
name = state.persisted_widget(
    left.text_input, "Name", key=try_a_name.NAME, default="", placeholder="Any name, then Enter"
)
sentence = state.persisted_widget(
    right.text_input,
    "In a sentence of your own (optional)",
    key="try.sentence",
    default="",
    max_chars=limits.TEXT_CHARACTERS,
    placeholder="Hello, this is {name} about my order",
    help="Write the name itself or a slot such as {name}. Leave empty to try every template of the open audit.",
)
panel, said = st.expander("Maskers"), st.container()
with panel:
    maskers = pick_maskers(try_a_name.MASKERS, ready={spec: masker.title for spec, masker in own.items()})
said.caption(widgets.escape(try_a_name.settings_sentence(opened, maskers, own)))


def say(finding: str) -> None:
    with opening:
        widgets.finding(finding)


def show_name(results: AuditResults, row: int, shown: list[MaskerResults]) -> None:
    written = results.audit.names.table["name"][row]
    say(name_headline(written, shown[0].title, name_detail.results_of(shown[0], row)))
    sentences, senses = st.columns([3, 2], gap="medium")
    with sentences:
        name_detail.show_sentences(results, row, shown)
    with senses:
        if name_detail.has_wordnet():
            name_detail.show_senses(written, results.audit.templates, height=300)


def run() -> None:
    templates = probe.own_sentence(sentence, name) if name.strip() and sentence.strip() else opened.audit.templates
    plan = (
        probe.probe_plan(name, templates, maskers, opened.settings)
        if name.strip()
        else probe.sentence_plan(sentence, maskers, opened.settings)
    )
    if not running.consent("try", maskers, plan.texts, unreviewed(plan.templates)):
        say("This masker sends the sentences to a service, so it waits for your agreement.")
        return
    # Kept, so that a click elsewhere on the page sends nothing again.
    asked = (plan.hashes, maskers)
    if st.session_state.get("tried", [None])[0] != asked:
        with widgets.progress_bar() as progress:
            st.session_state["tried"] = asked, probe.probe(plan, progress)
    results = AuditResults(st.session_state["tried"][1], plan.setup.settings)
    if name.strip():
        show_name(results, 0, results.maskers)
    else:
        name_detail.show_detections(results, opening)


if not (name.strip() or sentence.strip()) or not maskers:
    say("Type a name or a sentence to see what the masker hides." if maskers else "Choose a masker.")
elif not sentence.strip() and set(maskers) <= set(own) and (row := try_a_name.audited(opened, name)) is not None:
    show_name(opened, row, [own[spec] for spec in maskers])
    st.caption("This name was in the audit, so these are the audit's own answers.")
else:
    run()
navigation.next_step("fix", "Find a fix")
