"""Keeps training apart from the search and the validation: no name's word and no text may be on two sides."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from piiaudit.audit.plan import Plan, interleaved_order, name_forms
from piiaudit.corpus.model import Template
from piiaudit.corpus.name_parts import name_words
from piiaudit.fix.holdout import FEWEST_MESSAGES_TO_LEARN_FROM, Holdout, messages_by_kind
from piiaudit.fix.holdout_templates import TemplateHoldout
from piiaudit.fix.training.frames import keys_of
from piiaudit.fix.training.model import TrainedModel
from piiaudit.presentation.wording import count

# Training gets one in so many of the searched names.
_NAME_STRIDE = 4


class Contents(NamedTuple):
    """The words of the names, and the keys of the texts, in one part of an audit."""

    words: set[str]
    keys: set[str]

    def were_learned_by(self, model: TrainedModel) -> bool:
        """Say whether the model was trained on any of them."""
        return not (model.learned.words.isdisjoint(self.words) and model.learned.keys.isdisjoint(self.keys))


def with_training_part(holdout: Holdout) -> Holdout:
    """Give half of the searched messages, and some of the searched names, to training."""
    plan = holdout.audited
    clusters = plan.templates.clusters
    searched_messages = set(clusters[holdout.templates_searched].tolist())
    in_order = [message for message in messages_by_kind(plan) if message in searched_messages]
    templates_learned = np.isin(clusters, in_order[1::2] if plan.message_count >= FEWEST_MESSAGES_TO_LEARN_FROM else [])
    templates_searched = holdout.templates_searched & ~templates_learned
    names_learned = _names_to_learn(holdout, templates_searched)

    noun = "message" if plan.as_written else "template"
    note = (
        f"The model learns from {count(int(templates_learned.sum()), noun)} of the audit, which the search does not "
        f"use. The validation has no {noun}, no name and no word of a name that it was trained on."
    )
    return replace(
        holdout,
        names_searched=holdout.names_searched & ~names_learned,
        templates_searched=templates_searched,
        names_learned=names_learned,
        templates_learned=templates_learned,
        notes=(*holdout.notes, note),
    )


def _names_to_learn(holdout: Holdout, templates_searched: np.ndarray) -> np.ndarray:
    """Flag the names that the search has no case of anyway. With templates, some more are given up for training."""
    plan = holdout.audited
    rows = plan.forms["name"].to_numpy()[plan.cases.form]
    has_case = np.bincount(rows[templates_searched[plan.cases.template]], minlength=len(plan.names.table)) > 0
    is_learned = ~has_case
    if not plan.as_written and is_learned.mean() < 1 / _NAME_STRIDE:
        is_learned[interleaved_order(plan.names, plan.setup.selection.seed)[_NAME_STRIDE - 1 :: _NAME_STRIDE]] = True
    return np.asarray(is_learned & holdout.names_searched)


def of_validations(holdout: Holdout) -> Contents:
    """Return all that can be in a validation from this holdout."""
    name_sets = [holdout.names]
    if isinstance(holdout, TemplateHoldout):  # a smaller draw is not always a part of the largest
        name_sets.append(holdout.draw(holdout.per_group_needed))
    forms = [name_forms(names, holdout.audited.setup)["text"] for names in name_sets if names]
    return _contents((name for written in forms for name in written), holdout.templates.templates)


def of_search(holdout: Holdout, sentences: np.ndarray) -> Contents:
    """Return what is in these searched sentences. A model that knew it would get too good an estimate."""
    plan = holdout.audited
    used_templates = np.unique(plan.sentences[1][sentences]).tolist()
    names = plan.forms["text"][holdout.names_searched[plan.forms["name"]]]
    return _contents(names, [plan.templates.templates[position] for position in used_templates])


def of_plan(plan: Plan) -> Contents:
    """Return what is in one validation."""
    return _contents(plan.form_texts, plan.templates.templates)


def _contents(names: Iterable[str], templates: Sequence[Template]) -> Contents:
    written = set(names)
    for template in templates:
        written.update(template.names)
        written.update(template.parts[part][start:end] for person in template.people for part, start, end in person)
    return Contents({word for name in written for word in name_words(name)}, keys_of(templates))


def suits(model: TrainedModel, holdout: Holdout, searched_sentences: np.ndarray) -> bool:
    """Say whether a model may join a search with this holdout, which changes with the limits and with each attempt."""
    assert holdout.templates_learned is not None
    return (
        bool(holdout.templates_learned[list(model.plan.templates)].all())
        and bool(np.isin(searched_sentences, model.plan.sentences).all())
        and not of_validations(holdout).were_learned_by(model)
    )
