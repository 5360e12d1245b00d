"""Finds the columns that hold the names of the people whom a table is about."""

from itertools import takewhile
from typing import NamedTuple

from piiaudit.errors import InputError, Question
from piiaudit.inputs.files import quoted
from piiaudit.inputs.names.contents import Column, has_surname, share, words
from piiaudit.inputs.names.headings import NAMES, SEXES
from piiaudit.inputs.options import answer_setting

_MOST_CHOICES = 8


class NameColumns(NamedTuple):
    """The column or columns that hold one person's name, and the reason for thinking so."""

    parts: list[Column]
    reason: str


def find_names(columns: list[Column], file: str) -> NameColumns:
    """Find the columns of the name by the best evidence that there is. Raises a `Question` if it is in doubt."""
    texts = [column for column in columns if column.values and not column.numeric]
    persons = [candidate for candidate in map(_compose, _by_owner(texts)) if candidate is not None]
    headed = {column for candidate in persons for column in candidate.parts}
    others = [candidate for candidate in persons if candidate.parts[0].heading.has("other")]
    subjects = [candidate for candidate in persons if candidate not in others and not candidate.parts[0].companies]
    plain = [candidate for candidate in subjects if _is_plain(candidate.parts[0])]
    # "Billing name" and "Company contact" may be anything, so their cells must speak for them.
    likely = [candidate for candidate in subjects if candidate.parts[0].people]
    unheaded = _from_cells([column for column in texts if column not in headed])
    shown = [candidate for candidate in unheaded if candidate.parts[0].people]

    if plain:
        best = _distinct(plain)
        first = best[0].parts[0]
        if first.heading.only("name") and len(best[0].parts) == 1 and len(first.values) > 4 and not first.first_names:
            # In a list of accounts, "Name" is the account's, or its login.
            logins = first.most(lambda cell: cell.islower() and " " not in cell)
            best += [
                candidate
                for candidate in likely
                if candidate not in plain and (logins or candidate.parts[0].heading.has("person"))
            ]
        if len(best) == 1:
            best += _twins(best[0], texts)
        if first.heading.only("buyer"):
            # A customer may be a company, with its contact under a heading that is not known.
            best += [
                candidate
                for candidate in shown
                if candidate.parts[0].several_words and not _is_same(candidate, best[0])
            ]
    elif likely:
        best = _distinct(likely)
    elif subjects:
        best = [*_distinct(subjects), *shown]
    elif others:
        # A list of children or managers, unless another column could hold those whose they are.
        most = max(len(candidate.parts[0].values) for candidate in others)
        best = [
            candidate
            for candidate in unheaded
            if candidate.parts[0].wordy and len(candidate.parts[0].values) > most / 2
        ] + others
    else:
        best = unheaded
    firms = [candidate for candidate in persons if candidate.parts[0].companies]
    if len(best) == 1 and not (firms and best[0] in others):
        return best[0]
    if len(best) > 1:
        raise _ask(file, "Which column holds the names of the people to audit?", best)
    unexplained = [NameColumns([column], "") for column in texts if not column.labels and column not in headed]
    if doubtful := best + unexplained + firms:
        raise _ask(file, "No column seems to hold the names of the people listed. Which one should be used?", doubtful)
    if empty := [column for column in columns if column.heading.is_name and not column.values]:
        raise InputError(f"{file}: column {quoted(empty[0].title)} is empty. Choose another.")
    raise InputError(f"{file} has no column of names. Add one, under the heading “name”.")


def parts_beside(whole: Column, others: list[Column]) -> tuple[list[Column], list[Column]]:
    """Find the columns that give the first name and the surname of the whole names in another column."""
    own = [
        column
        for column in others
        if column.values and not column.numeric and (whole.heading.has("other") or not column.heading.has("other"))
    ]

    def holding(kind: str) -> list[Column]:
        return [column for column in own if _kind(column) == kind and _is_part_of(column, whole)]

    lasts = holding("last")[:2]
    if len(lasts) > 1 and _within(*lasts):  # "Surname" and "Family name" are the same one
        lasts = lasts[:1]
    particles = holding("particle")[:1] if lasts else []
    return holding("first")[:1], particles + lasts


