"""These finders give the name matcher the known people: those of the list, the columns, headers and other finders."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product

import regex

from piiaudit.corpus.finders import EXPORT, LIST, WORDING
from piiaudit.corpus.matcher import NameMatcher, PartMatch
from piiaudit.corpus.matcher.spelling import is_unspaced
from piiaudit.corpus.name_parts import PersonName, split_name, split_names
from piiaudit.inputs.message_words import pattern, words_of_kind
from piiaudit.messages import words as lexicon
from piiaudit.messages.metadata import is_an_office, names_in_addresses
from piiaudit.messages.ordinary_words import Standing, standing
from piiaudit.messages.scan import Scan

_NOT_A_NAME = regex.compile(r"""[^\s;,]*@[^\s;,]*|\([^()]*\)|\[[^\[\]]*\]|["<>]|(?<!\w)'|'(?!\w)""")
_MOST_WORDS = 5
# What joins a name to the rest of a handle or a file's name. A capital after a full stop may start a sentence.
_JOINED_BEFORE = regex.compile(r"(?r)[\p{L}\d_@~]|\w\.(?=\p{Ll})")
_JOINED_AFTER = regex.compile(r"[\p{L}\d_@]|\.\p{Ll}")


class KnownPeople:
    """The people whom the user's list, an export's columns and quoted headers give, each with that source."""

    def __init__(self, listed: Sequence[str], in_columns: Iterable[str]) -> None:
        self._matcher = NameMatcher(split_names(listed))
        self._finders = [LIST] * len(listed)
        self._numbers = {name: number for number, name in enumerate(listed)}
        self._add(people_in_cells(in_columns), EXPORT)

    @property
    def keys(self) -> Collection[str]:
        """The keys of all the parts of their names."""
        return self._matcher.keys

    @property
    def finders(self) -> set[str]:
        """The sources that have given anybody."""
        return set(self._finders)

    def _add(self, names: Iterable[str], finder: str) -> None:
        new = [name for name in dict.fromkeys(names) if name not in self._numbers]
        if new:
            self._numbers.update({name: number for number, name in enumerate(new, len(self._finders))})
            self._finders += [finder] * len(new)
            self._matcher.add(list(map(split_name, new)))

    def mark(self, scans: Sequence[Scan], cells: Sequence[Sequence[str]]) -> None:
        """Mark everyone who is known. `cells` has, for each message, the people in its own row."""
        in_texts = [_people_in_headers(scan.text) for scan in scans]
        self._add((name for names in in_texts for name in names), WORDING)
        for scan, row, in_text in zip(scans, cells, in_texts, strict=True):
            in_row = [self._numbers[name] for name in people_in_cells(row)]
            tied = [*in_row, *(self._numbers[name] for name in in_text)]
            parts = self._matcher.find_parts(scan.text, tied, scan.language or "en", anyone=True)
            for part in parts:
                finders = {self._finders[part.person], *([EXPORT] if part.person in in_row else [])}
                mark_part(scan, part, finders)
            scan.in_full_names.update(part.start for part in parts if part.is_in_full_name)
            scan.pairs.update(_pairs(parts))


def people_in_cells(cells: Iterable[str]) -> list[str]:
    """Return the names in cells or header lines, each of which may list several, with or without their addresses."""
    entries = (entry for cell in cells for entry in _NOT_A_NAME.sub(" ", cell).split(";"))
    names = (" ".join(name.split()) for entry in entries for name in _split_at_commas(entry.strip(" ,")))
    # An address such as order.status@ spells out nobody.
    return [name for name in names if _has_name_word(name) or (name and not name.islower())]


def _split_at_commas(entry: str) -> list[str]:
    """Tell the one person of "Okafor, Ada" from the two of "Ada Okafor, Bo Lund"."""
    pieces = entry.split(",")
    if all(len(piece.split()) > 1 for piece in pieces):
        return pieces
    if len(pieces) > 2 and len(pieces) % 2 == 0:
        return [",".join(pair) for pair in zip(pieces[::2], pieces[1::2], strict=True)]
    return [entry]


def _has_name_word(name: str) -> bool:
    return any(standing(word.text, "en") is not Standing.ORDINARY for word in lexicon.words_of(name))


