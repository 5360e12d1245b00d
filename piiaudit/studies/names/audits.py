"""Saving a name audit as a run."""

from dataclasses import replace

from piiaudit.corpus import catalog
from piiaudit.corpus.model import Selection
from piiaudit.engine import store
from piiaudit.engine.saving import describe_maskers, new_run
from piiaudit.engine.store import LOCAL, Run
from piiaudit.progress import Progress, silent
from piiaudit.studies.names.plan import Plan, make_plan
from piiaudit.studies.names.setup import Settings, Setup
from piiaudit.studies.names.stored import NamesPlan


def load_plan(setup: Setup, progress: Progress = silent) -> Plan:
    setup = setup.picking_groups()
    names = catalog.load_names(setup.names, setup.selection, setup.columns, progress)
    return make_plan(setup, names, catalog.load_templates(setup.templates, progress))


def title_of(plan: Plan) -> str:
    return f"{plan.names.title} in {plan.templates.title}"


def create_audit(source: Setup | Plan, *, owner: str = LOCAL, use_cache: bool = True) -> Run:
    plan = load_plan(source) if isinstance(source, Setup) else source
    maskers = describe_maskers(plan.setup.maskers)
    with new_run(plan.stored(), title_of(plan), plan.texts(), maskers, owner=owner, use_cache=use_cache) as (_, run):
        return run


def follow_up(
    plan: Plan, run: Run | None, settings: Settings, masker: str, per_group: int, names: str | None = None
) -> Plan:
    """The same audit of one masker, on names that neither it nor its forerunners used. `run` is where it is saved.

    Public names that were used go into the new set-up. A user's own stay in their audit, and go when it is deleted.
    """
    earlier = plan.setup
    public, private, forerunners = list(earlier.selection.exclude), [], []
    if earlier.names in catalog.NAME_SETS:
        public += list(plan.names.table["name"])
    else:  # format 1 listed a user's own names under `exclude` too
        public, private = [], [*public, *plan.names.table["name"]]
    for saved in store.list_runs(run.owner, run.kind) if run else ():
        if saved.id in plan.forerunners or (run and saved.id == run.id and private):
            before = saved.plan(NamesPlan)
            private += [*before.setup.selection.exclude, *before.names.table["name"]]
            forerunners.append(saved.id)
    settings = settings.model_copy(update={"tests": None})
    changes: dict[str, object] = {"maskers": (masker,), "variants": (), "settings": settings}
    selection = earlier.selection
    if names not in (None, earlier.names):
        changes |= {"names": names, "columns": None, "settings": settings.model_copy(update={"groupings": None})}
        selection = Selection(seed=selection.seed)
    changes["selection"] = selection.model_copy(
        update={"per_group": per_group, "exclude": tuple(dict.fromkeys(public))}
    )
    setup = earlier.model_copy(update=changes)
    fresh = catalog.load_names(
        setup.names, setup.selection.model_copy(update={"exclude": (*public, *private)}), setup.columns
    )
    return replace(make_plan(setup, fresh, plan.templates), forerunners=tuple(forerunners))