def _is_part_of(part: Column, whole: Column) -> bool:
    pairs = [(cell.casefold(), name.casefold()) for cell, name in zip(part.rows, whole.rows, strict=True) if cell]
    return sum(cell in name and cell != name for cell, name in pairs) > len(pairs) / 2


def _ask(file: str, text: str, plausible: list[NameColumns]) -> Question:
    titles = [[part.title for part in candidate.parts] for candidate in plausible[:_MOST_CHOICES]]
    return Question(file, text, [answer_setting(" + ".join(parts), "name", "+".join(parts)) for parts in titles])


def _twins(candidate: NameColumns, columns: list[Column]) -> list[NameColumns]:
    """List the other readings that "Name 2" or a second "Name" allows. After "Emergency contact" it is another's."""

    def twin(part: Column) -> Column | None:
        after = takewhile(lambda column: not column.heading.has("other"), columns[columns.index(part) + 1 :])
        alike = (column for column in after if words(column.title.partition(" (column ")[0]) == words(part.title))
        return next((column for column in alike if column.wordy and column not in candidate.parts), None)

    parts = [column for column in map(twin, candidate.parts) if column]
    other = NameColumns(parts, "")
    if len(parts) < len(candidate.parts) or _is_same(candidate, other):
        return []
    may_be_halves = len(parts) == 1 and not (parts[0].several_words or candidate.parts[0].several_words)
    if may_be_halves:
        return [other, NameColumns(candidate.parts + parts, "")]
    return [other]


def _kind(column: Column) -> str | None:
    """Return the part of a person's name that a column's heading announces, or None."""
    heading = column.heading
    if heading.has("identifier", "rank", "remark") or column.most(lambda cell: "@" in cell or cell[0] == "{"):
        return None
    if heading.has("thing", "group", "time") and not (heading.has("person", "other") and column.people):
        return None
    kinds = [kind for kind in ("alias", "particle", "full", "first", "last", "name") if heading.has(kind)]
    if kinds:
        # "Name, Vorname" and "Last, First" are whole names.
        return "full" if len(kinds) > 1 and kinds[0] in ("first", "last") else kinds[0]
    if heading.has("person", "other") and column.wordy and (column.people or not heading.unknown):
        return "person"
    return None


def _is_plain(column: Column) -> bool:
    heading = column.heading
    if _kind(column) == "person":
        return heading.only("person") and (column.people or column.several_words)
    return heading.only(*NAMES, *SEXES, "person", "alias")


def _by_owner(columns: list[Column]) -> list[list[Column]]:
    """Group the columns by person: those whose headings agree in all but the part of the name."""
    owners: dict[frozenset[str], list[Column]] = {}
    for column in filter(_kind, columns):
        owner_words = [word for word, meanings in column.heading.words if not meanings & {*NAMES, "alias", "particle"}]
        owners.setdefault(frozenset((*owner_words, *column.heading.unknown)), []).append(column)
    bare = owners.get(frozenset(), [])
    subjects = [key for key, parts in owners.items() if key and parts[0].heading.only(*NAMES, "person", "alias")]
    if bare and len(subjects) == 1:
        # "Employee first name" and "Surname" complete each other.
        kinds = [{_kind(column) for column in parts} - {"alias", "particle"} for parts in (bare, owners[subjects[0]])]
        if kinds in ([{"first"}, {"last"}], [{"last"}, {"first"}], [{"last"}, {"name"}]):
            bare += owners.pop(subjects[0])
    return list(owners.values())


