"""Writes Markdown for a code host, in which users' text stays text."""

import re

import pandas as pd

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$&#{}]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
# Code hosts find mentions, references, links and emoji after they have read the escapes.
_LINKED = re.compile(r"[@#](?=\w)|:(?=[\w+-]+:|//)|www(?=\.)|\bGH(?=-\d)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def escape(text: object) -> str:
    """Return the text on one line, so that a code host shows it as it is and links nothing in it."""
    one_line = " ".join(str(text).split())
    unlinked = _LINKED.sub(rf"\g<0>{_WORD_JOINER}", one_line)
    return _MARKUP.sub(r"\\\g<0>", unlinked)


def table(data: pd.DataFrame) -> str:
    """Return a Markdown table with every heading and cell escaped."""
    rows = [[escape(heading) for heading in data.columns], ["---"] * len(data.columns)]
    for values in data.to_numpy():
        rows.append([escape(value) for value in values])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
