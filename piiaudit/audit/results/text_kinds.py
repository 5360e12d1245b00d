"""Miss rates in parts of the text: by language, by a column of the templates, and by who found the slot."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pandas as pd

from piiaudit.audit.results.samples import members, samples
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.corpus import languages
from piiaudit.corpus.finders import FINDERS
from piiaudit.corpus.model import NO_GROUPING, TemplateSet
from piiaudit.engine.stored import MaskerRecord

LANGUAGE = "language"
NOT_GIVEN = "(not given)"


class Rate(NamedTuple):
    names: int
    fnr: float
    low: float
    high: float


def splits(templates: TemplateSet) -> dict[str, list[str]]:
    """For each way in which the templates differ, each one's kind."""
    own = [dict(template.kinds) for template in templates.templates]
    found = {heading: [kinds.get(heading) or NOT_GIVEN for kinds in own] for kinds in own[:1] for heading in kinds}
    if len(templates.languages) > 1:
        found = {LANGUAGE: [languages.title(template.language) for template in templates.templates]} | found
    return {heading: kinds for heading, kinds in found.items() if len(set(kinds)) > 1}


def rates_in(outcomes: Outcomes, templates: np.ndarray, by: str = NO_GROUPING) -> dict[str, Rate]:
    """For each group with a scored case in the flagged templates.

    Names are dealt unequal numbers of those, so each weighs as much as its cases there.
    """
    some = outcomes.in_templates(templates)
    if not len(some.people):
        return {}
    found = samples(some, members(some.groups(by)), some.missed, some.scored, by_size=True)
    estimates = {group: (len(sample), sample.evidence.estimate()) for group, sample in found.items()}
    return {group: Rate(size, one.value, *one.interval()) for group, (size, one) in estimates.items()}


def rate_in(outcomes: Outcomes, templates: np.ndarray) -> Rate:
    return next(iter(rates_in(outcomes, templates).values()), Rate(0, math.nan, math.nan, math.nan))


def by_kind(outcomes: Outcomes, kinds: list[str], by: str = NO_GROUPING) -> pd.DataFrame:
    """kind, templates, group, names, fnr, low, high; the kind with the most templates first."""

    def rows() -> Iterator[tuple]:
        for kind, size in pd.Series(kinds).value_counts().items():
            for group, rate in rates_in(outcomes, np.array(kinds, object) == kind, by).items():
                yield kind, size, group, *rate

    return pd.DataFrame(rows(), columns=["kind", "templates", "group", *Rate._fields])


def found_itself(templates: TemplateSet, masker: MaskerRecord) -> np.ndarray:
    """For each template, whether a model that this masker runs had marked the person in its slot."""
    runs = f"{unquote(unquote(masker.spec))} {json.dumps(asdict(masker.identity)) if masker.identity else ''}"
    finders = {finder for one in templates.templates if one.origin for finder in one.origin.found_by}
    own = {name for name in finders - FINDERS.keys() if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", runs)}
    return np.array([bool(one.origin and own.intersection(one.origin.found_by)) for one in templates.templates])
