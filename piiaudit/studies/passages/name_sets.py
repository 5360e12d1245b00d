"""Turns a spec such as `census:Black` or `faker:Nigeria` into the people who fill the passages."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from piiaudit.corpus import catalog, census, seeded, world
from piiaudit.corpus.model import NameSet
from piiaudit.errors import InputError, Question
from piiaudit.inputs.options import ReadingOptions
from piiaudit.progress import Progress, silent
from piiaudit.studies.passages.filling import Roster, RosterEntry

COMMON = "us-common"
DEFAULT_SETS = (
    COMMON,
    "census:F",
    "census:M",
    "census:API",
    "census:Black",
    "census:Hispanic",
    "census:White",
    "double-barrelled",
    "faker:Africa",
    "faker:South Asia",
    "faker:Europe",
)
# Sources that have both first names and surnames.
FAMILIES = {"census": "US Census", "faker": "Faker", "wikipedia": "Wikipedia"}
MAX_NAMES = 300

_SPELLED_OUT = {
    ("race", "API"): "Asian or Pacific Islander",
    ("gender", "F"): "Women",
    ("gender", "M"): "Men",
    ("gender", "Other"): "Unisex",
}
_FORMS = {("form", "double-barrelled"): "Double-barrelled surnames", ("form", "single"): "Single surnames"}

# An attribute and one of its labels.
_Group = tuple[str, str]


@dataclass(frozen=True, eq=False)
class _Source:
    """A list of names from which sets are chosen by group."""

    title: str
    # Keyed "first", "last" or "full". Each has `name`, then a column an attribute.
    tables: dict[str, pd.DataFrame]
    notes: tuple[str, ...] = ()
    built_in: bool = True

    @cached_property
    def groups(self) -> list[_Group]:
        groups: list[_Group] = []
        for table in self.tables.values():
            for attribute in table.columns.drop("name"):
                groups += [(str(attribute), label) for label in table[attribute].unique() if label]
        return list(dict.fromkeys(groups))

    @cached_property
    def by_term(self) -> dict[str, _Group]:
        """The groups by what a spec calls them, in lower case.

        Where two attributes share a label, the later and wider one has it. A file's other is `attribute=label`.
        """
        named = {} if self.built_in else {"=".join(group).casefold(): group for group in self.groups}
        return named | {group[1].casefold(): group for group in self.groups}

    @cached_property
    def ambiguous_groups(self) -> set[_Group]:
        """The groups of a user's file whose label is in another column too."""
        if self.built_in:
            return set()
        labels = Counter(label.casefold() for _, label in self.groups)
        return {group for group in self.groups if labels[group[1].casefold()] > 1}


@dataclass(frozen=True)
class Rosters:
    """The name sets of one study, with the common names that complete a set which has only one part of a name."""

    by_spec: dict[str, Roster]
    companions: Roster
    notes: tuple[str, ...]
    # By spec: how many of a set's names are not among its people, by reason.
    left_out: dict[str, dict[str, int]]


def load_rosters(specs: Sequence[str], seed: int = 0, progress: Progress = silent) -> Rosters:
    """Load the name set of each spec, and draw its people."""
    by_spec: dict[str, Roster] = {}
    sources: dict[str, _Source] = {}
    chosen: dict[str, set[str]] = {}
    left_out: dict[str, dict[str, int]] = {}
    for spec in dict.fromkeys(specs):
        if spec == COMMON:
            roster = common_names(seed)
        else:
            source, group = _parse(spec)
            if source not in sources:
                sources[source] = _load(source, progress)
            roster, names = _roster(sources[source], group, seed)
            chosen.setdefault(source, set()).update(names)
            left_out[spec] = _left_out(sources[source], roster, names)
        if any(roster.title == other.title for other in by_spec.values()):
            roster = Roster(f"{roster.title} #{len(by_spec) + 1}", roster.people)
        by_spec[spec] = roster
    notes = _source_notes(sources, chosen, list(by_spec.values()))
    return Rosters(by_spec, common_names(seed), notes, left_out)


