"""This module shows where the misses lie: by template, by feature of the name, by label given, and by threshold."""

import numpy as np
import pandas as pd

from piiaudit.audit.results.mention_labels import NO_LABEL, strongest_labels
from piiaudit.audit.results.rates import group_rates, rates_for_groups
from piiaudit.audit.results.samples import rows_by_group, template_sums
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import LEAKED, Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.stats.spread import Spread

NEARLY_ALWAYS = 0.9
# What a missed name was taken for, when it has no label other than a person's.
NOTHING = "(nothing)"
PART_AS_PERSON = "(part of the name)"


def by_template(outcomes: Outcomes) -> pd.DataFrame:
    """Return the miss rate in each template, in the columns template (from 1), names, fnr, low and high."""
    everyone = {"": np.arange(len(outcomes.people))}

    def sums(flags: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.asarray(template_sums(outcomes, everyone, flags, weights)[0])

    names = sums(outcomes.scored, np.ones_like(outcomes.weights))
    missed_weight = sums(outcomes.missed, outcomes.weights)
    scored_weight = sums(outcomes.scored, outcomes.weights)
    missed_squares = sums(outcomes.missed, outcomes.weights**2)
    scored_squares = sums(outcomes.scored, outcomes.weights**2)
    rows = []
    for template in np.flatnonzero(names):
        # This is `Spread.of` for values that are 0 or 1, from the sums alone.
        rate = missed_weight[template] / scored_weight[template]
        missed_share = missed_squares[template] / scored_squares[template]
        effective_size = scored_weight[template] ** 2 / scored_squares[template]
        variance = missed_share * (1 - rate) ** 2 + (1 - missed_share) * rate**2
        low, high = Spread(effective_size, rate, variance).padded().interval()
        rows.append((template + 1, int(names[template]), rate, low, high))
    return pd.DataFrame(rows, columns=["template", "names", "fnr", "low", "high"])


def name_lengths(people: pd.DataFrame) -> pd.Series:
    """Return the number of characters in each name, without its spaces."""
    return people["name"].str.replace(" ", "").str.len()


def bands(values: pd.Series, count: int = 5) -> pd.Series:
    """Sort values into ordered bands of about equal size, labelled by their smallest and largest. NaN stays NaN."""
    # Equal values share a band, so there may be fewer than `count`.
    codes = np.ceil(values.rank(pct=True) * count)
    limits = values.groupby(codes).agg(["min", "max"])
    labels = {
        code: f"{low:,.0f}" if low == high else f"{low:,.0f}–{high:,.0f}" for code, low, high in limits.itertuples()
    }
    return codes.map(labels).astype(pd.CategoricalDtype(list(dict.fromkeys(labels.values())), ordered=True))


def length_bands(lengths: pd.Series) -> pd.Series:
    """Sort texts into ordered bands by their number of characters. Long ones get bands of their own, however few."""
    labels = ["up to 300", "301–1,000", "1,001–3,000", "3,001–10,000", "over 10,000"]
    return pd.cut(lengths, [0, 300, 1_000, 3_000, 10_000, np.inf], labels=labels)


def by_feature(outcomes: Outcomes, by: str, feature: pd.Series, min_group: int) -> pd.DataFrame:
    """Return the rows of `GroupRates.table` for each `level` of an ordered categorical `feature`."""
    groups = outcomes.groups(by)
    tables = [
        rates_for_groups(outcomes, groups.where(feature == level, ""), min_group).table.assign(level=level)
        for level in feature.cat.categories
    ]
    return pd.concat(tables, ignore_index=True).query("names > 0")


def by_text_feature(outcomes: Outcomes, by: str, feature: pd.Series, min_group: int) -> pd.DataFrame:
    """Return what `by_feature` does, for a `feature` that has a value for each template or message."""
    subsets = {level: outcomes.in_templates((feature == level).to_numpy()) for level in feature.cat.categories}
    tables = [
        group_rates(subset, by, min_group).table.assign(level=level)
        for level, subset in subsets.items()
        if len(subset.people)
    ]
    return pd.concat(tables, ignore_index=True).query("names > 0")


def labels_given(audit: Audit, masker: int, outcomes: Outcomes, settings: Settings) -> np.ndarray:
    """Return what the masker took the name for in each missed case: its strongest label other than a person's.

    Where there is no such label, that is `PART_AS_PERSON` or `NOTHING`.
    """
    with audit.lock:
        detections = audit.detections(masker)
        spans = detections.spans
        labels = detections.labels
        is_other = ~detections.is_person(spans, settings.count_labels)
    spans = spans[is_other & (spans["score"] >= settings.threshold)]
    codes = strongest_labels(audit.plan, spans, outcomes.targets[outcomes.missed])

    answers = np.array([*labels, PART_AS_PERSON, NOTHING], dtype=object)
    codes[codes == NO_LABEL] = len(answers) - 2
    codes[outcomes.outcome[outcomes.missed] == LEAKED] = len(answers) - 1
    return answers[codes]


def taken_for(audit: Audit, masker: int, outcomes: Outcomes, by: str, settings: Settings) -> pd.DataFrame:
    """Return how often each group's missed names were taken for each label.

    The columns are group, label, cases and share, which is of the group's missed cases.
    """
    labels = labels_given(audit, masker, outcomes, settings)
    missed_people = outcomes.person[outcomes.missed]
    rows = []
    for group, cases in rows_by_group(outcomes.groups(by).iloc[missed_people]).items():
        totals = pd.Series(outcomes.weights[missed_people[cases]]).groupby(labels[cases]).agg(["size", "sum"])
        totals = totals.sort_values("sum", ascending=False, kind="stable")
        rows += [(group, label, size, weight / totals["sum"].sum()) for label, size, weight in totals.itertuples()]
    return pd.DataFrame(rows, columns=["group", "label", "cases", "share"])


def distinct_scores(audit: Audit, masker: int, settings: Settings) -> np.ndarray:
    """Return the distinct scores of the spans that the rule counts. Redacted text has none."""
    with audit.lock:
        detections = audit.detections(masker)
        spans = detections.spans[detections.is_counted(detections.spans, settings)]
    return np.unique(spans["score"][np.isfinite(spans["score"])])


def threshold_curve(audit: Audit, masker: int, settings: Settings, by: str) -> pd.DataFrame:
    """Return each group's miss rate at a range of thresholds.

    The columns are group, names, fnr, threshold and over_masking, which is over all names.
    """
    top_score = float(distinct_scores(audit, masker, settings).max(initial=1))
    tables = []
    # Closer near the top, where a confident model's scores crowd.
    for threshold in np.round(np.r_[np.arange(20) / 20, 0.975, 0.99] * top_score, 6):
        outcomes = audit.outcomes(masker, settings.model_copy(update={"threshold": threshold}))
        table = group_rates(outcomes, by, settings.min_group).table[["group", "names", "fnr"]]
        tables.append(table.assign(threshold=threshold, over_masking=outcomes.over_masking))
    return pd.concat(tables, ignore_index=True)
