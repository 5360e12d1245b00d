"""Puts the PII-types study into plain sentences, and into tables that people read."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.wording import count, listed, percent, percent_range, unscored_warning
from piiaudit.scoring.diagnostics import discarded_by_threshold, uncounted_labels, unscored_cases
from piiaudit.studies.pii_types.model import DIMENSIONS, pii_types
from piiaudit.studies.pii_types.rates import Matching, shares
from piiaudit.studies.pii_types.results import TypesResults
from piiaudit.studies.pii_types.scoring import CORRECT, MISCLASSIFIED, NON_IDENTIFIED, UNSCORED

FIGURE_TITLES = {
    "empty": "Nothing returned",
    NON_IDENTIFIED: "Not found",
    MISCLASSIFIED: "Wrong label",
    CORRECT: "Correct",
}
FIGURES_HELP = (
    "Nothing returned (empty): the masker marked nothing in the whole text; these cases are also not found. "
    "Not found (non-identified): it did not pick out the item. Wrong label (misclassified): it did, but as another "
    "type. Correct: it did, as the right type. The last three add up to 100%."
)
MATCHING_HELP = (
    "Strict: the masker must mark the item exactly, no character more or less. Tolerant: covering its letters and "
    "digits is enough, so an item that is not found then stays at least partly readable."
)
DIMENSION_HELP = (
    "A dimension is a kind of text: plain sentences; those that need context to read; noisy ones with typos; new forms "
    "and settings; other languages; and those written to mislead."
)
INTERVAL_HELP = (
    "The 95% intervals allow for cases that share a template or a text. They apply to texts like these, not to all "
    "text, and are not adjusted for looking at many cells."
)
UNCLAIMED = "† The masker does not claim to find this type."

# Fewer cases say too little to name a type as the weakest.
_LEAST_CASES = 10


def titles(study: TypesResults, column: str) -> dict[str, str]:
    """Return how to show each masker, type or dimension, in order. A user's own names are shown as they are."""
    values = list(study.outcomes[column].unique())
    if column == "masker":
        return {value: plain_masker_names(value) for value in values}
    built_in = DIMENSIONS if column == "dimension" else {name: pii_type.title for name, pii_type in pii_types().items()}
    if all(value in built_in for value in values):
        return {value: title for value, title in built_in.items() if value in values}
    return {value: value for value in values}


def finding(study: TypesResults, masker: str, matching: Matching) -> str:
    """Return the headline: how often the masker misses, mislabels and gets right the item."""
    row = shares(study.outcomes_of(masker), ["masker"], matching).iloc[0]
    if not row["scored"]:
        return f"{plain_masker_names(masker)} has no scored case, so there is nothing to report."
    item = "the exact item" if matching == "strict" else "all or part of the item"
    start = f"{plain_masker_names(masker)} misses {item} in {percent(row[NON_IDENTIFIED])} of the cases"
    nothing = f"In {percent(row['empty'])} of the cases it marks nothing at all."
    only = unscored_warning(row["scored"] / row["cases"], "cases")
    if masker in study.unlabelled:
        return f"{start}, and hides it in {percent(row[CORRECT])}. {nothing}{only}"
    return (
        f"{start}, mislabels it in {percent(row[MISCLASSIFIED])} and is right in {percent(row[CORRECT])}. "
        f"{nothing}{only}"
    )


def remarks(study: TypesResults, masker: str, matching: Matching) -> list[str]:
    """Return what lies behind the finding: the weakest types, those that are not claimed, and ties."""
    outcomes = study.outcomes_of(masker)
    if (outcomes[matching] == UNSCORED).all():
        return []
    sentences = [_exposure(study, masker)]
    if unclaimed := [name for name, row in study.label_maps[masker].items() if row.claimed is False]:
        sentences.append(_unclaimed(study, masker, unclaimed, matching))
    sentences += study.remarks[masker]
    if ties := int(outcomes["tied"].sum()):
        sentences.append(
            f"In {count(ties, 'case')} with a wrong label, the right one had the same score but came later."
        )
    return sentences


def _exposure(study: TypesResults, masker: str) -> str:
    """Say how often the item stays readable, and for which of the types that the masker claims it does most often."""
    outcomes = study.outcomes_of(masker)
    exposed = (
        f"The item stays at least partly readable in {percent(_rate(outcomes, 'tolerant', NON_IDENTIFIED))} of the "
        "cases"
    )
    by_type = shares(outcomes, ["type"], "tolerant")
    claimed = by_type[[study.label_maps[masker][name].claimed is not False for name in by_type["type"]]]
    weakest = claimed[(claimed["scored"] >= _LEAST_CASES) & (claimed[NON_IDENTIFIED] > 0)].nlargest(3, NON_IDENTIFIED)
    if len(claimed) < 2 or weakest.empty:
        return f"{exposed}."
    names = titles(study, "type")
    worst = listed(f"{names[row.type]} ({percent(row.non_identified)})" for row in weakest.itertuples())
    among = "among the types that it claims, " if len(claimed) < len(by_type) else ""
    return f"{exposed}; {among}most often for {worst}."