def _compose(columns: list[Column]) -> NameColumns | None:
    """Choose, among one person's columns, those that make their name as a message would write it."""

    def headed(*kinds: str) -> list[Column]:
        matching = [column for kind in kinds for column in columns if _kind(column) == kind]
        return sorted(matching, key=lambda column: column.companies or not all(column.rows))

    firsts = headed("first")[:1]
    plain = headed("name")[:1]
    whole = headed("full", "name", "person")
    # Spanish names have two surnames. "Surname" and "Family name" are the same one.
    lasts = [column for column in columns if _kind(column) == "last"][:2]
    lasts.sort(key=lambda column: column.heading.has("second") or "2" in column.title)
    lasts = lasts[:1] if len(lasts) > 1 and _within(*lasts) else lasts
    if not firsts and not plain and lasts:
        firsts = [column for column in headed("alias") if "preferred" in column.title.lower()][:1]
    parts = firsts + lasts
    for column in whole:
        complete = all(_within(part, column) for part in parts[-1:]) and (not parts or not column.companies)
        # "Wong, Sara (Sales)" is not how a message names her.
        is_tidy = all(column.rows) and not column.most(lambda cell: "," in cell or "(" in cell)
        if complete and (len(parts) < 2 or not firsts or is_tidy):
            return NameColumns([column], "by its heading")
    if plain and not plain[0].companies and not (firsts and lasts):
        # "Name" beside "Surname" is the first name, and beside "Vorname" the surname.
        if plain[0].several_words and plain[0].people and firsts:
            return NameColumns(plain, "by its heading")
        firsts = firsts or plain
        lasts = lasts or plain
    if firsts and lasts:
        return NameColumns([*firsts, *headed("particle")[:1], *lasts], "by its heading")
    return NameColumns(parts, "by its heading") if parts else None


def _within(part: Column, whole: Column) -> bool:
    pairs = [(set(words(one)), set(words(other))) for one, other in zip(part.rows, whole.rows, strict=True) if one]
    return sum(not one.isdisjoint(other) or one == other for one, other in pairs[:200]) > len(pairs[:200]) / 2


def _distinct(plausible: list[NameColumns]) -> list[NameColumns]:
    """Leave out the readings that name the same people again."""
    distinct: list[NameColumns] = []
    for candidate in sorted(plausible, key=lambda candidate: -len(candidate.parts) - candidate.parts[0].several_words):
        if not any(_is_same(candidate, other) for other in distinct):
            distinct.append(candidate)
    return distinct


def _is_same(one: NameColumns, other: NameColumns) -> bool:
    def names(candidate: NameColumns) -> list[set[str]]:
        return [set(words(" ".join(row))) for row in zip(*(part.rows[:200] for part in candidate.parts), strict=True)]

    # A shared surname is not enough: that may be a relative.
    pairs = [(a, b) for a, b in zip(names(one), names(other), strict=True) if a and b]
    return sum(a <= b or b <= a for a, b in pairs) > len(pairs) / 2


def _from_cells(columns: list[Column]) -> list[NameColumns]:
    """With no heading to go by, take the first text column of mostly different values, and any that rival it."""
    if len(columns) == 1 and columns[0].unnamed and not columns[0].companies:
        return [NameColumns(columns, "the only column of text")]

    def is_free(column: Column) -> bool:
        known = column.heading.has("race", "gender", "time") or column.heading.only("group")
        firm = column.companies or (column.heading.has("thing", "group", "identifier", "remark") and not column.people)
        coded = column.most(lambda cell: "@" in cell or sum(map(str.isdigit, cell)) > len(cell) / 2)
        return not (known or firm or coded or column.labels or column.flags)

    free = list(filter(is_free, columns))
    most = max((len(column.values) for column in free), default=0)
    varied = [column for column in free if len(column.values) > most / 2 or (column.people and len(column.values) > 4)]
    if not varied:
        return []
    first = next((column for column in varied if column.wordy), varied[0])
    rivals = [column for column in varied if column.people and column is not first]
    candidates = [NameColumns([column], "the likeliest column: no heading says “name”") for column in (first, *rivals)]
    for other in free[max(0, free.index(first) - 1) : free.index(first) + 2]:
        if other is not first and not (first.several_words or other.several_words) and other.wordy:
            given, family = sorted((first, other), key=lambda column: -column.first_names)
            common = share(family.values, lambda cell: has_surname(cell, 1000)) > 0.5
            known = given.people and (common or (len(family.values) > 4 and family.most(has_surname)))
            # Names of other origins show less: no group has a label for each row.
            is_distinct = other.unnamed and len(other.values) == len(other.filled) > 2 and not other.places
            if known or (is_distinct and family.most(has_surname)):
                return [NameColumns([given, family], ""), *candidates]
    return candidates
