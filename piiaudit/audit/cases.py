"""Which form of a name meets which template, and which sentence answers for it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.corpus import seeded
from piiaudit.corpus.model import NameSet


@dataclass(frozen=True, eq=False)
class Cases:
    """Three numbers a case, ordered by form and template. Equal cases share a sentence, which is masked once."""

    form: np.ndarray
    template: np.ndarray
    # The id under which the run keeps the text and its results, from 0 in running order.
    sentence: np.ndarray

    def __len__(self) -> int:
        return len(self.form)

    @classmethod
    def listing(cls, form: np.ndarray, template: np.ndarray, texts: pd.Series) -> "Cases":
        """`texts` has the text of each form."""
        codes, distinct = pd.factorize(texts)
        sentence = np.arange(len(form), dtype=np.int32)
        if len(distinct) < len(texts):
            sentence = pd.factorize(codes[form] * (int(template.max()) + 1) + template)[0]
        return cls(*(numbers.astype(np.int32, copy=False) for numbers in (form, template, sentence)))

    def narrowed(self) -> "Cases":
        """Templates are few, and a large audit holds this array once more for each masker."""
        return replace(self, template=self.template.astype(np.min_scalar_type(-int(self.template.max()) - 2)))

    def by_sentence(self) -> tuple[np.ndarray, np.ndarray]:
        """A form and the template of each sentence."""
        if (self.sentence == np.arange(len(self), dtype=np.int32)).all():
            return self.form, self.template
        form, template = np.zeros((2, self.sentence.max() + 1), np.int32)
        form[self.sentence], template[self.sentence] = self.form, self.template
        return form, template

    def check(self, texts: pd.Series, templates: int) -> None:
        """For a list that was read from a file."""
        bounds = (self.form, len(texts)), (self.template, templates), (self.sentence, len(self))
        if not len(self) or any(len(ids) != len(self) or ids.min() < 0 or ids.max() >= end for ids, end in bounds):
            raise ValueError("a case points outside the plan")
        codes, (form, template) = pd.factorize(texts)[0].astype(np.int32), self.by_sentence()
        same = (codes[form][self.sentence] == codes[self.form]) & (template[self.sentence] == self.template)
        used = np.zeros(len(form), bool)
        used[self.sentence] = True
        if not same.all() or not used.all() or (self.form[1:] < self.form[:-1]).any():
            raise ValueError("the cases and their sentences do not fit together")


def all_combinations(rows: int, templates: int) -> tuple[np.ndarray, np.ndarray]:
    """Every row with every template."""
    return np.repeat(np.arange(rows, dtype=np.int32), templates), np.tile(np.arange(templates, dtype=np.int32), rows)


def assign_templates(names: NameSet, templates: int, per_name: int, seed: int) -> pd.DataFrame:
    """`name` (a row of the name table) and `template`, with `per_name` different ones for each name.

    Names that share all their groups go through shuffled packs of the templates. What is left over when they do not
    use up a pack comes from the templates that their groups have met least. Every attribute counts, and not only the
    planned groupings, so that changing those never changes the deal.
    """
    generator, table, attributes = seeded.generator(seed, "deal"), names.table, list(names.attributes)
    cells = table.groupby(attributes).indices if attributes else {(): np.arange(len(table))}
    met: dict[tuple[str, str], np.ndarray] = {}
    rows, hands = [], []
    for labels, members in sorted(cells.items()):
        groups = [*zip(attributes, labels if isinstance(labels, tuple) else (labels,), strict=True), ("", "")]
        loads = [met.setdefault(group, np.zeros(templates, int)) for group in groups if group[1] or not group[0]]
        packs, rest = divmod(len(members) * per_name, templates)
        # The last key counts most, so the first attribute comes out within one, and the others nearly.
        least = np.lexsort((generator.random_sample(templates), loads[-1], sum(loads[1:-1], loads[0]), loads[0]))[:rest]
        for load in loads:
            load[least] += 1
        cards = list(generator.permutation(least))
        for _ in range(packs):
            pack = generator.permutation(templates)
            held = np.isin(pack, cards[len(cards) - len(cards) % per_name :])  # by the name that is half dealt
            cards += [*pack[~held], *pack[held]]
        rows.append(np.repeat(generator.permutation(members), per_name))
        hands.append(np.array(cards, int))
    return pd.DataFrame({"name": np.concatenate(rows), "template": np.concatenate(hands)})
