"""Which names are also ordinary words."""

from functools import lru_cache

import pandas as pd

from piiaudit.corpus import wordnet
from piiaudit.downloads import wordnet_files

HEADING = "Also an ordinary word"


def meanings(names: pd.Series) -> pd.Series | None:
    """Each one's commonest sense other than a person, or "". None without WordNet: a report downloads nothing."""
    if not wordnet_files.is_ready():
        return None
    return pd.Series(names.map(_meanings(tuple(names.unique()))), dtype=str, name=HEADING)


@lru_cache(maxsize=6)
def _meanings(names: tuple[str, ...]) -> dict[str, str]:
    def said(name: str, sense: wordnet.Sense) -> str:
        return f"{sense.word}, " * (sense.word != name) + f"{sense.kind}: {sense.definition}"

    found = zip(names, wordnet.ordinary_senses(names), strict=True)
    return {name: said(name, sense) if sense else "" for name, sense in found}
