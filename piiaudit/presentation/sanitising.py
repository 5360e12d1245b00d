"""Makes results fit to be filed and passed on: they hold no local path and, if asked, none of the user's text."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from piiaudit.engine.stored import MaskerRecord
from piiaudit.maskers.local_paths import without_folders
from piiaudit.maskers.registry import without_paths

_WORD = re.compile(r"\w+")


def without_quotes(message: str, texts: Iterable[str]) -> str:
    """Blank what a message shares with the texts: any two words in a row, and any one that is not in lower case."""
    message_words = _WORD.findall(message)
    telling_words = {word for word in message_words if not word.islower()}
    message_pairs = set(itertools.pairwise(message_words))
    quoted: set[str] = set()
    for text in texts:
        text_words = _WORD.findall(text)
        quoted.update(telling_words.intersection(text_words))
        for pair in message_pairs.intersection(itertools.pairwise(text_words)):
            quoted.update(pair)
    return _WORD.sub(lambda word: "…" if word[0] in quoted else word[0], message)


def sanitised_maskers(maskers: Sequence[MaskerRecord]) -> list[MaskerRecord]:
    """Return the maskers' records without local paths. Two that differ only in a folder are told apart by a number."""
    sanitised: list[MaskerRecord] = []
    for number, masker in enumerate(maskers, start=1):
        record = _sanitised_masker(masker)
        if any(record.spec == earlier.spec for earlier in sanitised):
            record = replace(record, spec=f"{record.spec} #{number}")
        sanitised.append(record)
    return sanitised


def _sanitised_masker(masker: MaskerRecord) -> MaskerRecord:
    identity = masker.identity
    if identity:
        options = {name: without_folders(value) for name, value in identity.options.items()}
        identity = replace(identity, model=without_folders(identity.model), options=options)
    usage = replace(masker.costs.usage, models=tuple(map(without_folders, masker.costs.usage.models)))
    return replace(
        masker,
        spec=without_paths(masker.spec),
        title=without_folders(masker.title),
        identity=identity,
        costs=replace(masker.costs, usage=usage),
    )