def _source_notes(sources: dict[str, _Source], chosen: dict[str, set[str]], rosters: list[Roster]) -> tuple[str, ...]:
    """Return the sources' own notes, and say how many of a file's names are not among those `chosen` from it."""
    notes = [note for source in sources.values() for note in source.notes if note]
    if not any("Indigenous" in roster.title for roster in rosters):
        notes = [note for note in notes if not note.startswith("Indigenous")]
    for key, source in sources.items():
        unused = sum(map(len, source.tables.values())) - len(chosen[key])
        if unused and not source.built_in:
            notes.append(f"Names of {source.title} that are in none of the chosen sets: {unused:,}.")
    return tuple(dict.fromkeys(notes))


@cache
def common_names(seed: int) -> Roster:
    """Return the commonest US first names and surnames, paired at random."""
    firsts, lasts = (table.commonest()[:MAX_NAMES] for table in (census.first_names(), census.surnames()))
    return Roster("Common US names", _pair(firsts, lasts, seed))


def available_sets(source: str, progress: Progress = silent) -> dict[str, str]:
    """Return the title of every set that a source gives, by its spec."""
    loaded = _load(source, progress)
    titles = {}
    for group in sorted(set(loaded.by_term.values())):
        attribute, label = group
        term = f"{attribute}={label}" if group in loaded.ambiguous_groups else label
        titles[f"{source}:{term}"] = _title(loaded, [group])
    return titles or {source: loaded.title}


def is_file(spec: str) -> bool:
    """Tell whether a set comes from the user's own file."""
    return spec != COMMON and spec.partition(":")[0] not in (*FAMILIES, *catalog.NAME_SETS)


def _parse(spec: str) -> tuple[str, str]:
    """Split a spec into its source and its group. A path may hold colons of its own."""
    if spec == "double-barrelled":
        return spec, spec
    cuts = [place for place, character in enumerate(spec) if character == ":"]
    for cut in [len(spec), *reversed(cuts)]:
        source = spec[:cut]
        if source in FAMILIES or source in catalog.NAME_SETS or _path_and_query(source)[0].is_file():
            return source, spec[cut + 1 :]
    raise InputError(
        f"'{spec}' is not a name set. Give {COMMON}, or SOURCE:GROUP as in census:Black or faker:Nigeria, where SOURCE "
        f"is a file or one of {', '.join([*FAMILIES, *catalog.NAME_SETS])}."
    )


def _path_and_query(source: str) -> tuple[Path, str]:
    """Split a file's source into its path, and what follows that on how to read the file."""
    path = source.removeprefix("surnames=")
    query = ""
    if with_query := re.fullmatch(r"(.+)\?(\w+=[^?:]*)", path):
        path, query = with_query.groups()
    return Path(path).expanduser(), query


def _read_file(source: str) -> NameSet:
    path, query = _path_and_query(source)
    columns = ReadingOptions.of_query(query, path.name)
    try:
        return catalog.load_names(str(path), columns=columns)
    except Question as question:
        choices = []
        for choice in question.choices:
            answer = columns.model_copy(update=choice.columns).query()
            choices.append(choice._replace(option=f"--set '{path.name}{answer}'"))
        raise Question(question.file, question.text, choices) from None


def _load(source: str, progress: Progress) -> _Source:
    if source in FAMILIES:
        first, last = (_load(f"{source}-{kind}", progress) for kind in ("first", "last"))
        return _Source(FAMILIES[source], first.tables | last.tables, first.notes + last.notes)
    entry = catalog.NAME_SETS.get(source)
    # The audit's sets give a name one country at most; here each country keeps its whole list.
    if entry and entry.kind != "full" and source.startswith("faker-"):
        return _Source(entry.title, {entry.kind: world.faker_listings(entry.kind)}, (entry.source,))
    if entry and entry.kind != "full" and source.startswith("wikipedia-"):
        return _Source(entry.title, {entry.kind: world.wikipedia_listings(entry.kind, progress)}, (entry.source,))
    names = catalog.load_names(source, progress=progress) if entry else _read_file(source)
    kind = entry.kind if entry else _kind_of_names(source, names)
    tables: dict[str, pd.DataFrame] = {kind: names.table[["name", *names.attributes]]}
    about = f"Read {names.title}: {' '.join(names.reading.lines())}" if names.reading else names.source
    return _Source(names.title, tables, (about, *names.notes), built_in=bool(entry))


def _kind_of_names(source: str, names: NameSet) -> str:
    """Say whether a user's file holds "first", "last" or "full" names."""
    if source.startswith("surnames="):
        return "last"
    mostly_several_words = names.table["name"].str.contains(" ").mean() > 0.5
    return "full" if mostly_several_words else "first"


