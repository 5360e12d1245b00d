"""Where the misses lie: by template, by features of the name, by the label given instead, by threshold."""

import numpy as np
import pandas as pd

from piiaudit.audit.results.rates import group_rates, rates_of
from piiaudit.audit.results.samples import members, template_sums
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import LEAKED, Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.stats.evidence import Spread

NEARLY_ALWAYS = 0.9
NOTHING, PART_AS_PERSON = "(nothing)", "(part of the name)"


def by_template(outcomes: Outcomes) -> pd.DataFrame:
    """template (from 1), names, fnr, low, high."""
    everyone, weights, rows = {"": np.arange(len(outcomes.people))}, outcomes.weights, []
    (scored,) = template_sums(outcomes, everyone, outcomes.scored, np.ones_like(weights))
    (missed,), (total,), (missed_squares,), (squares,) = (
        template_sums(outcomes, everyone, flags, weights**power)
        for power in (1, 2)
        for flags in (outcomes.missed, outcomes.scored)
    )
    for index in np.flatnonzero(scored):
        rate, share = missed[index] / total[index], missed_squares[index] / squares[index]
        found = Spread(total[index] ** 2 / squares[index], rate, share * (1 - rate) ** 2 + (1 - share) * rate**2)
        rows.append((index + 1, int(scored[index]), rate, *found.padded().interval()))
    return pd.DataFrame(rows, columns=["template", "names", "fnr", "low", "high"])


def name_lengths(people: pd.DataFrame) -> pd.Series:
    return people["name"].str.replace(" ", "").str.len()


def bands(values: pd.Series, count: int = 5) -> pd.Series:
    """Ordered bands of about equal size, labelled by their smallest and largest value. NaN stays NaN."""
    # Equal values share a band, so there may be fewer than `count`.
    codes = np.ceil(values.rank(pct=True) * count)
    limits = values.groupby(codes).agg(["min", "max"])
    labels = {
        code: f"{low:,.0f}" if low == high else f"{low:,.0f}–{high:,.0f}" for code, low, high in limits.itertuples()
    }
    return codes.map(labels).astype(pd.CategoricalDtype(list(dict.fromkeys(labels.values())), ordered=True))


def by_feature(outcomes: Outcomes, by: str, feature: pd.Series, min_group: int) -> pd.DataFrame:
    """A `GroupRates.table` for each level of an ordered categorical `feature`."""
    groups = outcomes.groups(by)
    tables = [
        rates_of(outcomes, groups.where(feature == level, ""), min_group).table.assign(level=level)
        for level in feature.cat.categories
    ]
    return pd.concat(tables, ignore_index=True).query("names > 0")


def labels_given(audit: Audit, masker: int, outcomes: Outcomes, settings: Settings) -> np.ndarray:
    """For each missed case, what the masker took the name for. The strongest label on it other than a person's."""
    with audit.lock:
        found = audit.detections(masker)
        spans, labels = found.spans, found.labels
        other = ~found.is_person(spans, settings.count_labels)
    spans = spans[other & spans["on_name"] & (spans["score"] >= settings.threshold)]
    spans = spans[np.lexsort((-spans["score"], spans["sentence"]))]
    sentences, strongest = np.unique(spans["sentence"], return_index=True)
    codes = np.full(audit.plan.size, len(labels), np.int32)
    codes[sentences] = spans["label"][strongest]
    codes = codes[outcomes.sentence]
    codes[outcomes.outcome == LEAKED] = len(labels) + 1
    return np.array([*labels, PART_AS_PERSON, NOTHING], dtype=object)[codes[outcomes.missed]]


def taken_for(audit: Audit, masker: int, outcomes: Outcomes, by: str, settings: Settings) -> pd.DataFrame:
    """group, label, cases, share (of the group's missed cases)."""
    labels, rows = labels_given(audit, masker, outcomes, settings), []
    missed = outcomes.person[outcomes.missed]
    for group, cases in members(outcomes.groups(by).iloc[missed]).items():
        found = pd.Series(outcomes.weights[missed[cases]]).groupby(labels[cases]).agg(["size", "sum"])
        found = found.sort_values("sum", ascending=False, kind="stable")
        rows += [(group, label, size, weight / found["sum"].sum()) for label, size, weight in found.itertuples()]
    return pd.DataFrame(rows, columns=["group", "label", "cases", "share"])


def distinct_scores(audit: Audit, masker: int, settings: Settings) -> np.ndarray:
    """The scores of the spans that the rule counts. Redacted text has none."""
    with audit.lock:
        found = audit.detections(masker)
        spans = found.spans[found.counts(found.spans, settings)]
    return np.unique(spans["score"][np.isfinite(spans["score"])])


def threshold_curve(audit: Audit, masker: int, settings: Settings, by: str) -> pd.DataFrame:
    """threshold, group, fnr, over_masking (over all names)."""
    top = float(distinct_scores(audit, masker, settings).max(initial=1))
    tables = []
    # Closer near the top, where a confident model's scores crowd.
    for threshold in np.round(np.r_[np.arange(20) / 20, 0.975, 0.99] * top, 6):
        outcomes = audit.outcomes(masker, settings.model_copy(update={"threshold": threshold}))
        table = group_rates(outcomes, by, settings.min_group).table[["group", "names", "fnr"]]
        tables.append(table.assign(threshold=threshold, over_masking=outcomes.over_masking))
    return pd.concat(tables, ignore_index=True)
