"""What must be taken out of results that are to hold no names."""

import re

import pandas as pd

from piiaudit.audit.plan import Plan
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.inputs.names.personal_columns import identifies_people

_WORD = re.compile(r"\w+(?:['’-]\w+)*")


def numbered_groups(plan: Plan) -> pd.DataFrame:
    """The name table, with a number for each group whose label could point at a person."""
    table = plan.names.table
    if plan.setup.names in NAME_SETS:
        return table
    changed = {}
    for attribute in plan.names.attributes:
        sizes = table[attribute].value_counts().drop("", errors="ignore")
        labels = sorted(sizes.index if identifies_people(table, attribute) else sizes.index[sizes == 1])
        # Padded, so that the groups keep their order and the seeded tests their result.
        numbers = {label: f"No. {number:0{len(str(len(labels)))}}" for number, label in enumerate(labels, 1)}
        changed[attribute] = pd.Series([numbers.get(label, label) for label in table[attribute]], dtype=str)
    return table.assign(**changed)


def _name_words(plan: Plan, text: str) -> list[re.Match[str]]:
    """The words of `text` that are an audited name or part of one.

    In lower case, a word counts only beside another, as "will" and "may" are more often words than names.
    """
    known = {word.casefold() for name in plan.names.table["name"] for word in _WORD.findall(name) if len(word) > 1}
    words = list(_WORD.finditer(text))
    hits = [word[0].casefold() in known or re.sub(r"['’]s$", "", word[0].casefold()) in known for word in words]
    beside = [False, *hits, False]
    return [
        word
        for index, word in enumerate(words)
        if hits[index] and (not word[0].islower() or beside[index] or beside[index + 2])
    ]


def names_in(plan: Plan, text: str) -> list[str]:
    return list(dict.fromkeys(word[0] for word in _name_words(plan, text))) if text else []


def blanked(plan: Plan, text: str) -> str:
    for word in reversed(_name_words(plan, text) if text else []):
        text = f"{text[: word.start()]}[name]{text[word.end() :]}"
    return text
