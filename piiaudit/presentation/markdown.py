"""Markdown for a code host, in which users' text stays text."""

import re

import pandas as pd

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$&#{}]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
# Code hosts find mentions, references, links and emoji after they have read the escapes.
_LINKED = re.compile(r"[@#](?=\w)|:(?=[\w+-]+:|//)|www(?=\.)|\bGH(?=-\d)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def escape(text: object) -> str:
    """On one line."""
    return _MARKUP.sub(r"\\\g<0>", _LINKED.sub(rf"\g<0>{_WORD_JOINER}", " ".join(str(text).split())))


def table(data: pd.DataFrame) -> str:
    rows = [map(escape, data.columns), ["---"] * data.shape[1], *(map(escape, row) for row in data.to_numpy())]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
