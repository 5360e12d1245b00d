"""Finds the columns that hold the names of the people whom a table is about."""

from itertools import takewhile
from typing import NamedTuple

from piiaudit.errors import InputError, Question
from piiaudit.inputs.files import quoted
from piiaudit.inputs.names.blocks import are_twins
from piiaudit.inputs.names.contents import Column, has_surname, words
from piiaudit.inputs.names.headings import NAMES, SEXES
from piiaudit.inputs.questions import question
from piiaudit.inputs.reading import BY_HEADING

_MOST_CHOICES = 8


class NameColumns(NamedTuple):
    """The column or columns that hold one person's name, and the reason for thinking so."""

    parts: list[Column]
    reason: str

    @property
    def first(self) -> Column:
        """The column with which the name begins."""
        return self.parts[0]


def find_names(columns: list[Column], file: str) -> NameColumns:
    """Find the columns of the name by the best evidence that there is. Raises a `Question` if it is in doubt."""
    texts = [column for column in columns if column.values and not column.numeric]
    headed = [person for person in map(_compose, _by_owner(texts)) if person]
    rest = [column for column in texts if not any(column in person.parts for person in headed)]
    best = _best_readings(headed, _from_cells(rest), texts)
    if len(best) > 1:
        raise _ask(file, "Which column holds the names of the people to audit?", best)
    firms = [person for person in headed if person.first.companies]
    # Beside a company's name, a manager's need not be the one that is wanted.
    if best and not best[0].first.codes and not (firms and best[0].first.heading.has("other")):
        return best[0]
    unexplained = [NameColumns([column], "") for column in rest if not column.labels]
    if doubtful := best + unexplained + firms:
        raise _ask(file, "No column seems to hold the names of the people listed. Which one should be used?", doubtful)
    raise _no_names(columns, file)


def _best_readings(headed: list[NameColumns], unheaded: list[NameColumns], texts: list[Column]) -> list[NameColumns]:
    """List the readings that the best evidence allows: a plain heading, any heading, or else the cells alone."""
    own = [person for person in headed if not person.first.heading.has("other") and not person.first.companies]
    plain = _distinct([person for person in own if _is_plain(person.first)])
    if len(plain) == 1:
        return plain + (_rivals(plain[0], own + unheaded) or _twins(plain[0], texts))
    if own:
        # "Billing name" and "Company contact" may be anything, so their cells must speak for them.
        return plain or _distinct(_of_people(own)) or _distinct(own) + _of_people(unheaded)
    others = [person for person in headed if person.first.heading.has("other")]
    if others:
        return _whose_others(others, unheaded) + others
    return unheaded


def _whose_others(others: list[NameColumns], unheaded: list[NameColumns]) -> list[NameColumns]:
    """List the columns that could hold the people whose children or managers the `others` are."""
    most = max(len(person.first.values) for person in others)
    return [person for person in unheaded if person.first.wordy and len(person.first.values) > most / 2]


def _of_people(readings: list[NameColumns]) -> list[NameColumns]:
    return [person for person in readings if person.first.people]


def _rivals(plain: NameColumns, others: list[NameColumns]) -> list[NameColumns]:
    """List the columns of people beside a plain heading that leaves doubt.

    A customer may be a company, and a "Name" a login or a code.
    """
    column = plain.first
    shows_no_names = column.heading.only("name") and not column.first_names and len(column.values) > 4
    if len(plain.parts) == 1 and (column.heading.only("buyer") or column.codes or shows_no_names):
        return [other for other in _of_people(others) if not _is_same(other, plain)]
    return []


def _no_names(columns: list[Column], file: str) -> InputError:
    if empty := [column for column in columns if column.heading.is_name and not column.values]:
        return InputError(f"{file}: column {quoted(empty[0].title)} is empty. Choose another.")
    return InputError(f"{file} has no column of names. Add one, under the heading “name”.")


def parts_beside(whole: Column, others: list[Column]) -> tuple[list[Column], list[Column]]:
    """Find the columns that give the first name and the surname of the whole names in another column."""
    own = [
        column
        for column in others
        if column.values and not column.numeric and (whole.heading.has("other") or not column.heading.has("other"))
    ]

    def holding(kind: str) -> list[Column]:
        return [column for column in own if _kind(column) == kind and _is_part_of(column, whole)]

    lasts = _surnames(holding("last"))
    particles = holding("particle")[:1] if lasts else []
    return holding("first")[:1], particles + lasts


def _is_part_of(part: Column, whole: Column) -> bool:
    pairs = [(cell.casefold(), name.casefold()) for cell, name in zip(part.rows, whole.rows, strict=True) if cell]
    return sum(cell in name and cell != name for cell, name in pairs) > len(pairs) / 2


def _ask(file: str, text: str, plausible: list[NameColumns]) -> Question:
    ordered = sorted(plausible, key=lambda person: person.first.codes)
    readings = [[part.title for part in person.parts] for person in ordered[:_MOST_CHOICES]]
    return question(file, text, "name", {"+".join(titles): " + ".join(titles) for titles in readings})


