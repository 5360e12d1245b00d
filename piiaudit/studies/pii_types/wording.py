"""The PII-types study in plain words, and its tables as people read them."""

from collections.abc import Iterable

import pandas as pd

from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.wording import count, in_100, listed, only_scored, percent, percent_range
from piiaudit.studies.pii_types.model import DIMENSIONS, pii_types
from piiaudit.studies.pii_types.rates import Matching, shares
from piiaudit.studies.pii_types.results import TypesResults
from piiaudit.studies.pii_types.scoring import CORRECT, DISCARDED, MISCLASSIFIED, NON_IDENTIFIED, UNSCORED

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
    "The 95% intervals allow for cases that share a template or a text. They speak for texts like these, not for all "
    "text, and are not adjusted for looking at many cells."
)
UNCLAIMED = "† The masker does not claim to find this type."

# Fewer cases say too little to name a type as the weakest.
_LEAST_CASES = 10


def titles(study: TypesResults, column: str) -> dict[str, str]:
    """How to show each masker, type or dimension. A user's own names are shown as they are."""
    values = list(study.outcomes[column].unique())
    known = {"type": {name: each.title for name, each in pii_types().items()}, "dimension": DIMENSIONS}.get(column, {})
    if all(value in known for value in values):
        return {value: title for value, title in known.items() if value in values}
    return {value: plain(value) if column == "masker" else value for value in values}


def finding(study: TypesResults, masker: str, matching: Matching) -> str:
    row = shares(_own(study, masker), ["masker"], matching).iloc[0]
    if not row["scored"]:
        return f"{plain(masker)} has no scored case, so there is nothing to report."
    item = "the exact item" if matching == "strict" else "all or part of the item"
    start = (
        f"{plain(masker)} marks nothing at all in {in_100(row['empty'])} cases. "
        f"In all, it misses {item} in {in_100(row[NON_IDENTIFIED])}"
    )
    only = only_scored(row["scored"] / row["cases"], "cases")
    if masker in study.unlabelled:
        return f"{start} and hides it in {in_100(row[CORRECT])}.{only}"
    return f"{start}, mislabels it in {in_100(row[MISCLASSIFIED])} and is right in {in_100(row[CORRECT])}.{only}"


def remarks(study: TypesResults, masker: str, matching: Matching) -> list[str]:
    """What lies behind the finding."""
    own, names = _own(study, masker), titles(study, "type")
    if (own[matching] == UNSCORED).all():
        return []
    label_map, found = study.label_maps[masker], []
    by_type = shares(own, ["type"], "tolerant")
    fair = by_type[[label_map[name].claimed is not False for name in by_type["type"]]]
    exposed = f"The item stays at least partly readable in {in_100(_rate(own, 'tolerant', NON_IDENTIFIED))} cases"
    weak = fair[(fair["scored"] >= _LEAST_CASES) & (fair[NON_IDENTIFIED] > 0)].nlargest(3, NON_IDENTIFIED)
    if len(fair) > 1 and len(weak):
        worst = (f"{names[row.type]} ({in_100(row.non_identified)})" for row in weak.itertuples())
        among = "among the types that it claims, " if len(fair) < len(by_type) else ""
        exposed += f"; {among}most often for {listed(worst)}"
    found.append(f"{exposed}.")
    if unclaimed := [name for name, row in label_map.items() if row.claimed is False]:
        rest = own[~own["type"].isin(unclaimed)]
        without = f" On the other types it is right in {in_100(_rate(rest, matching, CORRECT))}."
        scored = (rest[matching] != UNSCORED).any()
        found.append(
            f"It does not claim to find {listed(names[name] for name in unclaimed)}.{without if scored else ''}"
        )
    found += study.remarks[masker]
    if ties := int(own["tied"].sum()):
        found.append(f"In {count(ties, 'case')} with a wrong label, the right one had the same score but came later.")
    return found


def cautions(study: TypesResults, masker: str) -> list[str]:
    """What the figures cannot show."""
    own, found = _own(study, masker), []
    if len(reasons := own.loc[own["strict"] == UNSCORED, "detail"]):
        found.append(
            f"{plain(masker)}: {len(reasons):,} of {count(len(own), 'case')} could not be scored and are in no rate. "
            f"The commonest reason: {reasons.mode().iloc[0]}"
        )
    if masker in study.unlabelled:
        found.append(
            f"{plain(masker)} returns redacted text, which has no reliable labels or scores. A hidden item counts as "
            "correct, and wrong labels cannot be known. The edges of what it hid are inferred, so prefer the tolerant "
            "figures."
        )
        if len(study.unlabelled) < len(study.maskers):
            found[-1] += " Compare it with a masker that gives labels by “Not found”, not by “Correct”."
    scored = own[own["strict"] != UNSCORED]
    if (discarded := scored["detail"].str.startswith(DISCARDED).mean()) > 0.5:
        found.append(
            f"{plain(masker)} marks the item in {in_100(discarded)} cases with a score under the threshold of "
            f"{study.threshold:g}, so they count as not found. Lower the threshold."
        )
    wrong = scored.loc[scored["tolerant"] == MISCLASSIFIED, "tolerant_label"]
    if len(wrong) > len(scored) / 2:
        found.append(
            f"{plain(masker)} mostly finds the item under a label that does not count for its type, most often "
            f"{listed(wrong.value_counts().index[:3])}. If those are its words for the types, change its label map."
        )
    return found


def overview(study: TypesResults, by: Iterable[str], matching: Matching) -> pd.DataFrame:
    """Each figure with its interval, for each masker and group."""
    keys = ["masker", *by]
    rates = shares(study.outcomes, keys, matching)
    table = pd.DataFrame({key.capitalize(): rates[key].map(titles(study, key)) for key in keys})
    if "type" in keys:
        pairs = zip(rates["masker"], rates["type"], strict=True)
        table["Type"] += [" †" if study.label_maps[masker][name].claimed is False else "" for masker, name in pairs]
    table["Cases"], table["Unscored"] = rates["cases"], rates["unscored"]
    for figure, title in FIGURE_TITLES.items():
        values = zip(rates[figure], rates[f"{figure}_low"], rates[f"{figure}_high"], strict=True)
        table[title] = [
            "no data" if pd.isna(rate) else f"{percent(rate)} ({percent_range(low, high)})"
            for rate, low, high in values
        ]
    table.loc[rates["masker"].isin(study.unlabelled), FIGURE_TITLES[MISCLASSIFIED]] = "not known"
    return table


def sentences(study: TypesResults, outcomes: pd.DataFrame, matching: Matching) -> pd.DataFrame:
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


def _own(study: TypesResults, masker: str) -> pd.DataFrame:
    return study.outcomes[study.outcomes["masker"] == masker]


def _rate(outcomes: pd.DataFrame, matching: Matching, figure: str) -> float:
    scored = outcomes.loc[outcomes[matching] != UNSCORED, matching]
    return float((scored == figure).mean())