def _roster(source: _Source, group: str, seed: int) -> tuple[Roster, list[str]]:
    """Return a group's roster, and all the names that it was drawn from.

    A part of the name is supplied only if the group says something of it: surnames have no gender.
    """
    wanted = [_find_group(source, term) for term in _terms(source, group)]
    lists: dict[str, list[str]] = {}
    for kind, table in source.tables.items():
        conditions = [table[attribute] == value for attribute, value in wanted if attribute in table]
        if conditions or not wanted:
            in_group = pd.concat([table["name"] != "", *conditions], axis=1).all(axis=1)
            lists[kind] = table["name"][in_group].tolist()
    if "full" in lists:
        people = _split_full(lists["full"], seed, unshared=source.built_in)
    else:
        people = _pair(lists.get("first", ()), lists.get("last", ()), seed)
    if not people:
        raise InputError(f"{source.title} has no usable name in the group '{group}'. Choose a wider group.")
    return Roster(_title(source, wanted), people), [name for names in lists.values() for name in dict.fromkeys(names)]


def _left_out(source: _Source, roster: Roster, names: Sequence[str]) -> dict[str, int]:
    """Count the names that did not get into the roster, by reason."""
    first_names_and_surnames = sum(bool(part) for person in roster.people for part in person)
    used = len(roster.people) if "full" in source.tables else first_names_and_surnames
    missing = len(names) - used
    if len(roster.people) == MAX_NAMES:
        reason = f"a set has at most {MAX_NAMES} people, drawn at random"
    else:
        reason = "a built-in set uses each first name and each surname once"
    return {reason: missing} if missing else {}


def _terms(source: _Source, group: str) -> list[str]:
    """Split a group such as `Black+F` into its conditions, unless a group is really called that."""
    if not group:
        return []
    return [group] if group.casefold() in source.by_term else [term.strip() for term in group.split("+")]


def _find_group(source: _Source, term: str) -> _Group:
    groups = source.by_term
    if term.casefold() in groups:
        return groups[term.casefold()]
    labels = dict.fromkeys(groups[key][1] for key in get_close_matches(term.casefold(), groups, n=8, cutoff=0))
    raise InputError(f"{source.title} has no group '{term}'. The nearest are: {', '.join(labels) or 'none'}.")


def _title(source: _Source, groups: Sequence[_Group]) -> str:
    if len(groups) == 1 and groups[0] in _FORMS:
        return _FORMS[groups[0]]
    label = ", ".join(
        ": ".join(group) if group in source.ambiguous_groups else _SPELLED_OUT.get(group, group[1]) for group in groups
    )
    return f"{label} ({source.title})" if label else source.title


def _pair(firsts: Iterable[str], lasts: Iterable[str], seed: int) -> tuple[RosterEntry, ...]:
    """Pair first names with surnames at random. If either list is empty, that part stays empty."""
    given = seeded.shuffled(set(firsts), seed)[:MAX_NAMES]
    # Another order, or a name that is on both lists would tend to meet itself.
    family = seeded.shuffled(set(lasts), seed + 1)[:MAX_NAMES]
    pairs = zip(given, family, strict=False) if given and family else zip_longest(given, family, fillvalue="")
    return tuple(RosterEntry(first, last) for first, last in pairs)


def _split_full(names: Iterable[str], seed: int, *, unshared: bool) -> tuple[RosterEntry, ...]:
    """Draw people from full names. `unshared` passes over those who repeat a first name or a surname, or have none."""
    people: list[RosterEntry] = []
    for name in seeded.shuffled(names, seed):
        if len(people) == MAX_NAMES:
            break
        person = _split_name(name)
        if not unshared or _has_unshared_name(person, people):
            people.append(person)
    return tuple(people)


def _split_name(name: str) -> RosterEntry:
    """Take the first word for the first name, unless the name is written like "Wong, Sara"."""
    first, _, last = name.partition(" ")
    has_suffix = name.endswith(".")  # "Sara Wong, Jr."
    if first.endswith(",") or (", " in name and not has_suffix):
        last, _, first = name.partition(", ")
    return RosterEntry(first, last)


def _has_unshared_name(person: RosterEntry, others: Iterable[RosterEntry]) -> bool:
    if not person.last:
        return False
    return not any(person.first == other.first or person.last == other.last for other in others)