def _unclaimed(study: TypesResults, masker: str, unclaimed: list[str], matching: Matching) -> str:
    names = titles(study, "type")
    text = f"It does not claim to find {listed(names[name] for name in unclaimed)}."
    outcomes = study.outcomes_of(masker)
    others = outcomes[~outcomes["type"].isin(unclaimed)]
    if (others[matching] != UNSCORED).any():
        text += f" On the other types it is right in {percent(_rate(others, matching, CORRECT))}."
    return text


def cautions(study: TypesResults, masker: str) -> list[str]:
    """Return what a reader must know about how one masker's cases were scored."""
    title = plain_masker_names(masker)
    outcomes = study.outcomes_of(masker)
    scored = outcomes[outcomes["strict"] != UNSCORED]
    notes = []

    reasons = Counter(outcomes.loc[outcomes["strict"] == UNSCORED, "detail"])
    if unscored := unscored_cases(reasons.total(), len(outcomes), reasons):
        notes.append(unscored.describe(title, "case"))

    if masker in study.unlabelled:
        notes.append(_redaction_caution(study, title))

    discarded = discarded_by_threshold(
        study.threshold,
        highest_score=max(scored["highest_score"].dropna(), default=None),
        discarded=int(scored["discarded"].sum()),
        scored=len(scored),
    )
    if discarded:
        notes.append(discarded.describe(title, "item"))

    wrong_labels = Counter(scored.loc[scored["tolerant"] == MISCLASSIFIED, "tolerant_label"])
    if uncounted := uncounted_labels(wrong_labels, len(scored)):
        notes.append(uncounted.describe(title, "item", among="the cases", remedy="change the masker's label map"))
    return notes


def _redaction_caution(study: TypesResults, title: str) -> str:
    text = (
        f"{title} returns redacted text, which has no reliable labels or scores. A hidden item counts as correct, and "
        "wrong labels cannot be known. The edges of what it hid are inferred, so prefer the tolerant figures."
    )
    if len(study.unlabelled) < len(study.maskers):
        text += " Compare it with a masker that gives labels by “Not found”, not by “Correct”."
    return text


def overview(study: TypesResults, by: Iterable[str], matching: Matching) -> pd.DataFrame:
    """Return a table of each figure with its interval, for each masker and group."""
    keys = ["masker", *by]
    rates = shares(study.outcomes, keys, matching)
    table = pd.DataFrame({key.capitalize(): rates[key].map(titles(study, key)) for key in keys})
    if "type" in keys:
        pairs = zip(rates["masker"], rates["type"], strict=True)
        table["Type"] += [" †" if study.label_maps[masker][name].claimed is False else "" for masker, name in pairs]
    table["Cases"] = rates["cases"]
    table["Unscored"] = rates["unscored"]
    for figure, title in FIGURE_TITLES.items():
        values = zip(rates[figure], rates[f"{figure}_low"], rates[f"{figure}_high"], strict=True)
        table[title] = [
            "no data" if pd.isna(rate) else f"{percent(rate)} ({percent_range(low, high)})"
            for rate, low, high in values
        ]
    table.loc[rates["masker"].isin(study.unlabelled), FIGURE_TITLES[MISCLASSIFIED]] = "not known"
    return table


def case_details(study: TypesResults, outcomes: pd.DataFrame, matching: Matching) -> pd.DataFrame:
    """Return a table of these cases, with what the masker did in each."""
    return pd.DataFrame(
        {
            "Text": outcomes["text"],
            "Item": outcomes["seed"],
            "What the masker did": outcomes["detail"].replace("", "Marked none of it"),
            "Outcome": outcomes[matching].map(FIGURE_TITLES | {UNSCORED: "Unscored"}),
            "Type": outcomes["type"].map(titles(study, "type")),
            "Dimension": outcomes["dimension"].map(titles(study, "dimension")),
        }
    )


def _rate(outcomes: pd.DataFrame, matching: Matching, figure: str) -> float:
    scored = outcomes.loc[outcomes[matching] != UNSCORED, matching]
    return float((scored == figure).mean())
