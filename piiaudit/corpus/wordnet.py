"""Looks up a name's senses in WordNet. A name is ambiguous if one of them is not a person: Grace, Austin, Will."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from piiaudit.corpus.inflection import is_regular_form
from piiaudit.downloads import wordnet_files
from piiaudit.errors import StorageError
from piiaudit.progress import Progress, silent

PERSON = "noun.person"
_PROPER_THINGS = ("noun.location", "noun.time", "adj.pert")

# NLTK's reader seeks in files that it keeps open, and the app has a thread for each visitor.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Sense:
    """One meaning that WordNet gives for a name."""

    # The name, or the part of it, that has this sense.
    word: str
    synset: str
    lexname: str
    definition: str
    is_person: bool
    # The dictionary's word in lower case, such as "mile" for Miles.
    headword: str

    @property
    def is_of_another_form(self) -> bool:
        """Whether the name is an inflected form of the word that has this sense."""
        return self.headword != self.word.lower()

    @property
    def kind(self) -> str:
        """The sense's category in a word, such as "plant" or "verb"."""
        part, _, topic = self.lexname.partition(".")
        return {"adj": "adjective", "adv": "adverb", "verb": "verb"}.get(part, "general" if topic == "Tops" else topic)


def senses(name: str, progress: Progress = silent) -> list[Sense]:
    """List every sense of each part of a name."""
    with _reading(progress) as reader:
        return list(_senses(reader, name))


def ordinary_senses(names: Sequence[str], progress: Progress = silent) -> list[Sense | None]:
    """Return each name's first sense other than a person, or None. WordNet lists nouns first, commonest first."""
    with _reading(progress) as reader:
        return [next((sense for sense in _senses(reader, name) if not sense.is_person), None) for name in names]


def everyday_senses(word: str) -> int:
    """Count a word's meanings in lower case or as a place, a time or a people: many for bill, few for john."""
    with _reading(silent) as reader:
        return sum(
            headword in synset.lemma_names() or synset.lexname() in _PROPER_THINGS
            for synset, headword in _look_up(reader, word).items()
        )


@lru_cache(maxsize=100_000)
def written_senses(word: str) -> tuple[tuple[str, str], ...]:
    """List a word's senses, the commonest first, each with its category and its base form in the dictionary's case."""
    with _reading(silent) as reader:
        return tuple(
            (synset.lexname(), lemma)
            for synset, headword in _look_up(reader, word).items()
            for lemma in synset.lemma_names()
            if lemma.lower() == headword
        )


def _senses(reader: Any, name: str) -> Iterator[Sense]:
    for word in dict.fromkeys([*name.split(), *name.replace("-", " ").split()]):
        for synset, headword in _look_up(reader, word).items():
            category = synset.lexname()
            yield Sense(word, synset.name(), category, synset.definition(), category == PERSON, headword)


def _look_up(reader: Any, word: str) -> dict[Any, str]:
    """Return NLTK's synsets for a word, each with its headword, less those reached by a form that English lacks."""
    word = word.lower()
    headwords = {}
    for synset in reader.synsets(word):
        part_of_speech = synset.pos().replace("s", "a")  # a satellite is an adjective
        lemmas = [lemma.lower() for lemma in synset.lemma_names()]
        if word in lemmas:
            headwords[synset] = word
            continue
        bases = [
            lemma
            for lemma in lemmas
            if lemma in reader.irregular_bases(word, part_of_speech) or is_regular_form(word, lemma, part_of_speech)
        ]
        if bases:
            headwords[synset] = bases[0]
    return headwords


@contextmanager
def _reading(progress: Progress) -> Iterator[Any]:
    """Lend the reader to one thread at a time, after fetching and loading WordNet if need be."""
    folder = wordnet_files.prepare(progress)
    with _ONE_AT_A_TIME:
        try:
            yield _load_reader(folder)
        except Exception as error:  # NLTK has no one error for a damaged file
            raise StorageError(
                f"WordNet in {folder} is damaged. Delete that folder, and it is brought again."
            ) from error


@cache
def _load_reader(folder: Path) -> Any:
    import nltk.data
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class EnglishWordNet(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the map between versions, which serves other languages and needs NLTK's own download."""

        def irregular_bases(self, word: str, part_of_speech: str) -> list[str]:
            """Return the words that WordNet lists this one as a form of, such as "rise" for "rose"."""
            return list(self._exception_map[part_of_speech].get(word, ()))

    # NLTK reads only under its data folders.
    nltk.data.path.append(str(folder))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return EnglishWordNet(str(folder), omw_reader=None)