@cache
def _header_line() -> regex.Pattern[str]:
    """Return a pattern for a quoted header's value, which goes on in the next line after a semicolon."""
    return regex.compile(rf"(?m)^[ >\t*]*{pattern('header')}\**[ \t]*:[ \t*]*((?:.*;[ \t]*\n[ >\t]*)*.*)")


def _people_in_headers(text: str) -> list[str]:
    """Return the people whom a message's quoted headers list, and those whom its e-mail addresses spell out."""
    listed = filter(_is_full_name, people_in_cells(_header_line().findall(text)))
    names = [*listed, *people_in_cells(names_in_addresses(text))]
    return [name for name in names if _has_name_word(name) and not is_an_office(name)]


def _is_full_name(entry: str) -> bool:
    words = [word.text for word in lexicon.words_of(entry) if word.text not in words_of_kind("particle")]
    return 2 <= len(words) <= _MOST_WORDS and not any(map(str.islower, words)) and not regex.search(r"[\d:]", entry)


def _pairs(parts: Sequence[PartMatch]) -> Iterator[tuple[str, str]]:
    """Yield the keys of each first name and surname that are one person's, with "" for a part that is not there."""
    keys_by_person: dict[int, tuple[set[str], set[str]]] = {}
    for part in parts:
        given, family = keys_by_person.setdefault(part.person, (set(), set()))
        (family if part.is_family else given).add(part.key)
    for given, family in keys_by_person.values():
        yield from product(given or {""}, family or {""})


def mark_part(scan: Scan, part: PartMatch, finders: Collection[str]) -> None:
    """Mark what the matcher found. A name inside a handle or a file's name is replaced, but is no place for a slot."""
    indices = scan.words_within(part.start, part.end)
    if not indices or scan.touches_identifier(part.start, part.end):
        return
    if not part.is_in_full_name and scan.is_in_date(indices[0]):
        return
    is_joined = _JOINED_BEFORE.match(scan.text, 0, part.left) or _JOINED_AFTER.match(scan.text, part.right)
    if is_joined and not is_unspaced(part.key):
        for index in indices:
            scan.marks[index].clear()
            scan.embedded_names.add(scan.words[index].start)
        return
    for start, end in ((part.left, part.start), (part.end, part.right)):
        if start < end and scan.words_within(start, end):
            scan.marks[scan.make_word(start, end)].clear()
            scan.affixes.add(start)
    index = scan.make_word(part.start, part.end)
    scan.words[index] = scan.words[index]._replace(key=part.key)
    scan.mark([index], *finders)


def marked_names(scan: Scan) -> dict[str, set[str]]:
    """Return each marked word that is no initial or particle, with its finders."""
    names: dict[str, set[str]] = {}
    for index, word in enumerate(scan.words):
        if scan.marks[index] and len(word.key) > 1 and not scan.is_particle(index):
            names.setdefault(word.text, set()).update(scan.marks[index])
    return names


class FoundNames:
    """Single words that were taken for names, each with its finders. They are marked wherever they come up again."""

    def __init__(self, names: Mapping[str, Collection[str]]) -> None:
        # A word goes to the first name that fits it. So Bartosza is a form of Bartosz, while Daniela is herself.
        words = sorted(names, key=lambda word: (not _is_in_census(word), len(word), word))
        self._finders = [names[word] for word in words]
        self._matcher = NameMatcher([PersonName(word, word, "") for word in words])

    def mark(self, scan: Scan, *, expected: bool) -> None:
        """Mark the names in a message, with any ending. With `expected`, these people are known to be in it."""
        tied = range(len(self._finders) if expected else 0)
        for part in self._matcher.find_parts(scan.text, tied, scan.language or "en", anyone=not expected):
            marked = any(scan.marks[index] for index in scan.words_within(part.left, part.right))
            has_affix = (part.left, part.right) != (part.start, part.end)
            if not marked or (has_affix and part.left not in scan.in_full_names):
                mark_part(scan, part, self._finders[part.person])


def _is_in_census(text: str) -> bool:
    word = lexicon.Word.at(text, 0, len(text))
    return lexicon.first_name_bearers(word) + lexicon.surname_bearers(word) >= 1_000


def mark_repeats(scan: Scan) -> None:
    """Mark the other places at which a message's marked words are used as names."""
    if names := marked_names(scan):
        FoundNames(names).mark(scan, expected=True)
