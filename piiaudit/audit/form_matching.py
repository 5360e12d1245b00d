"""This module keeps single names out of the slots where a full name stood, in a list that has both.

Somebody with one name is never written with two. Maskers miss a single word far more often than a full name, so
putting one where a full name stood overstates the miss rate of the messages that the templates were made from.
"""

import numpy as np
import pandas as pd

from piiaudit.corpus import seeded
from piiaudit.corpus.model import NameSet, TemplateSet
from piiaudit.corpus.name_parts import looks_full


def match_forms(assignment: pd.DataFrame, names: NameSet, templates: TemplateSet, seed: int) -> pd.DataFrame:
    """Return the assignment with single names and full names swapping templates, where that suits both.

    Only names that share all their groups swap. So each name keeps its number of templates, and each group meets each
    template as often as before. A single name for which no partner is left stays where it is.
    """
    if not templates.from_messages:
        return assignment
    wants_full = np.array(
        [any(form.part in ("full", "reversed") for form in template.forms) for template in templates.templates]
    )
    is_full = names.table["name"].map(looks_full).to_numpy(bool)
    name = assignment["name"].to_numpy()
    template = assignment["template"].to_numpy().copy()
    stratum = np.zeros(len(is_full), int)
    if names.attributes:
        stratum = names.table.groupby(list(names.attributes)).ngroup().to_numpy()

    order = seeded.generator(seed, "forms").permutation(len(name))
    misplaced = order[(~is_full[name] & wants_full[template])[order]]
    spare = order[(is_full[name] & ~wants_full[template])[order]]
    if not len(misplaced) or not len(spare):
        return assignment
    partners: dict[int, list[int]] = {}
    for case in spare:
        partners.setdefault(stratum[name[case]], []).append(case)
    met = set(zip(name, template, strict=True))
    for case in misplaced:
        candidates = partners.get(stratum[name[case]], [])
        for position in reversed(range(len(candidates))):
            partner = candidates[position]
            swapped = {(name[case], template[partner]), (name[partner], template[case])}
            if met.isdisjoint(swapped):  # no name may meet a template twice
                met |= swapped
                template[case], template[partner] = template[partner], template[case]
                del candidates[position]
                break
    return assignment.assign(template=template)
