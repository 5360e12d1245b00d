"""Reads what a heading says about its column, by the words in data/headings.toml."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from piiaudit.inputs.tables import heading_key, heading_words
from piiaudit.paths import BUILT_IN

NAMES = frozenset({"name", "full", "first", "last"})
SEXES = {"female": "F", "male": "M"}
# These lists are about cells.
_VALUES = ("flag", "letters", "company", "rest", "place", "honorific", "statistic")
_LONGEST_PHRASE = 4


@dataclass(frozen=True)
class Heading:
    """The words of a heading: the known ones with their meanings, and the unknown ones."""

    # Each known word or phrase, with its meanings.
    words: tuple[tuple[str, frozenset[str]], ...]
    unknown: tuple[str, ...]

    def has(self, *meanings: str) -> bool:
        """Say whether some word has one of these meanings."""
        return any(not word_meanings.isdisjoint(meanings) for _, word_meanings in self.words)

    def only(self, *meanings: str) -> bool:
        """Say whether there are words, and every one has one of these meanings."""
        return (
            bool(self.words)
            and not self.unknown
            and all(not word_meanings.isdisjoint(meanings) for _, word_meanings in self.words)
        )

    @property
    def sex(self) -> str | None:
        sexes = [label for meaning, label in SEXES.items() if self.has(meaning)]
        return sexes[0] if len(sexes) == 1 else None

    @property
    def is_name(self) -> bool:
        """Whether it can only be the heading of names: "First name" is, but not "No Name" or "Person"."""
        return self.has(*NAMES, "alias") and self.only(*NAMES, *SEXES, "alias", "person", "other")


@cache
def _languages() -> list[dict[str, list[str]]]:
    table = tomllib.loads((BUILT_IN / "headings.toml").read_text(encoding="utf-8"))
    return [
        {meaning: list(map(heading_key, words.split(","))) for meaning, words in language.items()}
        for language in table.values()
    ]


@cache
def words_for(meaning: str) -> frozenset[str]:
    """Return the words that have a meaning, in all languages."""
    return frozenset(word for language in _languages() for word in language.get(meaning, ()))


@cache
def _meanings() -> dict[str, frozenset[str]]:
    meanings: dict[str, frozenset[str]] = {}
    for language in _languages():
        for meaning, words in language.items():
            if meaning in _VALUES:
                continue
            for word in words:
                meanings[word] = meanings.get(word, frozenset()) | {meaning}
    return meanings


@lru_cache(maxsize=4096)
def parse(text: str) -> Heading:
    """Split a heading into known phrases, with their meanings, and unknown words."""
    text = re.sub(r"\bname\.(?=\w)", "", text)  # as in name.givenName
    # Statistics offices put a footnote's number straight after the heading.
    tokens = [heading_key(word) for word in heading_words(text[:200]) if not word.isdigit()]
    known, unknown, start = [], [], 0
    while start < len(tokens):
        ends = range(min(start + _LONGEST_PHRASE, len(tokens)), start, -1)
        end = next((end for end in ends if "".join(tokens[start:end]) in _meanings()), start + 1)
        for word in _compound("".join(tokens[start:end])):
            if word not in _meanings():
                unknown.append(word)
            elif "neutral" not in _meanings()[word]:
                known.append((word, _meanings()[word]))
        start = end
    if unknown or any(meanings & {"group", "time", "measure", "identifier"} for _, meanings in known):
        # "Last login" and "First language" are no names.
        unknown += [word for word, meanings in known if "alone" in meanings]
        known = [(word, meanings) for word, meanings in known if "alone" not in meanings]
    return Heading(tuple(known), tuple(unknown))


def _compound(word: str) -> list[str]:
    """Split "managerlastname" or "Firmenname" into its words. "Kaname" stays whole."""
    known = _meanings()
    if word in known:
        return [word]
    for cut in range(3, len(word) - 1):
        head, tail = word[:cut], word[cut:]
        stem = head if head in known else head.removesuffix("s")
        if stem in known and "neutral" not in known[stem] and (len(tail) > 3 or tail in ("id", "nr", "no")):
            rest = _compound(tail)
            if rest[-1] in known:
                return [stem, *rest]
    for cut in range(1, len(word) - 5):
        if known.get(word[cut:], frozenset()) & {"first", "last", "full", "identifier", "other"}:
            return [word[:cut], word[cut:]]
    return [word]


def is_heading(cell: str) -> bool:
    """Say whether a cell could head a table of names."""
    if len(cell) > 60 or "@" in cell:
        return False
    heading = parse(cell)
    if heading.has(*NAMES, "race", "gender"):
        return len(heading.unknown) <= 3
    return bool(heading.words) and not heading.unknown and not heading.only(*SEXES)


def is_statistic(text: str) -> bool:
    """Say whether a heading or label names a rank, a percentage or another figure that is no count."""
    return "%" in text or not words_for("statistic").isdisjoint(map(heading_key, heading_words(text)))


def sex_of(label: str) -> str | None:
    """Return F or M for a label that names a sex, and otherwise None."""
    key = heading_key(label)
    return next((sex for meaning, sex in SEXES.items() if key == sex.lower() or key in words_for(meaning)), None)


def sexes(labels: Iterable[str], heading: str = "") -> dict[str, str]:
    """Map those of a column's labels that name a sex to F or M. Letters are read in pairs: beside H, M is "mujer"."""
    keys = {label: heading_key(label) for label in labels}
    known_words = {word for word, _ in parse(heading).words}
    # For each language's pair of letters: how many are among the labels, and whether the heading is in that language.
    pairs = {
        pair: (len(set(pair) & set(keys.values())), not known_words.isdisjoint(language["gender"]))
        for language in _languages()
        for pair in language.get("letters", ())
    }
    best = max(pairs, key=lambda pair: pairs[pair])
    is_sure = pairs[best][0] == 2 or (pairs[best][1] and best[0] != "m")
    letters = dict(zip(best, "FM", strict=True)) if is_sure else {}
    sex_by_label = {label: letters.get(key) or sex_of(label) for label, key in keys.items()}
    return {label: sex for label, sex in sex_by_label.items() if sex}
