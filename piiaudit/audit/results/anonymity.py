"""This module takes names, and labels that point at people, out of results that are to hold no names."""

import re

import pandas as pd

from piiaudit.audit.plan import Plan
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.inputs.names.personal_columns import identifies_people

_WORD = re.compile(r"\w+(?:['’-]\w+)*")
_POSSESSIVE = re.compile(r"['’]s$")


def numbered_groups(plan: Plan) -> pd.DataFrame:
    """Return the name table, with a number in place of each group's label that could point at a person."""
    table = plan.names.table
    if plan.setup.names in NAME_SETS:
        return table
    relabelled = {}
    for attribute in plan.names.attributes:
        sizes = table[attribute].value_counts().drop("", errors="ignore")
        labels = sorted(sizes.index if identifies_people(table, attribute) else sizes.index[sizes == 1])
        # Padded, so that the groups keep their order and the seeded tests their result.
        digits = len(str(len(labels)))
        numbers = {label: f"No. {number:0{digits}}" for number, label in enumerate(labels, 1)}
        relabelled[attribute] = pd.Series([numbers.get(label, label) for label in table[attribute]], dtype=str)
    return table.assign(**relabelled)


def _name_words(plan: Plan, text: str) -> list[re.Match[str]]:
    """Find the words of `text` that are an audited name or part of one.

    In lower case, a word counts only beside another, as "will" and "may" are more often words than names.
    """
    if not text:
        return []
    name_parts = {word.casefold() for name in plan.names.table["name"] for word in _WORD.findall(name) if len(word) > 1}
    words = list(_WORD.finditer(text))
    matching = set()
    for index, word in enumerate(words):
        folded = word[0].casefold()
        if folded in name_parts or _POSSESSIVE.sub("", folded) in name_parts:
            matching.add(index)
    return [
        words[index]
        for index in sorted(matching)
        if not words[index][0].islower() or index - 1 in matching or index + 1 in matching
    ]


def audited_names_in(plan: Plan, text: str) -> list[str]:
    """Return the audited names, or parts of them, that stand in this text."""
    return list(dict.fromkeys(word[0] for word in _name_words(plan, text)))


def with_names_blanked(plan: Plan, text: str) -> str:
    """Return the text with `[name]` in place of each audited name or part of one."""
    for word in reversed(_name_words(plan, text)):
        text = f"{text[: word.start()]}[name]{text[word.end() :]}"
    return text
