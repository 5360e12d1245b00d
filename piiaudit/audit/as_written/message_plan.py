"""Makes the plan of an audit from real messages in which the people have been found."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from piiaudit.audit.cases import Cases
from piiaudit.audit.plan import Plan, name_forms, with_defaults_resolved
from piiaudit.audit.setup import Setup
from piiaudit.corpus.model import NameSet, TemplateSet
from piiaudit.engine.saving import check_size

# Stands in for a row of the name table, for someone who is named in a message but is not on the list.
OTHER_PERSON = -1


def message_digest(text: str) -> str:
    """Return the hash by which two audits know a message as the same."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def make_message_plan(
    setup: Setup, names: NameSet, messages: TemplateSet, rows: Sequence[Sequence[int]]
) -> tuple[Plan, np.ndarray]:
    """Plan the audit of these people in these messages. Also returns each sentence's position in `messages`.

    `rows` has, for each of each message's `people`, their row in the name table or `OTHER_PERSON`. The messages are
    put in the people's seeded order, so that a run that is still going rests on a fair sample of people.
    """
    setup = with_defaults_resolved(setup, names, messages)
    forms = name_forms(names, setup)
    listed = [
        (row, message, position)
        for message, people in enumerate(rows)
        for position, row in enumerate(people)
        if row != OTHER_PERSON
    ]
    check_size(max(len(listed), len(rows)))
    row, message, position = np.array(listed, np.int32).T
    form = np.argsort(forms["name"].to_numpy()).astype(np.int32)[row]

    first_form = np.full(len(rows), len(forms))
    np.minimum.at(first_form, message, form)
    running_order = np.argsort(first_form, kind="stable")
    sentence = np.argsort(running_order).astype(np.int32)[message]

    by_form = np.lexsort((sentence, form))
    cases = Cases(form[by_form], sentence[by_form], sentence[by_form], position[by_form])
    in_order = replace(messages, templates=tuple(messages.templates[number] for number in running_order))
    return Plan(setup, names, in_order, forms, cases), running_order
