"""A name's senses in WordNet. A name is ambiguous if one of them is not a person: Grace, Austin, Will."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from piiaudit.downloads import wordnet_files
from piiaudit.errors import StorageError
from piiaudit.progress import Progress, silent

PERSON = "noun.person"
_PROPER_THINGS = ("noun.location", "noun.time", "adj.pert")
_NAMES_REMEMBERED = 1000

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

    @property
    def kind(self) -> str:
        """Its category in a word."""
        part, _, topic = self.lexname.partition(".")
        return {"adj": "adjective", "adv": "adverb", "verb": "verb"}.get(part, "general" if topic == "Tops" else topic)


def senses(name: str, progress: Progress = silent) -> list[Sense]:
    """Every sense of each part of a name."""
    with _reading(progress) as reader:
        return list(_senses(reader, name))


def ambiguous(names: Sequence[str], progress: Progress = silent) -> list[bool]:
    return list(map(bool, ordinary_senses(names, progress)))


def ordinary_senses(names: Sequence[str], progress: Progress = silent) -> list[Sense | None]:
    """For each, its first sense other than a person. WordNet lists nouns first, and the commonest sense first."""
    found = []
    with _reading(progress) as reader:
        for at, name in enumerate(names, 1):
            found.append(next((sense for sense in _senses(reader, name) if not sense.is_person), None))
            if at % _NAMES_REMEMBERED == 0:
                reader.forget()
    return found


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
    from piiaudit.corpus.wordnet_reader import reader_of

    folder = wordnet_files.prepare(progress)
    with _ONE_AT_A_TIME:
        try:
            yield reader_of(folder)
        except Exception as error:  # NLTK has no one error for a damaged file
            raise StorageError(
                f"WordNet in {folder} is damaged. Delete that folder, and it is brought again."
            ) from error
