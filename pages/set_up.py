"""The page “Set up” lets the user choose names, text and maskers, and start an audit."""

from functools import partial

import streamlit as st

from piiaudit.audit import creation
from piiaudit.audit.plan import Plan, make_plan, usual_scope
from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.ui import current_audit
from piiaudit.audit.ui.name_picker import pick_names
from piiaudit.audit.ui.settings_form import entered_limits, settings_form
from piiaudit.audit.ui.size_panel import pick_per_name, show_outlook
from piiaudit.audit.ui.template_picker import pick_templates
from piiaudit.audit.views import template_notes
from piiaudit.audit.views.unit_and_scope import QUESTIONS
from piiaudit.corpus.variants import VARIANTS
from piiaudit.engine import stored
from piiaudit.engine.store import Run
from piiaudit.ui import running, state, widgets
from piiaudit.ui.maskers.picker import pick_maskers
from piiaudit.ui.saved_list import NAME_LENGTH

SETTINGS_KEY = "setup.settings"


def all_texts(plan: Plan) -> list[str]:
    """List every sentence of the audit, for a masker that is run elsewhere."""
    return list(plan.texts())


def create_audit(setup: Setup, draft: Plan, name: str) -> Run:
    """Save the audit under a name. It is planned again, because the number of tests depends on the maskers."""
    run = creation.create_audit(make_plan(setup, draft.names, draft.templates), owner=state.owner())
    run.put(stored.NAME, " ".join(name.split()))
    return run


st.title("Set up", anchor=False)
widgets.finding("Names are put into sentences, and each masker is asked to hide them. The defaults are ready to run.")
names_area = st.container(gap="xsmall")
templates_area = st.container(gap="xsmall")
masker_area = st.container(gap="xsmall")
advanced = st.expander("Advanced: names or people, the policy's limits, sampling, other spellings, maskers' settings")
unit = state.persisted_widget(
    advanced.radio,
    "What do you want to know?",
    key="setup.unit",
    default="name",
    options=QUESTIONS,
    format_func=QUESTIONS.get,
    captions=["Every name counts once, however many bear it.", "Every person counts once, so common names weigh more."],
    horizontal=True,
)
policy_area = advanced.container()

with names_area:
    st.header("1. Whose names?", anchor=False)
    names = pick_names("setup.names", unit, entered_limits(SETTINGS_KEY), advanced)
with templates_area:
    about = "Templates: sentences like those that your masker will see, with a slot for the name."
    st.header("2. Which text?", anchor=False, help=about)
    templates = pick_templates("setup.templates", names.own_people if names else list, advanced)

plan = None
if names and templates:
    with policy_area:
        settings = settings_form(SETTINGS_KEY, Settings(scope=usual_scope(templates.templates)), names.names)
        setup, name_set = names.for_audit(settings)
        left, right = st.columns(2, gap="large")
        with left:
            per_name = pick_per_name("setup", name_set, templates.source, templates.templates, settings)
        variants = state.persisted_widget(
            right.multiselect,
            "Also try each name written another way",
            key="setup.variants",
            default=[],
            options=VARIANTS,
            format_func=VARIANTS.get,
            placeholder="Optional: lower case, capitals, a typo…",
            help="People type their names all these ways. Why shows what each costs; the verdict leaves them out.",
        )
    setup = setup.model_copy(
        update={
            "templates": templates.source,
            "template_reading": templates.reading,
            "variants": tuple(variants),
            "per_name": per_name,
        }
    )
    plan = make_plan(setup, name_set, templates.templates)
with masker_area:
    st.header("3. Which masker?", anchor=False)
    languages = [template.language for template in plan.templates.templates] if plan else []
    texts = partial(all_texts, plan) if plan else None
    maskers = pick_maskers("setup.maskers", texts=texts, languages=languages, advanced=advanced)
    if plan:
        for note in template_notes.warnings_before_run(plan, maskers):
            st.warning(widgets.escape(note), icon=":material/info:")

if plan is None:
    st.info("Choose usable names and templates above, and the audit can run.")
else:
    show_outlook(plan, maskers, SETTINGS_KEY)
    name = state.persisted_widget(
        st.text_input,
        "A name for this audit (optional)",
        key="setup.title",
        default="",
        max_chars=NAME_LENGTH,
        width=420,
    )
    create = partial(create_audit, setup.model_copy(update={"maskers": tuple(maskers)}), plan, name)
    risk = template_notes.unreviewed_note(plan.templates)
    if run := running.start_button("Run the audit", "setup.run", maskers, plan.texts, create, risk):
        state.forget("setup.title")
        current_audit.show(run)
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption("A run goes on if you close this tab, and these choices outlast a reload.", width="content")
    with st.popover("Start afresh", type="tertiary"):
        st.button("Clear these choices and uploads", on_click=state.start_afresh, args=("setup.",))
