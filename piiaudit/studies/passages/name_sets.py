"""From a spec such as `census:Black` or `faker:Nigeria` to the people who fill the passages."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import chain, zip_longest
from pathlib import Path

import pandas as pd

from piiaudit.corpus import catalog, census, seeded, world
from piiaudit.corpus.model import NameSet
from piiaudit.errors import InputError, Question
from piiaudit.inputs.names.columns import Columns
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
    title: str
    # Keyed "first", "last" or "full". Each has `name`, then a column an attribute.
    tables: dict[str, pd.DataFrame]
    notes: tuple[str, ...] = ()
    built_in: bool = True

    @cached_property
    def groups(self) -> list[_Group]:
        tables = self.tables.values()
        columns = (table[attribute] for table in tables for attribute in table.columns.drop("name"))
        return list(dict.fromkeys((str(cells.name), label) for cells in columns for label in cells.unique() if label))

    @cached_property
    def by_term(self) -> dict[str, _Group]:
        """Where two attributes share a label, the later and wider one has it. A file's other is `attribute=label`."""
        named = {} if self.built_in else {"=".join(group).casefold(): group for group in self.groups}
        return named | {group[1].casefold(): group for group in self.groups}

    @cached_property
    def shared(self) -> set[_Group]:
        """A file's groups whose label is in another column too."""
        labels = Counter(label.casefold() for _, label in self.groups)
        return set() if self.built_in else {group for group in self.groups if labels[group[1].casefold()] > 1}


@dataclass(frozen=True)
class Rosters:
    by_spec: dict[str, Roster]
    companions: Roster
    notes: tuple[str, ...]
    # By spec: how many of a set's names are not among its people, by reason.
    left_out: dict[str, dict[str, int]]


def load_rosters(specs: Sequence[str], seed: int = 0, progress: Progress = silent) -> Rosters:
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
    notes = dict.fromkeys(note for source in sources.values() for note in source.notes if note)
    if not any("Indigenous" in roster.title for roster in by_spec.values()):
        notes = {note: None for note in notes if not note.startswith("Indigenous")}
    for key, loaded in sources.items():
        if not loaded.built_in and (rest := sum(map(len, loaded.tables.values())) - len(chosen[key])):
            notes[f"Names of {loaded.title} that are in none of the chosen sets: {rest:,}."] = None
    return Rosters(by_spec, common_names(seed), tuple(notes), left_out)


@cache
def common_names(seed: int) -> Roster:
    """The commonest US first names and surnames. They also complete the names of a set that has only one part."""
    firsts, lasts = (table.commonest()[:MAX_NAMES] for table in (census.first_names(), census.surnames()))
    return Roster("Common US names", _pair(firsts, lasts, seed))


def offered(source: str, progress: Progress = silent) -> dict[str, str]:
    """Every set that a source gives, as spec and title."""
    loaded = _load(source, progress)
    titles = {
        f"{source}:{'='.join(group) if group in loaded.shared else group[1]}": _title(loaded, [group])
        for group in sorted(set(loaded.by_term.values()))
    }
    return titles or {source: loaded.title}


def is_file(spec: str) -> bool:
    return spec != COMMON and spec.partition(":")[0] not in (*FAMILIES, *catalog.NAME_SETS)


def _parse(spec: str) -> tuple[str, str]:
    """The source and the group. A path may hold colons of its own."""
    if spec == "double-barrelled":
        return spec, spec
    cuts = [place for place, character in enumerate(spec) if character == ":"]
    for cut in [len(spec), *reversed(cuts)]:
        source = spec[:cut]
        if source in FAMILIES or source in catalog.NAME_SETS or _file(source)[0].is_file():
            return source, spec[cut + 1 :]
    raise InputError(
        f"'{spec}' is not a name set. Give {COMMON}, or SOURCE:GROUP as in census:Black or faker:Nigeria, where SOURCE "
        f"is a file or one of {', '.join([*FAMILIES, *catalog.NAME_SETS])}."
    )


def _file(source: str) -> tuple[Path, str]:
    """The path, and what follows it on how to read the file."""
    path, query = source.removeprefix("surnames="), ""
    if options := re.fullmatch(r"(.+)\?(\w+=[^?:]*)", path):
        path, query = options.groups()
    return Path(path).expanduser(), query


