"""Saving a name audit as a run."""

from piiaudit.corpus import catalog
from piiaudit.corpus.model import Selection
from piiaudit.engine.store import LOCAL, Run, create_run
from piiaudit.errors import InputError
from piiaudit.progress import Progress, silent
from piiaudit.studies.names.plan import Plan, make_plan
from piiaudit.studies.names.setup import Settings, Setup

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


def follow_up(plan: Plan, settings: Settings, masker: str, per_group: int, names: str | None = None) -> Plan:
    """The same audit of one masker, on names that neither it nor its forerunners used."""
    earlier = plan.setup
    used = tuple(dict.fromkeys((*earlier.selection.exclude, *plan.names.table["name"])))
    settings = settings.model_copy(update={"tests": None})
    changes: dict[str, object] = {"maskers": (masker,), "variants": (), "settings": settings}
    selection = earlier.selection
    if names not in (None, earlier.names):
        changes |= {"names": names, "columns": None, "settings": settings.model_copy(update={"groupings": None})}
        selection = Selection(seed=selection.seed)
    changes["selection"] = selection.model_copy(update={"per_group": per_group, "exclude": used})
    setup = earlier.model_copy(update=changes)
    return make_plan(setup, catalog.load_names(setup.names, setup.selection, setup.columns), plan.templates)
