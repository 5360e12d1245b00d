"""Sets up an audit in which names are put into templates."""

from functools import partial

import streamlit as st

from piiaudit.audit import creation
from piiaudit.audit.plan import Plan, make_plan, usual_scope
from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.ui.name_picker import UNIT_KEY, PickedNames, pick_names
from piiaudit.audit.ui.settings_form import entered_limits, settings_form
from piiaudit.audit.ui.setup_parts import MASKERS_KEY, NAMES_KEY, TEXT_KEY, AuditDraft, SetupAreas, show_warnings
from piiaudit.audit.ui.size_panel import pick_per_name
from piiaudit.audit.ui.template_picker import PickedTemplates, pick_templates
from piiaudit.audit.views.template_notes import unreviewed_note
from piiaudit.audit.views.unit_and_scope import QUESTIONS
from piiaudit.corpus.variants import VARIANTS
from piiaudit.engine.store import Run
from piiaudit.ui import state
from piiaudit.ui.maskers.picker import pick_maskers

_SETTINGS_KEY = "setup.settings"


def set_up_templates(areas: SetupAreas) -> AuditDraft | None:
    """Draw the three steps, and return the audit, or None until its names and templates are usable."""
    unit_area = areas.advanced.container()
    policy_area = areas.advanced.container()
    with areas.names:
        names = pick_names(NAMES_KEY, state.remembered(UNIT_KEY), entered_limits(_SETTINGS_KEY), areas.advanced)
    state.persisted_widget(
        unit_area.radio,
        "What do you want to know?",
        key=UNIT_KEY,
        default=names.names.unit if names else "name",
        options=QUESTIONS,
        format_func=QUESTIONS.get,
        captions=[
            "Each name counts once, however common it is.",
            "Each person counts once, so common names weigh more.",
        ],
        horizontal=True,
    )
    with areas.text:
        templates = pick_templates(TEXT_KEY, names.own_people if names else list, areas.advanced)
    if names is None or templates is None:
        with areas.masker:
            pick_maskers(MASKERS_KEY, advanced=areas.advanced)
        st.info("Choose usable names and templates above, and the audit can run.")
        return None

    with policy_area:
        setup, plan = _plan(names, templates)
    with areas.masker:
        languages = [template.language for template in plan.templates.templates]
        maskers = pick_maskers(MASKERS_KEY, texts=partial(_texts, plan), languages=languages, advanced=areas.advanced)
        show_warnings(plan, maskers)
    save = partial(_save, setup.model_copy(update={"maskers": tuple(maskers)}), plan)
    return AuditDraft(plan, maskers, _SETTINGS_KEY, save, unreviewed_note(plan.templates))


def _plan(names: PickedNames, templates: PickedTemplates) -> tuple[Setup, Plan]:
    """Ask for the settings, the templates a name and the variants, and plan the audit without its maskers."""
    settings = settings_form(_SETTINGS_KEY, Settings(scope=usual_scope(templates.templates)), names.names)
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
        help="People type their names all these ways. The verdict checks the miss rate of each that you choose, and "
        "the page Why shows what it costs.",
    )
    changes = {
        "templates": templates.source,
        "template_reading": templates.reading,
        "variants": tuple(variants),
        "per_name": per_name,
    }
    setup = setup.model_copy(update=changes)
    return setup, make_plan(setup, name_set, templates.templates)


def _texts(plan: Plan) -> list[str]:
    """List every sentence of the audit, for a masker that is run elsewhere."""
    return list(plan.texts())


def _save(setup: Setup, draft: Plan) -> Run:
    """Save the audit. It is planned again, because the number of tests depends on the maskers."""
    return creation.create_audit(make_plan(setup, draft.names, draft.templates), owner=state.owner())
