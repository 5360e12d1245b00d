"""Gives numbers to a user's values that could name somebody, and keeps the key to them."""

import itertools
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from piiaudit import name_labels
from piiaudit.engine.codec import REDACTED
from piiaudit.engine.stored import MaskerRecord
from piiaudit.inputs import known_words
from piiaudit.inputs.harmless import Word, is_harmless, names_nobody, words_of
from piiaudit.inputs.known_words import WordKind
from piiaudit.maskers.llm.prompts import BUILT_IN
from piiaudit.maskers.local_paths import without_folders
from piiaudit.maskers.spec import Spec
from piiaudit.presentation.masker_names import plain_masker_names

LEFT_OUT = "…"
OWN_PROMPT = "Left out, since a prompt of your own may quote names. The record has its hash."
_OWN_LABELS = (name_labels.USUAL, name_labels.EVERY, REDACTED)
_HASH = re.compile(r"(?<![^\W_])[0-9a-f]{6,}(?![^\W_])")
_EMAIL = re.compile(r"\w@[\w-]+\.[A-Za-z]")
_LETTERS = re.compile(r"[^\W\d_]+")
_PLAIN_WORD = re.compile(r"\W*([^\W\d_]+(?:[-'’][a-z]+)*)\W*")
_LONGEST_NAME = 4
# The months and seasons that are names too.
_CALENDAR = frozenset(
    ("January", "March", "April", "May", "June", "August", "Spring", "Summer", "Autumn", "Fall", "Winter")
)
_OPENINGS = ("Note:", "Error:")
# In a sentence, a word of this Zipf frequency is no name: "may be", "to the".
_EVERYDAY = 5.6


class NumberedValue(NamedTuple):
    """What files without names show for one of the user's values."""

    what: str
    shown: str
    value: str


def is_harmless_id(text: str) -> bool:
    """Say whether the name of a file, a masker, a model or a version is known to point at nobody.

    Unlike a label, it may hold any number, a hash, a web address and the names of software.
    """
    plain = _HASH.sub(" ", unquote_plus(unquote(text)))
    words = words_of(plain, known_words.listed("software", "words"))
    return not _EMAIL.search(plain) and names_nobody([word for word in words if not _is_abbreviation(word)])


def _is_abbreviation(word: Word) -> bool:
    return len(word.text) == 2 and word.text.isascii() and not known_words.is_much_borne(word.key)


def shown_path(path: PurePath) -> str:
    """Return a path with each folder or file left out whose name could be somebody's."""
    return str(PurePath(*(part if is_harmless_id(part) else LEFT_OUT for part in path.parts)))


