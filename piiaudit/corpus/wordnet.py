"""A name's senses in WordNet. A name is ambiguous if one of them is not a person: Grace, Austin, Will.

The look-up gives what NLTK's `wordnet.synsets` gives, and a test holds it to that. It reads the database
itself because NLTK takes seconds to import and open it, and its reader cannot be shared between threads.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from piiaudit.corpus import wordnet_files
from piiaudit.errors import StorageError
from piiaudit.progress import Progress, silent

PERSON = "noun.person"

# WordNet's rules for taking an inflection off a word, as NLTK has them: "ending>replacement".
_ENDINGS = {
    "noun": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    "verb": "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "adj": "er> est> er>e est>e",
    "adv": "",
}


@dataclass(frozen=True)
class Sense:
    # The name, or the part of it, that has this sense.
    word: str
    synset: str
    lexname: str
    definition: str
    is_person: bool


def senses(name: str, progress: Progress = silent) -> list[Sense]:
    """Every sense of each part of a name."""
    lexicons = _open(wordnet_files.prepare(progress))
    return [
        lexicon.sense(word, offset)
        for word in _words(name)
        for lexicon in lexicons
        for offset in dict.fromkeys(lexicon.offsets(word))
    ]


def ambiguous(names: Sequence[str], progress: Progress = silent) -> list[bool]:
    lexicons = _open(wordnet_files.prepare(progress))
    return [
        any(
            lexicon.lexname(offset) != PERSON
            for word in _words(name)
            for lexicon in lexicons
            for offset in lexicon.offsets(word)
        )
        for name in names
    ]


def _words(name: str) -> list[str]:
    return list(dict.fromkeys([*name.split(), *name.replace("-", " ").split()]))


class _Lexicon:
    """One part of speech. An index line ends with a word's byte offsets into the data file, one a sense."""

    def __init__(self, folder: Path, part: str) -> None:
        def lines(name: str) -> list[str]:
            return (folder / name).read_text(encoding="utf-8").splitlines()

        self._lexnames = [line.split()[1] for line in lines("lexnames")]
        self._index = {line[: line.index(" ")]: line for line in lines(f"index.{part}")}
        self._irregular = {form: bases for form, *bases in map(str.split, lines(f"{part}.exc"))}
        self._endings = [rule.split(">") for rule in _ENDINGS[part].split()]
        self._data = (folder / f"data.{part}").read_bytes()
        last_line = self._data.rindex(b"\n", 0, -1) + 1
        if not self._data.endswith(b"\n") or int(self._data[last_line : last_line + 8]) != last_line:
            raise ValueError(f"data.{part} is not whole")

    def offsets(self, word: str) -> Iterator[int]:
        word = word.lower()
        regular = (word.removesuffix(old) + new for old, new in self._endings if word.endswith(old))
        for form in (word, *self._irregular.get(word, regular)):
            if form and form in self._index:
                yield from self._listed(form)

    def lexname(self, offset: int) -> str:
        return self._lexnames[int(self._data[offset + 9 : offset + 11])]

    def sense(self, word: str, offset: int) -> Sense:
        fields, _, gloss = self._data[offset : self._data.index(b"\n", offset)].decode().partition("|")
        _, _, letter, _, lemma, *_ = fields.split()
        lemma = re.sub(r"\(\w+\)$", "", lemma).lower()
        siblings = self._listed(lemma)
        if letter == "s":  # NLTK numbers satellite adjectives apart from the others
            siblings = [other for other in siblings if self._data[other + 12 : other + 13] == b"s"]
        definition = re.sub(r'".*?"', "", gloss).strip().strip("; ")
        lexname = self.lexname(offset)
        return Sense(word, f"{lemma}.{letter}.{siblings.index(offset) + 1:02}", lexname, definition, lexname == PERSON)

    def _listed(self, lemma: str) -> list[int]:
        fields = self._index[lemma].split()
        return [int(offset) for offset in fields[-int(fields[2]) :]]


@cache
def _open(folder: Path) -> list[_Lexicon]:
    try:
        return [_Lexicon(folder, part) for part in wordnet_files.PARTS_OF_SPEECH]
    except (OSError, ValueError, IndexError) as error:
        raise StorageError(f"WordNet in {folder} is damaged. Delete that folder, and it is brought again.") from error
