"""A few templates for each name, such that every group meets every template equally often."""

import numpy as np
import pandas as pd

from piiaudit.corpus import seeded
from piiaudit.corpus.model import NameSet


def deal(names: NameSet, templates: int, per_name: int, seed: int) -> pd.DataFrame:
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