class Numbering:
    """Replaces the values that are not known to be harmless, and remembers what each number stands for.

    `people` are names that are known to be somebody's, even if they are made of harmless words.
    """

    def __init__(self, people: Iterable[str] = ()) -> None:
        self._people = {" ".join(_LETTERS.findall(name.casefold())) for name in people if " " in name}
        self._shown: dict[tuple[str, str], str] = {}

    @property
    def key(self) -> list[NumberedValue]:
        """Every value that was replaced so far. This holds names."""
        return [NumberedValue(what, shown, value) for (what, value), shown in self._shown.items()]

    def replaced(self, what: str, value: str, shown: str) -> str:
        """Replace a value, whatever it is. `what` says what kind of thing it is."""
        return self._shown.setdefault((what, value), shown)

    def label(self, what: str, value: str, shown: str) -> str:
        """Return a label or a heading if it is harmless, and otherwise `shown`."""
        # A label of the user's that looks like one of our numbers would be taken for another value's.
        looks_numbered = value != shown and value.rstrip("0123456789") == shown.rstrip("0123456789")
        if is_harmless(value) and not looks_numbered and not self._names_a_person(value):
            return value
        return self.replaced(what, value, shown)

    def id(self, what: str, value: str, shown: str = "") -> str:
        """Return the name of a file, a model or the like if it is harmless, or else `shown` or the next number."""
        if is_harmless_id(value) and not self._names_a_person(value):
            return value
        earlier = sum(kind == what for kind, _ in self._shown)
        return self.replaced(what, value, shown or f"{what} {earlier + 1}")

    def _names_a_person(self, value: str) -> bool:
        words = _LETTERS.findall(value.casefold())
        runs = (words[start : start + length] for start in range(len(words)) for length in range(2, _LONGEST_NAME + 1))
        return any(" ".join(run) in self._people for run in runs)

    def span_label(self, label: str) -> str:
        """Return what is shown for a label that a masker gives."""
        return label if label in _OWN_LABELS or name_labels.extent(label) else self.id("Label", label)

    def spec(self, spec: str, name: str) -> str:
        """Return a masker's spec if it is harmless, and otherwise its kind with this name."""
        kind = Spec.parse(spec).kind
        return self.id("Masker's spec", spec, f"{kind if is_harmless_id(kind) else 'masker'}:{name}")

    def masker(self, record: MaskerRecord, number: int) -> MaskerRecord:
        """Return a masker's record with numbers for whatever the user has named, and with none of its answers."""
        identity = record.identity
        if identity:
            identity = replace(
                identity,
                model=self.id("Model", identity.model),
                version=self.id("Version", identity.version),
                options={name: self.id("Setting", value) for name, value in identity.options.items()},
            )
        costs = record.costs
        usage = replace(costs.usage, models=tuple(self.id("Model", model) for model in costs.usage.models))
        noun = "Recipe" if record.spec.startswith("recipe:") else "Masker"
        return MaskerRecord(
            spec=self.spec(record.spec, f"masker-{number}"),
            title=self.id(f"{noun} {number}", record.title, f"{noun} {number}"),
            person_labels=tuple(map(self.span_label, record.person_labels)),
            identity=identity,
            reused=record.reused,
            costs=replace(costs, destination=self.id("Server", costs.destination), usage=usage),
            prompt=record.prompt if record.prompt in ("", *BUILT_IN.values()) else OWN_PROMPT,
        )

    def with_numbers(self, text: str) -> str:
        """Put the number of each replaced value that could be a name wherever a text has that value."""
        numbers: dict[str, str] = {}
        for _, shown, value in self.key:
            for spelling in (value, plain_masker_names(value)):
                if spelling in text and (self._names_a_person(value) or not is_harmless(value)):
                    numbers.setdefault(spelling, shown)
        if not numbers:
            return text
        longest_first = sorted(numbers, key=len, reverse=True)
        pattern = "|".join(map(re.escape, longest_first))
        return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", lambda match: numbers[match[0]], text)

    def title(self, text: str) -> str:
        """Return a title that the user has typed, without the words that could be a name. "April 2027" stays."""
        return text if is_harmless_id(text) else self.sentence(text, _CALENDAR)

    def sentence(self, text: str, harmless_alone: Collection[str] = ()) -> str:
        """Return a sentence that piiaudit has put together earlier, without whatever it may quote of the user's.

        Replaced values get their numbers, and any other word that is not known to be harmless is left out. The
        words in `harmless_alone` stay too, unless a surname may follow.
        """
        pieces = re.split(r"(\S+)", self.with_numbers(without_folders(text)))
        words = pieces[1::2]
        doubtful = {place for place in range(len(words)) if not _is_plain_prose(words, place)}
        doubtful = {
            place for place in doubtful if words[place].strip(",.:()") not in harmless_alone or place + 1 in doubtful
        }
        for place, pair in enumerate(itertools.pairwise(words)):
            if _is_common_name(*pair) or self._names_a_person(" ".join(pair)):
                doubtful.update((place, place + 1))
        pieces[1::2] = [_left_out(word) if place in doubtful else word for place, word in enumerate(words)]
        return "".join(pieces)


def _is_plain_prose(words: list[str], place: int) -> bool:
    """Say whether a word of a sentence is harmless. One that is also a name, such as "may", needs its small letter."""
    word = words[place]
    if is_harmless_id(word):
        return True
    plain = _PLAIN_WORD.fullmatch(word)
    if not plain:
        return False
    parts = words_of(plain[1], known_words.listed("software"))
    if any(part.kind == WordKind.NAME and not _is_everyday(part.text) for part in parts):
        return False
    starts_sentence = place == 0 or words[place - 1].endswith(".") or words[place - 1] in _OPENINGS
    is_first_name = known_words.is_first_name(plain[1].lower()) and not _is_everyday(plain[1])
    return word.islower() or (starts_sentence and not is_first_name)


def _is_everyday(word: str) -> bool:
    return known_words.zipf_frequency(word) >= _EVERYDAY


def _is_common_name(first: str, second: str) -> bool:
    """Say whether two words of a sentence are a common first name and a common surname, as "hope baker" is."""
    surname = _LETTERS.match(second.lower())
    given = first.lower().lstrip("(“'\"")
    if surname is None or not (known_words.is_first_name(given) and known_words.is_much_borne(surname[0])):
        return False
    return not (_is_everyday(given) or _is_everyday(surname[0]) or surname[0] in known_words.listed("software"))


def _left_out(word: str) -> str:
    """Leave a word out, but keep the punctuation round it."""
    return re.sub(r"\w(?:.*\w)?", LEFT_OUT, word)
