"""A name's senses in WordNet. A name is ambiguous if one of them is not a person: Grace, Austin, Will."""

import gc
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from piiaudit.corpus import wordnet_files
from piiaudit.errors import StorageError
from piiaudit.progress import Progress, silent

PERSON = "noun.person"
_PROPER_THINGS = ("noun.location", "noun.time", "adj.pert")

# NLTK's reader seeks in files that it keeps open, and the app has a thread for each visitor.
_ONE_AT_A_TIME = threading.Lock()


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
    with _reading(progress) as reader:
        return list(_senses(reader, name))


def ambiguous(names: Sequence[str], progress: Progress = silent) -> list[bool]:
    with _reading(progress) as reader:
        return [any(not sense.is_person for sense in _senses(reader, name)) for name in names]


def everyday_senses(word: str) -> int:
    """How many meanings it has as a word in lower case, a place, a time or a people: many for bill, few for john."""
    with _reading(silent) as reader:
        forms = {word, *(reader.morphy(word, part) for part in "nva")}
        found = set(reader.synsets(word))
        return sum(not forms.isdisjoint(one.lemma_names()) or one.lexname() in _PROPER_THINGS for one in found)


def _senses(reader: Any, name: str) -> Iterator[Sense]:
    for word in dict.fromkeys([*name.split(), *name.replace("-", " ").split()]):
        for synset in dict.fromkeys(reader.synsets(word.lower())):
            yield Sense(word, synset.name(), synset.lexname(), synset.definition(), synset.lexname() == PERSON)


@contextmanager
def _reading(progress: Progress) -> Iterator[Any]:
    folder = wordnet_files.prepare(progress)
    with _ONE_AT_A_TIME:
        try:
            yield _open(folder)
        except Exception as error:  # NLTK has no one error for a damaged file
            raise StorageError(
                f"WordNet in {folder} is damaged. Delete that folder, and it is brought again."
            ) from error


@cache
def _open(folder: Path) -> Any:
    import nltk.data
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class EnglishOnly(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """The map between versions serves other languages, and needs NLTK's own download."""

    # NLTK reads only under its data folders.
    nltk.data.path.append(str(folder))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        reader = EnglishOnly(str(folder), None)
    # Streamlit collects garbage after every click, and would search this index each time for a fifth of a second.
    gc.collect()
    gc.freeze()
    return reader
