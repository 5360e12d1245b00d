import streamlit as st

from piiaudit import limits
from piiaudit.studies.names.results import probe
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.setup import Settings
from piiaudit.studies.names.ui import current, name_detail
from piiaudit.studies.names.views.names import name_headline
from piiaudit.studies.names.views.own_text import unreviewed
from piiaudit.ui import running, state, widgets
from piiaudit.ui.maskers.picker import pick_maskers

st.title("Try a name", anchor=False)
opening = st.container()
left, right = st.columns([1, 2])
name = state.kept(left.text_input, "Name", key="try.name", default="", placeholder="Any name, then Enter")
sentence = state.kept(
    right.text_input,
    "In a sentence of your own (optional)",
    key="try.sentence",
    default="",
    max_chars=limits.TEXT_CHARACTERS,
    placeholder="Hello, this is {name} about my order",
    help="Write the name itself or a slot such as {name}. Leave empty to try every template of the open audit.",
)
with st.expander("Maskers"):
    maskers = pick_maskers("try.maskers")

if not (name.strip() or sentence.strip()) or not maskers:
    with opening:
        widgets.finding("Type a name or a sentence to see what the masker hides." if maskers else "Choose a masker.")
    st.stop()

audit = current.load(current.chosen_id() if current.chosen_id() in current.choices() else current.EXAMPLE)
settings: Settings = state.remembered(f"{current.key_of(audit)}.settings", audit.settings)
templates = probe.own_sentence(sentence, name) if name.strip() and sentence.strip() else audit.templates
plan = (
    probe.probe_plan(name, templates, maskers, settings)
    if name.strip()
    else probe.sentence_plan(sentence, maskers, settings)
)
if not running.consent("try", maskers, plan.texts, unreviewed(plan.templates)):
    with opening:
        widgets.finding("This masker sends the sentences to a service, so it waits for your agreement.")
    st.stop()

# Kept, so that a click elsewhere on the page sends nothing again.
asked = (plan.hashes, maskers)
if state.remembered("try.asked") != asked:
    with widgets.progress_bar() as progress:
        state.remember("try.result", probe.probe(plan, progress))
    state.remember("try.asked", asked)
review = Review(state.remembered("try.result"), plan.setup.settings)

if name.strip():
    with opening:
        widgets.finding(name_headline(plan.form_texts[0], review.titles[0], name_detail.results_of(review, 0, 0)))
    name_detail.show_sentences(review, 0, headlines=len(maskers) > 1)
    name_detail.show_senses(plan.form_texts[0], plan.templates)
else:
    name_detail.show_detections(review, opening)
