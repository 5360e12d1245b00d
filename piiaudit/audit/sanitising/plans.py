"""Makes a copy of an audit's plan that has its design, but none of its names and none of the user's text."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

import pandas as pd
from pydantic import BaseModel

from piiaudit.audit.plan import Plan
from piiaudit.audit.sanitising.labels import GroupLabels, numbers_for
from piiaudit.audit.setup import Setup
from piiaudit.audit.validation_record import OriginalRate
from piiaudit.corpus.catalog import NAME_SETS, TEMPLATE_SETS
from piiaudit.corpus.finders import FINDERS
from piiaudit.corpus.model import TESTED_SHARE, NameSet, Origin, Population, Template, TemplateSet, bearers_column
from piiaudit.corpus.name_writing import NameForm
from piiaudit.inputs.names.reading import NameReading
from piiaudit.presentation.numbering import Numbering

_OWN_FILE = "The user's own file."
_FIGURES = ("count", "weight", TESTED_SHARE)
_Kinds = tuple[tuple[str, str], ...]
_Record = TypeVar("_Record", bound=BaseModel)


class SanitisedPlan(NamedTuple):
    """A plan without names, with what was decided on the way to it."""

    plan: Plan
    labels: GroupLabels
    numbering: Numbering


def sanitised_plan(plan: Plan, earlier_rates: Iterable[OriginalRate] = ()) -> SanitisedPlan:
    """Return the plan as it may be shown. Its cases are the same, but its sentences can no longer be made."""
    numbering = Numbering(plan.names.table["name"].tolist())
    labels = GroupLabels(plan, numbering, earlier_rates)
    names = _names(plan, labels, numbering)
    templates = plan.templates if plan.setup.templates in TEMPLATE_SETS else _templates(plan.templates, numbering)
    own = plan.setup
    setup = Setup(
        names=own.names if own.names in NAME_SETS else names.title,
        templates=own.templates if own.templates in TEMPLATE_SETS else templates.title,
        maskers=(),
        variants=own.variants,
        per_name=own.per_name,
        selection=own.selection.model_copy(update={"exclude": (), "groups": ()}),
        settings=labels.settings(own.settings),
    )
    matches = plan.matches
    if matches:
        for number, heading in enumerate(matches.person_columns, 1):
            numbering.label("Column of people", heading, f"Column of people {number}")
        matches = _with_numbers(matches, numbering)
    forms = plan.forms[["name", "variant"]].assign(**dict.fromkeys(NameForm._fields, ""))
    shown = Plan(setup, names, templates, forms, plan.cases, matches=matches, original_hashes=plan.hashes)
    return SanitisedPlan(shown, labels, numbering)


def _names(plan: Plan, labels: GroupLabels, numbering: Numbering) -> NameSet:
    names = plan.names
    # Namesakes stay namesakes, and full names stay two words, since some figures and notes depend on that.
    pattern = "Name {}" if names.are_full else "Name-{}"
    codes = pd.factorize(names.table["name"])[0] + 1
    table = labels.table.copy()
    table.insert(0, "name", pd.Series(map(pattern.format, codes.tolist()), table.index, str))
    figures = {column: column for column in _FIGURES}
    figures |= {bearers_column(own): bearers_column(shown) for own, shown in labels.headings.items()}
    table = table.assign(**{shown: names.table[own] for own, shown in figures.items() if own in names.table})

    is_built_in = plan.setup.names in NAME_SETS
    return NameSet(
        title=names.title if is_built_in else numbering.id("File of names", names.title, "File 1"),
        table=table,
        attributes=tuple(labels.headings.values()),
        source=names.source if is_built_in else _OWN_FILE,
        notes=names.notes if is_built_in else (),
        reading=_reading(names.reading, numbering) if names.reading else None,
        population=_population(names.population, labels) if names.population else None,
        both_sexes=names.both_sexes,
    )


def _population(population: Population, labels: GroupLabels) -> Population:
    groups = {}
    for by, sizes in population.groups.items():
        shown = labels.groups(by)
        groups[labels.grouping(by)] = {shown[group]: size for group, size in sizes.items() if group in shown}
    return Population(people=population.people, groups=groups, apart=population.apart)


def _reading(reading: NameReading, numbering: Numbering) -> NameReading:
    groupings = {entry.value for entry in numbering.key if entry.what == "Grouping"}
    for place, column in enumerate(reading.columns, 1):
        if column.heading not in groupings:
            numbering.label("Column of the file of names", column.heading, f"Column {place}")
    if reading.sheet:
        numbering.id("Sheet", reading.sheet)
    return _with_numbers(reading, numbering)


def _with_numbers(record: _Record, numbering: Numbering) -> _Record:
    """Return a record in which every text is a replaced value's number, or has been through `Numbering.sentence`."""
    numbers = {entry.value: entry.shown for entry in reversed(numbering.key) if not entry.shown.startswith("No. ")}

    def shown(value: Any) -> Any:
        if isinstance(value, str):
            return numbers.get(value) or numbering.sentence(value)
        if isinstance(value, dict):
            return {key: shown(item) for key, item in value.items()}
        return list(map(shown, value)) if isinstance(value, list | tuple) else value

    return record.model_validate(shown(record.model_dump()))


def _templates(templates: TemplateSet, numbering: Numbering) -> TemplateSet:
    kinds = kinds_without_names(templates, numbering)
    conversations = (templates.clusters + 1).tolist()
    shown = tuple(
        Template(
            parts=("",) * len(template.parts),
            other_pii=template.other_pii,
            forms=template.forms,
            language=template.language,
            message=str(conversation),
            kinds=kinds[template.kinds],
            origin=_origin(template.origin, numbering) if template.origin else None,
            people=template.people,
        )
        for template, conversation in zip(templates.templates, conversations, strict=True)
    )
    # A fix may be proved on part of a built-in set, which keeps its credit.
    is_built_in = any(templates.source == entry.source for entry in TEMPLATE_SETS.values())
    title = numbering.id("File of text", templates.title, "File 2")
    return TemplateSet(title, shown, templates.source if is_built_in else _OWN_FILE, text_withheld=True)


def _origin(origin: Origin, numbering: Numbering) -> Origin:
    finders = (finder if finder in FINDERS else numbering.id("Finder", finder) for finder in origin.found_by)
    return Origin(tuple(finders), origin.reviewed)


def kinds_without_names(templates: TemplateSet, numbering: Numbering) -> dict[_Kinds, _Kinds]:
    """Return what is shown for each template's `kinds`, with numbers for the headings and values that need one."""
    distinct = dict.fromkeys(template.kinds for template in templates.templates)
    values: dict[str, set[str]] = defaultdict(set)
    for kinds in distinct:
        for heading, value in kinds:
            values[heading].add(value)
    shown = {}
    for place, heading in enumerate(values, 1):
        shown_heading = numbering.label("Column of the text", heading, f"Text column {place}")
        shown[heading, ""] = (shown_heading, "")
        for value, number in numbers_for(values[heading]).items():
            shown[heading, value] = (shown_heading, numbering.label(f"Value under {shown_heading}", value, number))
    return {kinds: tuple(shown[kind] for kind in kinds) for kinds in distinct}