def _read_file(source: str) -> NameSet:
    path, query = _file(source)
    columns = Columns.of_query(query, path.name)
    try:
        return catalog.load_names(str(path), columns=columns)
    except Question as question:
        specs = [f"--set '{path.name}{columns.model_copy(update=c.columns).query()}'" for c in question.choices]
        choices = [choice._replace(option=spec) for choice, spec in zip(question.choices, specs, strict=True)]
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
    kind: str
    if entry:
        kind = entry.kind
    elif source.startswith("surnames="):
        kind = "last"
    else:
        kind = "full" if names.table["name"].str.contains(" ").mean() > 0.5 else "first"
    tables = {kind: names.table[["name", *names.attributes]]}
    about = f"Read {names.title}: {' '.join(names.reading.lines())}" if names.reading else names.source
    return _Source(names.title, tables, (about, *names.notes), built_in=bool(entry))


def _roster(source: _Source, group: str, seed: int) -> tuple[Roster, list[str]]:
    """With the group's names. A part is supplied only if the group says something of it: surnames have no gender."""
    wanted = [_find(source, term) for term in _terms(source, group)]
    lists: dict[str, list[str]] = {}
    for kind, table in source.tables.items():
        conditions = [table[attribute] == value for attribute, value in wanted if attribute in table]
        if conditions or not wanted:
            lists[kind] = table["name"][pd.concat([table["name"] != "", *conditions], axis=1).all(axis=1)].tolist()
    if "full" in lists:
        people = _split_full(lists["full"], seed, unshared=source.built_in)
    else:
        people = _pair(lists.get("first", ()), lists.get("last", ()), seed)
    if not people:
        raise InputError(f"{source.title} has no usable name in the group '{group}'. Choose a wider group.")
    return Roster(_title(source, wanted), people), [name for names in lists.values() for name in dict.fromkeys(names)]


def _left_out(source: _Source, roster: Roster, names: Sequence[str]) -> dict[str, int]:
    whole = "full" in source.tables
    missing = len(names) - (len(roster.people) if whole else sum(map(bool, chain(*roster.people))))
    if len(roster.people) == MAX_NAMES:
        reason = f"a set has at most {MAX_NAMES} people, drawn at random"
    else:
        reason = "a built-in set uses each first name and each surname once"
    return {reason: missing} if missing else {}


def _terms(source: _Source, group: str) -> list[str]:
    """`Black+F` is two conditions, unless a group is really called that."""
    if not group:
        return []
    return [group] if group.casefold() in source.by_term else [term.strip() for term in group.split("+")]


def _find(source: _Source, term: str) -> _Group:
    groups = source.by_term
    if term.casefold() in groups:
        return groups[term.casefold()]
    labels = dict.fromkeys(groups[key][1] for key in get_close_matches(term.casefold(), groups, n=8, cutoff=0))
    raise InputError(f"{source.title} has no group '{term}'. The nearest are: {', '.join(labels) or 'none'}.")


def _title(source: _Source, groups: Sequence[_Group]) -> str:
    if len(groups) == 1 and groups[0] in _FORMS:
        return _FORMS[groups[0]]
    labels = (": ".join(group) if group in source.shared else _SPELLED_OUT.get(group, group[1]) for group in groups)
    label = ", ".join(labels)
    return f"{label} ({source.title})" if label else source.title


def _pair(firsts: Iterable[str], lasts: Iterable[str], seed: int) -> tuple[RosterEntry, ...]:
    given = seeded.shuffled(set(firsts), seed)[:MAX_NAMES]
    # Another order, or a name that is on both lists would tend to meet itself.
    family = seeded.shuffled(set(lasts), seed + 1)[:MAX_NAMES]
    pairs = zip(given, family, strict=False) if given and family else zip_longest(given, family, fillvalue="")
    return tuple(RosterEntry(first, last) for first, last in pairs)


def _split_full(names: Iterable[str], seed: int, *, unshared: bool) -> tuple[RosterEntry, ...]:
    """The first word is the first name. `unshared` passes over those who repeat one, or a surname, or have none."""
    people: list[RosterEntry] = []
    for name in seeded.shuffled(names, seed):
        first, _, last = name.partition(" ")
        if first.endswith(",") or (", " in name and not name.endswith(".")):  # "Wong, Sara", but not "Sara Wong, Jr."
            last, _, first = name.partition(", ")
        if len(people) == MAX_NAMES:
            break
        if not unshared or (last and not any(first == other.first or last == other.last for other in people)):
            people.append(RosterEntry(first, last))
    return tuple(people)