def _twins(person: NameColumns, columns: list[Column]) -> list[NameColumns]:
    """List the other readings that "Name 2" or a second "Name" allows. After "Emergency contact" it is another's."""
    start = columns.index(person.first)
    own = [*columns[:start], *takewhile(lambda column: not column.heading.has("other"), columns[start:])]
    free = [column for column in own if column.wordy and column not in person.parts]
    alike = [[column for column in free if are_twins(column, part)] for part in person.parts]
    twins = [NameColumns(list(parts), "") for parts in zip(*alike, strict=False)]
    twins = [twin for twin in twins if not _is_same(person, twin)]
    halves = person.parts + twins[0].parts if len(twins) == 1 else []
    if len(halves) == 2 and not any(column.several_words for column in halves):
        twins.append(NameColumns(halves, ""))
    return twins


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
    return "name" if heading.only(*SEXES) and column.wordy else None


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
    firsts = _of_kind(columns, "first")[:1]
    lasts = _surnames([column for column in columns if _kind(column) == "last"])
    for whole in _of_kind(columns, "full", "name", "person"):
        if _is_whole(whole, firsts, lasts):
            return NameColumns([whole], BY_HEADING)
    # "Name" beside "Surname" is the first name, and beside "Vorname" the surname.
    bare = [column for column in _of_kind(columns, "name") if not column.companies][:1]
    if firsts and not lasts and bare and bare[0].several_words and bare[0].people:
        return NameColumns(bare, BY_HEADING)  # Bob Ames, beside Robert
    preferred = [column for column in _of_kind(columns, "alias") if "preferred" in column.title.lower()]
    lasts = lasts or bare
    if not lasts:
        return NameColumns(firsts, BY_HEADING) if firsts else None
    firsts = firsts or bare or preferred[:1]
    return NameColumns(firsts + _of_kind(columns, "particle")[: len(firsts)] + lasts, BY_HEADING)


def _of_kind(columns: list[Column], *kinds: str) -> list[Column]:
    """List the columns of these kinds, first those that give a person in every row."""
    matching = [column for kind in kinds for column in columns if _kind(column) == kind]
    return sorted(matching, key=lambda column: column.companies or not all(column.rows))


def _surnames(columns: list[Column]) -> list[Column]:
    """Put a person's surnames in order. Spanish names have two, while "Surname" and "Family name" are the same one."""
    lasts = sorted(columns[:2], key=lambda column: column.heading.has("second") or "2" in column.title)
    return lasts[:1] if len(lasts) > 1 and _within(*lasts) else lasts


def _is_whole(column: Column, firsts: list[Column], lasts: list[Column]) -> bool:
    """Say whether a column holds the whole name, so that the columns of its parts need not be joined."""
    parts = firsts + lasts
    if not parts:
        return True
    # "Wong, Sara (Sales)" is not how a message names her.
    is_tidy = all(column.rows) and not column.most(lambda cell: "," in cell or "(" in cell)
    return _within(parts[-1], column) and not column.companies and (is_tidy or not (firsts and lasts))


def _within(part: Column, whole: Column) -> bool:
    pairs = [(set(words(one)), set(words(other))) for one, other in zip(part.rows, whole.rows, strict=True) if one]
    return sum(not one.isdisjoint(other) or one == other for one, other in pairs[:200]) > len(pairs[:200]) / 2


def _distinct(plausible: list[NameColumns]) -> list[NameColumns]:
    """Leave out the readings that name the same people again."""
    distinct: list[NameColumns] = []
    for candidate in sorted(plausible, key=lambda candidate: -len(candidate.parts) - candidate.first.several_words):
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
    free = list(filter(_could_hold_names, columns))
    most = max((len(column.values) for column in free), default=0)
    varied = [column for column in free if len(column.values) > most / 2 or (column.people and len(column.values) > 4)]
    if not varied:
        return []
    first = next((column for column in varied if column.wordy), varied[0])
    rivals = [column for column in varied if column.people and column is not first]
    readings = [NameColumns([column], "the likeliest column: no heading says “name”") for column in (first, *rivals)]
    return _with_neighbour(first, free) + readings


def _could_hold_names(column: Column) -> bool:
    heading = column.heading
    if heading.has("race", "gender", "time") or heading.only("group") or column.labels or column.flags:
        return False
    if column.companies or column.codes or column.most(lambda cell: "@" in cell):
        return False
    return column.people or not heading.has("thing", "group", "identifier", "rank", "remark")


def _with_neighbour(column: Column, columns: list[Column]) -> list[NameColumns]:
    """List the reading in which a column and its neighbour are first name and surname, if that is plausible."""
    place = columns.index(column)
    for other in columns[max(0, place - 1) : place + 2]:
        if other is column or column.several_words or other.several_words or other.places or not other.wordy:
            continue
        given, family = sorted((column, other), key=lambda half: -half.first_names)
        # No group has a label for each row, nor is one called Smith.
        are_common = family.most(lambda cell: has_surname(cell, 1000))
        if (are_common and given.people) or (other.mostly_different and family.most(has_surname)):
            return [NameColumns([given, family], "")]
    return []
