"""Saving a name audit as a run."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from piiaudit.audit import sizing
from piiaudit.audit.plan import Plan, make_plan, spelled
from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.stored import ADDS_TO, LISTED, VALIDATION, NamesPlan
from piiaudit.audit.validation_record import ValidationRecord
from piiaudit.corpus import catalog, people
from piiaudit.corpus.model import NameSet, Selection, among
from piiaudit.corpus.name_files import read_rows
from piiaudit.corpus.people import People
from piiaudit.engine import store, uploads
from piiaudit.engine.saving import describe_maskers, new_run
from piiaudit.engine.store import LOCAL, Run
from piiaudit.errors import InputError
from piiaudit.inputs.names import extracts
from piiaudit.maskers.base import HasDenyList
from piiaudit.maskers.export_runtime.hiding import DenyList
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import Progress, silent


def load_names(setup: Setup, progress: Progress = silent) -> tuple[Setup, NameSet]:
    """The set-up comes back with the number of people that was drawn, so that the draw can be repeated."""
    setup = setup.picking_groups()
    if setup.selection.unit == "name":
        return setup, catalog.load_names(setup.names, setup.selection, setup.columns, progress)
    return draw_people(setup, catalog.load_people(setup.names, setup.columns, progress))


def draw_people(setup: Setup, everyone: People) -> tuple[Setup, NameSet]:
    selection, settings = setup.selection, setup.settings
    for_names = {"race_threshold", "gender_threshold", "matching", "min_count", "max_count"}
    if given := selection.model_dump(include=for_names, exclude_defaults=True):
        raise InputError(
            f"An audit of people takes everyone as they come, so it has no {next(iter(given)).replace('_', ' ')}. "
            "Leave that out, or count names."
        )
    groupings = everyone.attributes
    if settings.groupings is not None:
        groupings = tuple(spelled(everyone.attributes, by) for by in settings.groupings)
    groups = {by: len(everyone.sizes(by)) for by in groupings}
    if selection.per_group is None and everyone.total > people.SHORT_LIST:
        selection = selection.model_copy(update={"per_group": sizing.per_group_needed(groups, settings)})
    if setup.names in catalog.NAME_SETS:  # a set-up file repeats this draw, whichever groupings it has by then
        groupings = everyone.attributes
    names = people.draw(everyone, groupings, selection.per_group, selection.seed)
    return setup.model_copy(update={"selection": selection}), names


def load_plan(setup: Setup, progress: Progress = silent) -> Plan:
    setup, names = load_names(setup, progress)
    return make_plan(setup, names, catalog.load_templates(setup.templates, progress, setup.template_reading))


def title_of(plan: Plan, proof: ValidationRecord | None = None, adds_to: str = "") -> str:
    purpose = f"Fix, attempt {len(proof.earlier) + 1}: " if proof else "Further maskers: " * bool(adds_to)
    return f"{purpose}{plan.names.title} in {plan.templates.title}"


def create_audit(
    source: Setup | Plan,
    *,
    owner: str = LOCAL,
    use_cache: bool = True,
    proof: ValidationRecord | None = None,
    adds_to: str = "",
) -> Run:
    plan = load_plan(source) if isinstance(source, Setup) else source
    maskers, file = describe_maskers(plan.setup.maskers), Path(plan.setup.names)
    not_kept: tuple[str, ...] = ()
    # For follow-ups, an audit holds on to what was read of an upload. The upload may identify people.
    if file.is_relative_to(store.owner_folder("uploads", owner)) and not extracts.is_extract(file):
        drafts = uploads.Drafts(owner)  # safe from the sweep until this returns
        extract = drafts.put("names", file.name, extracts.dump(read_rows(file, plan.setup.columns)))
        plan = replace(plan, setup=plan.setup.model_copy(update={"names": str(extract)}))
        not_kept = (str(file),)
    about = plan.stored(), title_of(plan, proof, adds_to), plan.texts(), maskers
    with new_run(*about, owner=owner, use_cache=use_cache, not_kept=not_kept, languages=plan.languages()) as made:
        draft, run = made
        draft.put(VALIDATION, proof)
        draft.put(ADDS_TO, adds_to)
        draft.put(LISTED, _listed(plan))
        return run


def on_list(names: NameSet, entries: Sequence[str]) -> np.ndarray:
    """For each row, whether the list holds its name or a part of it."""
    deny, written = DenyList(entries), names.table["name"]
    return among(written, filter(deny.find, written.unique())).to_numpy()


def _listed(plan: Plan) -> dict[int, list[int]]:
    maskers = enumerate(map(build_masker, plan.setup.maskers))
    lists = {at: masker.denied() for at, masker in maskers if isinstance(masker, HasDenyList)}
    return {at: np.flatnonzero(on_list(plan.names, entries)).tolist() for at, entries in lists.items() if entries}


def follow_up(
    plan: Plan, run: Run | None, settings: Settings, masker: str, per_group: int, names: str | None = None
) -> Plan:
    """The same audit of one masker, on names that neither it nor its forerunners used. `run` is where it is saved.

    Public names that were used go into the new set-up. A user's own stay in their audit, and go when it is deleted.
    """
    earlier = plan.setup
    if plan.names.unit == "person":
        return _redrawn(plan, settings, masker, per_group, names or earlier.names)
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
        update={"per_group": per_group, "automatic": False, "exclude": tuple(dict.fromkeys(public))}
    )
    setup = earlier.model_copy(update=changes)
    fresh = catalog.load_names(
        setup.names, setup.selection.model_copy(update={"exclude": (*public, *private)}), setup.columns
    )
    return replace(make_plan(setup, fresh, plan.templates), forerunners=tuple(forerunners))


def _redrawn(plan: Plan, settings: Settings, masker: str, per_group: int, source: str) -> Plan:
    """People drawn afresh are a sample of their own, although many of their names come up again."""
    earlier, same = plan.setup, source == plan.setup.names
    settings = settings.model_copy(update={"tests": None, "groupings": settings.groupings if same else None})
    selection = Selection(unit="person", per_group=per_group, seed=earlier.selection.seed + 1)
    changes = {"names": source, "columns": earlier.columns if same else None, "selection": selection}
    setup, names = load_names(
        earlier.model_copy(update=changes | {"maskers": (masker,), "variants": (), "settings": settings})
    )
    if same and (plan.names.table["weight"] == 1).all():
        raise InputError(f"This audit used everyone in {names.title}, so no fresh people are left.")
    return make_plan(setup, names, plan.templates)
