"""This module finds which names are also ordinary words."""

from functools import lru_cache

import pandas as pd

from piiaudit.corpus import wordnet
from piiaudit.downloads import wordnet_files

HEADING = "Also an ordinary word"


def meanings(names: pd.Series) -> pd.Series | None:
    """Return each name's commonest sense other than a person, or "" if it has none.

    Returns None if WordNet is not on this machine, because a report downloads nothing.
    """
    if not wordnet_files.is_ready():
        return None
    return pd.Series(names.map(_meanings(tuple(names.unique()))), dtype=str, name=HEADING)


@lru_cache(maxsize=6)
def _meanings(names: tuple[str, ...]) -> dict[str, str]:
    senses = wordnet.ordinary_senses(names)
    return {name: _describe(name, sense) if sense else "" for name, sense in zip(names, senses, strict=True)}


def _describe(name: str, sense: wordnet.Sense) -> str:
    """Put a sense into words, saying which word was looked up if that is not the name itself."""
    description = f"{sense.kind}: {sense.definition}"
    return description if sense.headword == name.lower() else f"“{sense.headword}”, {description}"
