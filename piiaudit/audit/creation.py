"""This module turns a set-up into a plan, saves a plan as a run, and plans the follow-up of an audit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from piiaudit.audit import sizing
from piiaudit.audit.plan import Plan, make_plan, spell_grouping
from piiaudit.audit.release import AlignedRelease
from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.stored import ADDS_TO, LISTED, VALIDATION, NamesPlan
from piiaudit.audit.validation_record import ValidationRecord
from piiaudit.corpus import catalog, people
from piiaudit.corpus.model import NameSet, Selection, is_among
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
    """Load the names or people that a set-up asks for.

    The set-up is returned too, with the number of people that was drawn, so that the draw can be repeated.
    """
    if setup.columns and setup.names in catalog.NAME_SETS:
        setup.columns.check_built_in(setup.names)
    setup = setup.with_grouping_columns()
    if setup.selection.unit == "name":
        return setup, catalog.load_names(setup.names, setup.selection, setup.columns, progress)
    return draw_people(setup, catalog.load_people(setup.names, setup.columns, progress))


def draw_people(setup: Setup, everyone: People) -> tuple[Setup, NameSet]:
    """Draw the people to audit, and return them with the set-up that repeats the draw."""
    selection = setup.selection
    settings = setup.settings
    catalog.check_takes_everyone(selection)
    only_for_names = {"race_threshold", "gender_threshold", "matching", "min_count", "max_count"}
    misplaced = list(selection.model_dump(include=only_for_names, exclude_defaults=True))
    if misplaced:
        raise InputError(
            f"An audit of people takes everyone as they come, so it has no {misplaced[0].replace('_', ' ')}. "
            "Leave that out, or count names."
        )
    groupings = everyone.attributes
    if settings.groupings is not None:
        groupings = tuple(spell_grouping(everyone.attributes, by) for by in settings.groupings)
    group_counts = {by: len(everyone.sizes(by)) for by in groupings}
    if selection.per_group is None and everyone.total > people.SHORT_LIST:
        selection = selection.model_copy(update={"per_group": sizing.per_group_needed(group_counts, settings)})
    if setup.names in catalog.NAME_SETS:  # a set-up file repeats this draw, whichever groupings it has by then
        groupings = everyone.attributes
    names = people.draw(everyone, groupings, selection.per_group, selection.seed)
    return setup.model_copy(update={"selection": selection}), names


def load_plan(setup: Setup, progress: Progress = silent) -> Plan:
    """Load a set-up's names and templates, and plan its audit."""
    setup.check_closed_list()
    setup, names = load_names(setup, progress)
    return make_plan(setup, names, catalog.load_templates(setup.templates, progress, setup.template_reading))


def title_of(plan: Plan, validation: ValidationRecord | None = None, adds_to: str = "") -> str:
    """Return the title under which an audit is listed."""
    title = f"{plan.names.title} in {plan.templates.title}"
    if validation:
        return f"Fix, attempt {len(validation.earlier) + 1}: {title}"
    if adds_to:
        return f"Further maskers: {title}"
    return title


def create_audit(
    source: Setup | Plan,
    *,
    owner: str = LOCAL,
    use_cache: bool = True,
    validation: ValidationRecord | None = None,
    adds_to: str = "",
    release: AlignedRelease | None = None,
) -> Run:
    """Save a new audit as a run that has not started.

    `validation` marks it as that of a fix. `adds_to` names the audit on whose sentences it runs further maskers.
    `release` has the results of redacted output, which stands among the maskers and is never run.
    """
    plan = load_plan(source) if isinstance(source, Setup) else source
    if plan.templates.text_withheld:  # no masker must be run on the filler
        raise InputError(
            "This audit holds no text of its messages, so no masker can be run on them. Use it on the machine where "
            "it is saved, or run it again from the messages."
        )
    maskers = describe_maskers(plan.setup.maskers)
    names_file = Path(plan.setup.names)
    not_kept: tuple[str, ...] = ()
    # For follow-ups, an audit holds on to what was read of an upload. The upload may identify people.
    if names_file.is_relative_to(store.owner_folder("uploads", owner)) and not extracts.is_extract(names_file):
        drafts = uploads.Drafts(owner)
        extract = drafts.put("names", names_file.name, extracts.dump(read_rows(names_file, plan.setup.columns)))
        plan = replace(plan, setup=plan.setup.model_copy(update={"names": str(extract)}))
        not_kept = (str(names_file),)
    with new_run(
        plan.stored(),
        title_of(plan, validation, adds_to),
        plan.texts(),
        maskers,
        owner=owner,
        use_cache=use_cache,
        not_kept=not_kept,
        languages=plan.languages(),
    ) as (draft, run):
        draft.put(VALIDATION, validation)
        draft.put(ADDS_TO, adds_to)
        draft.put(LISTED, _deny_listed_rows(plan))
        if release:
            release.store(draft)
        return run


