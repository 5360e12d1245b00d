"""This module lists an audit's cases: which form of a name meets which template, and in which sentence."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.corpus import seeded
from piiaudit.corpus.model import NameSet


@dataclass(frozen=True, eq=False)
class Cases:
    """The cases of an audit, each one form of a name in one template, ordered by form and then by template.

    Each array has a number a case. Equal cases share a sentence, which is masked once.
    """

    form: np.ndarray
    template: np.ndarray
    # The id under which the run keeps the text and its results, from 0 in running order.
    sentence: np.ndarray
    # Only for real messages, where `sentence` equals `template`: the case's position among the message's `people`.
    position: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.form)

    @classmethod
    def from_pairs(cls, form: np.ndarray, template: np.ndarray, writings: pd.Series) -> "Cases":
        """Make cases from each one's form and template, and number their sentences.

        `writings` has a value for each form, which is the same for forms that give the same sentences.
        """
        text_codes, distinct_texts = pd.factorize(writings)
        sentence = np.arange(len(form), dtype=np.int32)
        if len(distinct_texts) < len(writings):
            template_count = int(template.max()) + 1
            sentence = pd.factorize(text_codes[form] * template_count + template)[0]
        return cls(
            form=form.astype(np.int32, copy=False),
            template=template.astype(np.int32, copy=False),
            sentence=sentence.astype(np.int32, copy=False),
        )

    def compacted(self) -> "Cases":
        """Return the cases with their templates in the smallest signed type that holds them with one to spare.

        Templates are few, and a large audit holds this array once more for each masker.
        """
        smallest_type = np.min_scalar_type(-int(self.template.max()) - 2)
        return replace(self, template=self.template.astype(smallest_type))

    def by_sentence(self) -> tuple[np.ndarray, np.ndarray]:
        """Return a form and the template of each sentence."""
        if (self.sentence == np.arange(len(self), dtype=np.int32)).all():
            return self.form, self.template
        form, template = np.zeros((2, self.sentence.max() + 1), np.int32)
        form[self.sentence] = self.form
        template[self.sentence] = self.template
        return form, template

    def check_as_written(self, forms: int, people_per_message: np.ndarray) -> None:
        """Raise ValueError unless cases that were read from a file fit this many forms and these real messages."""
        if self.position is None or not len(self) or not len(self) == len(self.position) == len(self.template):
            raise ValueError("the cases do not say whom they are about")
        lowest = min(self.form.min(), self.template.min(), self.position.min())
        if lowest < 0 or self.form.max() >= forms or (self.position >= people_per_message[self.template]).any():
            raise ValueError("a case points outside the plan")
        if not np.array_equal(self.sentence, self.template) or (self.form[1:] < self.form[:-1]).any():
            raise ValueError("the cases and their messages do not fit together")

    def check(self, writings: pd.Series, templates: int) -> None:
        """Raise ValueError unless cases that were read from a file fit these forms and this many templates."""
        if self.position is not None:
            raise ValueError("a case of a template is always about the name in its slots")
        bounds = [(self.form, len(writings)), (self.template, templates), (self.sentence, len(self))]
        if not len(self) or any(len(ids) != len(self) or ids.min() < 0 or ids.max() >= end for ids, end in bounds):
            raise ValueError("a case points outside the plan")
        text_codes = pd.factorize(writings)[0].astype(np.int32)
        sentence_form, sentence_template = self.by_sentence()
        texts_match = (text_codes[sentence_form][self.sentence] == text_codes[self.form]).all()
        templates_match = (sentence_template[self.sentence] == self.template).all()
        is_used = np.zeros(len(sentence_form), bool)
        is_used[self.sentence] = True
        forms_in_order = (self.form[1:] >= self.form[:-1]).all()
        if not (texts_match and templates_match and is_used.all() and forms_in_order):
            raise ValueError("the cases and their sentences do not fit together")


def all_combinations(rows: int, templates: int) -> tuple[np.ndarray, np.ndarray]:
    """Pair every row with every template, and return the row and the template of each pair."""
    return np.repeat(np.arange(rows, dtype=np.int32), templates), np.tile(np.arange(templates, dtype=np.int32), rows)


def assign_templates(names: NameSet, templates: int, per_name: int, seed: int) -> pd.DataFrame:
    """Give each name `per_name` different templates, so that every group meets every template about equally often.

    The result has the columns `name` (a row of the name table) and `template`. The names of a stratum, which share
    all their groups, go through all the templates in shuffled rounds. The remainder that does not fill a round comes
    from the templates that their groups have met least. Every attribute counts, and not only the planned groupings,
    so that changing those never changes the assignment.
    """
    generator = seeded.generator(seed, "deal")
    # How often each template has been part of a remainder: for each (attribute, group), and for all names.
    group_usage: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros(templates, int))
    total_usage = np.zeros(templates, int)
    name_blocks = []
    template_blocks = []
    for groups, rows in _strata(names):
        rounds, remainder_size = divmod(len(rows) * per_name, templates)
        usages = [*(group_usage[group] for group in groups), total_usage]
        remainder = _least_used(usages, generator)[:remainder_size]
        for usage in usages:
            usage[remainder] += 1
        template_blocks.append(_shuffled_rounds(remainder, rounds, templates, per_name, generator))
        name_blocks.append(np.repeat(generator.permutation(rows), per_name))
    return pd.DataFrame({"name": np.concatenate(name_blocks), "template": np.concatenate(template_blocks)})


def _strata(names: NameSet) -> Iterator[tuple[list[tuple[str, str]], np.ndarray]]:
    """Yield each combination of groups, as a list of (attribute, group), with the rows of the names in it."""
    if not names.attributes:
        yield [], np.arange(len(names.table))
        return
    for key, rows in sorted(names.table.groupby(list(names.attributes)).indices.items()):
        labels = key if isinstance(key, tuple) else (key,)
        yield [(attribute, label) for attribute, label in zip(names.attributes, labels, strict=True) if label], rows


def _least_used(usages: list[np.ndarray], generator: np.random.RandomState) -> np.ndarray:
    """Order the templates from least to most used. `usages` has those of each group, and then that of all names."""
    in_first_group = usages[0]
    in_all_groups = sum(usages[1:-1], in_first_group)
    overall = usages[-1]
    tie_breaker = generator.random_sample(len(overall))
    # The last key counts most, so the first attribute comes out within one, and the others nearly.
    return np.lexsort((tie_breaker, overall, in_all_groups, in_first_group))


def _shuffled_rounds(
    remainder: np.ndarray, rounds: int, templates: int, per_name: int, generator: np.random.RandomState
) -> np.ndarray:
    """Return the remainder and then rounds of all the templates, so that no block of `per_name` repeats a template."""
    sequence = list(generator.permutation(remainder))
    for _ in range(rounds):
        shuffled = generator.permutation(templates)
        # A name whose block spans two rounds must not get again what it has, so those templates go last.
        unfinished_block = sequence[len(sequence) - len(sequence) % per_name :]
        is_taken = np.isin(shuffled, unfinished_block)
        sequence += [*shuffled[~is_taken], *shuffled[is_taken]]
    return np.array(sequence, int)
