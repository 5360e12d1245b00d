"""An audit's tables, with headings that a reader understands."""

from collections.abc import Iterable

import pandas as pd

from piiaudit.corpus.model import NO_GROUPING, Unit
from piiaudit.studies.names.results.compare import Comparison
from piiaudit.studies.names.results.exposure import by_distinct_name
from piiaudit.studies.names.results.rates import group_rates
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.views import verdicts
from piiaudit.studies.names.views.basis import everyone
from piiaudit.views.palette import group_label, grouping_label
from piiaudit.views.wording import percent, percent_range, plain_points, plural, points, points_range, two_figures


def labelled(table: pd.DataFrame, by: str, unit: Unit = "name") -> pd.DataFrame:
    return table.assign(group=[_label(group, by, unit) for group in table["group"]])


def _label(group: str, by: str, unit: Unit) -> str:
    return group_label(group, by) if by else everyone(unit).capitalize()


def chart_rates(review: Review, by: str, maskers: Iterable[int]) -> pd.DataFrame:
    """What `charts.rate_bars` takes."""
    tables = [review.rates(masker, by).table.assign(masker=review.titles[masker]) for masker in maskers]
    rates = pd.concat(tables, ignore_index=True)
    return labelled(with_people(review, rates, by), by, review.unit).rename(columns={"fnr": "rate"})


def with_people(review: Review, rates: pd.DataFrame, by: str) -> pd.DataFrame:
    """In an audit of people, adds how many the whole table has in each group."""
    return rates.assign(people=rates["group"].map(review.population(by))) if review.unit == "person" else rates


def group_table(review: Review, by: str, maskers: Iterable[int]) -> pd.DataFrame:
    rates = chart_rates(review, by, maskers)
    return pd.DataFrame(
        {
            "Masker": rates["masker"],
            "Group": rates["group"] + rates["small"].map({True: " (small)", False: ""}) if len(rates) else [],
            **(
                {"People": rates["people"], "Tested": rates["names"]}
                if "people" in rates
                else {"Names": rates["names"]}
            ),
            "Miss rate": rates["rate"].map(percent),
            "95% interval": list(map(percent_range, rates["low"], rates["high"])),
            "Missed": rates["missed"],
            "Scored": rates["scored"],
            "Unscored": rates["unscored"],
        }
    )


def masker_table(review: Review, by: str) -> pd.DataFrame:
    rows = []
    for masker in review.maskers:
        rates = review.rates(masker, by)
        worst = rates.ranked.iloc[0] if rates.gap > 0 else None
        rows.append(
            {
                "Masker": review.titles[masker],
                "Verdict": verdicts.label(review, masker),
                "Miss rate": percent(rates.fnr),
                "Worst served": "" if worst is None else f"{group_label(worst['group'], by)}, {percent(worst['fnr'])}",
                "Gap": points(rates.gap),
                "FNED": points(rates.fned),
                "Over-masking": percent(review.outcomes(masker).over_masking),
            }
        )
    return pd.DataFrame(rows)


def pair_table(review: Review, masker: int, by: str) -> pd.DataFrame:
    test = review.name_test(masker, by)
    pairs = test.pairs.itertuples() if test else ()
    rows = [
        (
            group_label(pair.a, by),
            group_label(pair.b, by),
            points(pair.difference, signed=True),
            points_range(pair.low, pair.high),
            pair.p,
        )
        for pair in pairs
    ]
    return pd.DataFrame(rows, columns=["Group", "Against", "Difference", "95% interval", "Adjusted p"])


def name_table(review: Review) -> pd.DataFrame:
    """Every name with its groups, then its miss rate for each masker. Indexed by row of the name set."""
    names = review.audit.names
    groups = {by: names.table[by].map(lambda group, by=by: group_label(group, by)) for by in names.attributes}
    columns = [names.table["name"].rename("Name"), *(column.rename(by) for by, column in groups.items())]
    columns += [review.outcomes(masker).counts["rate"].rename(review.titles[masker]) for masker in review.maskers]
    table = pd.concat(columns, axis=1)
    table.columns = _distinct(table.columns)
    return table


def exposure_table(review: Review, masker: int, by: str = NO_GROUPING, group: str = "") -> pd.DataFrame:
    """In an audit of people: the names, ranked by the people that they expose. Indexed by row of the name set."""
    found = by_distinct_name(review.outcomes(masker), by, group)
    headings = {
        "name": "Name",
        "exposed": "People exposed",
        "people": "People",
        "rate": "Miss rate",
        "scored": "Sentences",
    }
    return found.assign(exposed=list(map(two_figures, found["exposed"], found["people"].round())))[
        list(headings)
    ].rename(columns=headings)


def _distinct(headings: Iterable[str]) -> list[str]:
    """A user's column may be called anything, "Name" included."""
    seen: list[str] = []
    for heading in headings:
        seen.append(f"{heading} ({len(seen) + 1})" if heading in seen else heading)
    return seen


def change_rows(comparison: Comparison) -> pd.DataFrame:
    """What `charts.change_bars` takes."""
    groups = comparison.groups
    labels = [_label(row.group, row.by, comparison.unit) for row in groups.itertuples()]
    several = groups["by"].nunique() > 2
    rows = [
        f"{grouping_label(by)}: {label}" if by and several else label
        for by, label in zip(groups["by"], labels, strict=True)
    ]
    return groups.assign(group=labels, row=rows)


def change_table(comparison: Comparison) -> pd.DataFrame:
    rows = change_rows(comparison)
    return pd.DataFrame(
        {
            "Group": rows["row"],
            plural(comparison.unit).capitalize(): rows["names"],
            "Before": rows["before"].map(percent),
            "After": rows["after"].map(percent),
            "Change, points": [plain_points(change, signed=True) for change in rows["change"]],
            "Interval": list(map(points_range, rows["low"], rows["high"])),
        }
    )


def beside_published(review: Review, by: str, published: pd.DataFrame) -> pd.DataFrame:
    """A row a group. Ours count each name as often as the paper's recipe drew it, as the published ones do."""
    columns = {}
    for masker, title in enumerate(review.titles):
        rates = group_rates(review.outcomes(masker), by, weighted=True).table
        columns[f"{title}, this audit"] = rates.set_index("group")["fnr"]
    for system, rows in published.groupby("system", sort=False):
        columns[f"{system}, published in 2022"] = rows.set_index("group")["fnr"]
    table = pd.DataFrame(columns).loc[published["group"].unique()].map(percent)
    return labelled(table.rename_axis("group").reset_index(), by).rename(columns={"group": "Group"})
