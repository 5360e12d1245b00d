"""This module gives miss rates in parts of the text: by language, by a template's column, or by who found the slot."""

import json
import math
import re
from dataclasses import asdict
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pandas as pd

from piiaudit.audit.results.samples import ratio_samples, rows_by_group
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.corpus import languages
from piiaudit.corpus.finders import FINDERS
from piiaudit.corpus.model import NO_GROUPING, TemplateSet
from piiaudit.engine.stored import MaskerRecord

LANGUAGE = "language"
NOT_GIVEN = "(not given)"


class Rate(NamedTuple):
    """A miss rate with its 95% interval, and the number of names that it rests on."""

    names: int
    fnr: float
    low: float
    high: float


def splits(templates: TemplateSet) -> dict[str, list[str]]:
    """Return, for each heading under which the templates differ (such as language), each template's kind."""
    kinds_by_heading = {}
    if len(templates.languages) > 1:
        kinds_by_heading[LANGUAGE] = [languages.title(template.language) for template in templates.templates]
    template_kinds = [dict(template.kinds) for template in templates.templates]
    for heading in dict.fromkeys(heading for kinds in template_kinds for heading in kinds):
        kinds_by_heading[heading] = [kinds.get(heading) or NOT_GIVEN for kinds in template_kinds]
    return {heading: kinds for heading, kinds in kinds_by_heading.items() if len(set(kinds)) > 1}


def rates_in(outcomes: Outcomes, templates: np.ndarray, by: str = NO_GROUPING) -> dict[str, Rate]:
    """Return the miss rate in the flagged templates of each group that has a scored case there.

    Names are assigned unequal numbers of those templates, so each weighs as much as its cases there. A person in
    real messages counts once, as in every other rate.
    """
    subset = outcomes.in_templates(templates)
    if not len(subset.people):
        return {}
    rates = {}
    groups = rows_by_group(subset.groups(by))
    group_samples = ratio_samples(subset, groups, subset.missed, subset.scored, by_size=not subset.as_written)
    for group, sample in group_samples.items():
        estimate = sample.evidence.estimate()
        low, high = estimate.interval()
        rates[group] = Rate(len(sample), estimate.value, low, high)
    return rates


def rate_in(outcomes: Outcomes, templates: np.ndarray) -> Rate:
    """Return the miss rate over all names in the flagged templates, which is NaN if none was scored there."""
    return next(iter(rates_in(outcomes, templates).values()), Rate(0, math.nan, math.nan, math.nan))


def by_kind(outcomes: Outcomes, kinds: list[str], by: str = NO_GROUPING) -> pd.DataFrame:
    """Return each group's miss rate in each kind of text, starting with the kind that has the most templates.

    `kinds` has each template's kind. The columns are kind, templates, group, names, fnr, low and high.
    """
    rows = []
    for kind, template_count in pd.Series(kinds).value_counts().items():
        for group, rate in rates_in(outcomes, np.array(kinds, object) == kind, by).items():
            rows.append((kind, template_count, group, *rate))
    return pd.DataFrame(rows, columns=["kind", "templates", "group", *Rate._fields])


def slots_found_by(templates: TemplateSet, masker: MaskerRecord) -> np.ndarray:
    """Return, for each template, whether a model that this masker runs had marked the person in its slot."""
    identity = json.dumps(asdict(masker.identity)) if masker.identity else ""
    description = f"{unquote(unquote(masker.spec))} {identity}"
    finders = [set(template.origin.found_by) if template.origin else set() for template in templates.templates]
    models = set().union(*finders) - FINDERS.keys()
    masker_models = {model for model in models if re.search(rf"(?<![\w-]){re.escape(model)}(?![\w-])", description)}
    return np.array([bool(masker_models & found_by) for found_by in finders])