def is_on_deny_list(names: NameSet, entries: Sequence[str]) -> np.ndarray:
    """Return, for each row of the name table, whether a deny list holds its name or a part of it."""
    deny_list = DenyList(entries)
    written = names.table["name"]
    return is_among(written, filter(deny_list.find, written.unique())).to_numpy()


def _deny_listed_rows(plan: Plan) -> dict[int, list[int]]:
    """Return, by the position of each masker that has a deny list, the rows of the name table that are on it."""
    listed_rows = {}
    for position, spec in enumerate(plan.setup.maskers):
        masker = build_masker(spec)
        entries = masker.denied() if isinstance(masker, HasDenyList) else ()
        if entries:
            listed_rows[position] = np.flatnonzero(is_on_deny_list(plan.names, entries)).tolist()
    return listed_rows


def plan_follow_up(
    plan: Plan, run: Run | None, settings: Settings, masker: str, per_group: int, names: str | None = None
) -> Plan:
    """Plan the same audit of one masker, on names that neither this audit nor its forerunners used.

    `run` is where the audit is saved, and `names` is another source of names if its own is not to be used.
    """
    earlier = plan.setup
    if plan.as_written:
        raise InputError("Other people cannot be put into real messages. To follow this audit up, audit more messages.")
    if plan.names.unit == "person":
        return _follow_up_with_people(plan, settings, masker, per_group, names or earlier.names)
    used = _used_names(plan, run)
    setup = earlier.model_copy(update={"maskers": (masker,), "variants": ()})
    settings = settings.model_copy(update={"tests": None})
    selection = earlier.selection
    if names not in (None, earlier.names):
        setup = setup.model_copy(update={"names": names, "columns": None})
        settings = settings.model_copy(update={"groupings": None})
        selection = Selection(seed=selection.seed)
    selection = selection.model_copy(
        update={"per_group": per_group, "automatic": False, "exclude": tuple(dict.fromkeys(used.public))}
    )
    setup = setup.model_copy(update={"settings": settings, "selection": selection})
    without_any_used = selection.model_copy(update={"exclude": (*used.public, *used.private)})
    unused_names = catalog.load_names(setup.names, without_any_used, setup.columns)
    return replace(make_plan(setup, unused_names, plan.templates), forerunners=tuple(used.forerunners))


@dataclass
class _UsedNames:
    """The names that a follow-up must leave out."""

    # These go into the new set-up.
    public: list[str] = field(default_factory=list)
    # A user's own names stay in their audit, and go when it is deleted.
    private: list[str] = field(default_factory=list)
    # The ids of the saved audits that hold the private names.
    forerunners: list[str] = field(default_factory=list)


def _used_names(plan: Plan, run: Run | None) -> _UsedNames:
    names = [*plan.setup.selection.exclude, *plan.names.table["name"]]
    # Format 1 listed a user's own names under `exclude` too, so those count as private.
    used = _UsedNames(public=names) if plan.setup.names in catalog.NAME_SETS else _UsedNames(private=names)
    if run is None:
        return used
    for saved in store.list_runs(run.owner, run.kind):
        if saved.id in plan.forerunners or (saved.id == run.id and used.private):
            forerunner = saved.plan(NamesPlan)
            used.private += [*forerunner.setup.selection.exclude, *forerunner.names.table["name"]]
            used.forerunners.append(saved.id)
    return used


def _follow_up_with_people(plan: Plan, settings: Settings, masker: str, per_group: int, source: str) -> Plan:
    """Plan a new draw of people, which is a sample of its own although many of their names come up again."""
    earlier = plan.setup
    same_source = source == earlier.names
    groupings = settings.groupings if same_source else None
    changes = {
        "names": source,
        "columns": earlier.columns if same_source else None,
        "selection": Selection(unit="person", per_group=per_group, seed=earlier.selection.seed + 1),
        "maskers": (masker,),
        "variants": (),
        "settings": settings.model_copy(update={"tests": None, "groupings": groupings}),
    }
    setup, names = load_names(earlier.model_copy(update=changes))
    if same_source and (plan.names.table["weight"] == 1).all():
        raise InputError(f"This audit used everyone in {names.title}, so no fresh people are left.")
    return make_plan(setup, names, plan.templates)
