"""Saving a name audit as a run."""

from piiaudit.corpus import catalog
from piiaudit.engine.plan import Plan, make_plan
from piiaudit.engine.setup import Setup
from piiaudit.engine.store import LOCAL, Run, create_run
from piiaudit.errors import InputError
from piiaudit.progress import Progress, silent

KIND = "names"


def load_plan(setup: Setup, progress: Progress = silent) -> Plan:
    names = catalog.load_names(setup.names, setup.selection, setup.columns, progress)
    return make_plan(setup, names, catalog.load_templates(setup.templates, progress))


def title_of(plan: Plan) -> str:
    return f"{plan.names.title} in {plan.templates.title}"


def create_audit(source: Setup | Plan, *, owner: str = LOCAL, use_cache: bool = True) -> Run:
    plan = load_plan(source) if isinstance(source, Setup) else source
    if not plan.setup.maskers:
        raise InputError("No masker is chosen. Pick at least one.")
    maskers = plan.setup.maskers
    return create_run(KIND, title_of(plan), plan.to_json(), plan.texts(), maskers, owner=owner, use_cache=use_cache)
