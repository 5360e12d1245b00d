from functools import partial

import streamlit as st

from piiaudit.corpus.variants import VARIANTS
from piiaudit.engine.store import Run
from piiaudit.studies.names import audits
from piiaudit.studies.names.plan import Plan, make_plan, usual_scope
from piiaudit.studies.names.setup import Settings, Setup
from piiaudit.studies.names.ui import current
from piiaudit.studies.names.ui.name_picker import pick_names
from piiaudit.studies.names.ui.settings_form import entered, settings_form
from piiaudit.studies.names.ui.size_panel import pick_per_name, show_outlook
from piiaudit.studies.names.ui.template_picker import pick_templates
from piiaudit.studies.names.views import own_text
from piiaudit.studies.names.views.basis import QUESTIONS
from piiaudit.ui import running, state, widgets
from piiaudit.ui.maskers.picker import pick_maskers

SETTINGS = "setup.settings"


def all_texts(plan: Plan) -> list[str]:
    return list(plan.texts())


def create_audit(setup: Setup, draft: Plan) -> Run:
    """Planned again, because the number of tests depends on the maskers."""
    return audits.create_audit(make_plan(setup, draft.names, draft.templates), owner=state.owner())


st.title("Set up", anchor=False)
widgets.finding("Names are put into sentences, and each masker is asked to hide them.")
unit = state.kept(
    st.radio,
    "What do you want to know?",
    key="setup.unit",
    default="name",
    options=QUESTIONS,
    format_func=QUESTIONS.get,
    captions=["Every name counts once, however many bear it.", "Every person counts once, so common names weigh more."],
    horizontal=True,
)

st.header("1. Names", anchor=False)
names = pick_names("setup.names", unit, entered(SETTINGS))
st.header(
    "2. Templates", anchor=False, help="Sentences like those that your masker will see, with a slot for the name."
)
templates = pick_templates("setup.templates", names.own_people if names else list)

plan = None
st.header("3. Maskers", anchor=False)
maskers_place = st.container()
if names and templates:
    st.header("4. Policy and scoring", anchor=False)
    with st.expander("Limits, scope, scoring, group size and templates for each name"):
        settings = settings_form(SETTINGS, Settings(scope=usual_scope(templates.templates)), names.names)
        setup, drawn = names.for_audit(settings)
        per_name = pick_per_name("setup", drawn, templates.source, len(templates.templates.templates), settings)
    variants = state.kept(
        st.multiselect,
        "Also try each name written another way",
        key="setup.variants",
        default=[],
        options=VARIANTS,
        format_func=VARIANTS.get,
        placeholder="Optional: lower case, capitals, a typo…",
        help="People type their names all these ways. The Why page shows what each costs; the verdict leaves them out.",
    )
    sentences = {"templates": templates.source, "template_reading": templates.reading}
    setup = setup.model_copy(update={**sentences, "variants": tuple(variants), "per_name": per_name})
    plan = make_plan(setup, drawn, templates.templates)
with maskers_place:
    spoken = [template.language for template in plan.templates.templates] if plan else []
    maskers = pick_maskers("setup.maskers", texts=partial(all_texts, plan) if plan else None, languages=spoken)
    for note in own_text.before_the_run(plan, maskers) if plan else ():
        st.warning(widgets.escape(note), icon=":material/info:")

st.divider()
if plan is None:
    st.info("Choose usable names and templates above, and the audit can run.")
else:
    show_outlook(plan, maskers, SETTINGS)
    create = partial(create_audit, setup.model_copy(update={"maskers": tuple(maskers)}), plan)
    risk = own_text.unreviewed(plan.templates)
    if run := running.start_button("Run the audit", "setup.run", maskers, plan.texts, create, risk):
        current.show(run)
    st.caption("The run goes on if you close this tab.")
