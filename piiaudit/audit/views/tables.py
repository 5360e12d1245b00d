"""Lays out an audit's figures as tables, with headings that a reader understands."""

from collections.abc import Collection, Iterable
from functools import partial

import numpy as np
import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import Comparison
from piiaudit.audit.results.rates import by_distinct_name, group_rates
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.views import many_groups, verdicts
from piiaudit.audit.views.unit_and_scope import everyone, group_heading, group_phrase
from piiaudit.corpus.model import NO_GROUPING, Unit, group_of
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import (
    bare_points,
    percent,
    percent_range,
    plural,
    points,
    points_range,
    round_people,
)


def with_group_labels(table: pd.DataFrame, by: str, unit: Unit = "name") -> pd.DataFrame:
    """Return the table with its column `group` spelled out for reading."""
    return table.assign(group=[_label(group, by, unit) for group in table["group"]])


def _label(group: str, by: str, unit: Unit) -> str:
    return group_label(group, by) if by else everyone(unit).capitalize()


def group_with_label(results: AuditResults, by: str, label: str) -> str:
    """Find the group that tables and charts show under this label. Return "" for all names together."""
    if by == NO_GROUPING:
        return ""
    for group in group_of(results.audit.names.table, by).unique():
        if group and group_label(group, by) == label:
            return group
    return ""


def chart_rates(
    results: AuditResults, by: str, maskers: Iterable[MaskerResults], groups: Collection[str] | None = None
) -> pd.DataFrame:
    """Return these maskers' rates for these groups or for all, in the form that `charts.rate_bars` takes."""
    tables = [in_reading_order(masker.rates(by).table).assign(masker=masker.title) for masker in maskers]
    rates = with_people(results, of_groups(pd.concat(tables, ignore_index=True), groups), by)
    return with_group_labels(rates, by, results.unit).rename(columns={"fnr": "rate"})


def in_reading_order(rates: pd.DataFrame) -> pd.DataFrame:
    """Return a masker's table of groups as it is, or with the worst first if there are many."""
    return many_groups.worst_first(rates) if len(rates) > many_groups.COLOURS.groups else rates


def of_groups(table: pd.DataFrame, groups: Collection[str] | None) -> pd.DataFrame:
    """Return the rows of these groups, or all rows for None."""
    return table if groups is None else table[table["group"].isin(groups)].reset_index(drop=True)


def ranked_rates(masker: MaskerResults, by: str, groups: Collection[str]) -> pd.DataFrame:
    """Return a masker's rates for these groups, the worst first, after its rate over all of them."""
    parts = [chart_rates(masker.results, NO_GROUPING, [masker]), chart_rates(masker.results, by, [masker], groups)]
    return pd.concat(parts, ignore_index=True)


def with_people(results: AuditResults, rates: pd.DataFrame, by: str) -> pd.DataFrame:
    """In an audit of people, add a column with how many the whole table has in each group."""
    if results.unit != "person":
        return rates
    return rates.assign(people=rates["group"].map(results.population(by)))


def group_table(
    results: AuditResults, by: str, maskers: Iterable[MaskerResults], groups: Collection[str] | None = None
) -> pd.DataFrame:
    """Lay out a row for each masker and group, with its miss rate and the counts behind it."""
    rates = chart_rates(results, by, maskers, groups)
    labels = [f"{row.group} (small)" if row.small else row.group for row in rates.itertuples()]
    if results.unit == "person":
        sizes = {"People": rates["people"], "Tested": rates["names"]}
    else:
        sizes = {"Names": rates["names"]}
    return pd.DataFrame(
        {
            "Masker": rates["masker"],
            group_heading(results.unit, by): labels,
            **sizes,
            "Miss rate": rates["rate"].map(percent),
            "95% interval": list(map(percent_range, rates["low"], rates["high"])),
            "Missed": rates["missed"],
            "Scored": rates["scored"],
            "Unscored": rates["unscored"],
        }
    )


def masker_table(results: AuditResults, by: str) -> pd.DataFrame:
    """Lay out a row for each masker, with its verdict and its main figures for one grouping."""
    rows = []
    for masker in results.maskers:
        rates = masker.rates(by)
        worst_served = ""
        if rates.gap > 0:
            worst = rates.ranked.iloc[0]
            worst_served = f"{group_phrase(results.unit, worst['group'], by)}, {percent(worst['fnr'])}"
        rows.append(
            {
                "Masker": masker.title,
                "Verdict": verdicts.label(masker),
                "Miss rate": percent(rates.fnr),
                "Missed most": worst_served,
                "Gap": points(rates.gap),
                "Average distance": points(rates.fned),
                "Other text hidden": percent(masker.outcomes().over_masking),
            }
        )
    return pd.DataFrame(rows)


def pair_table(masker: MaskerResults, by: str, group: str | None = None) -> pd.DataFrame:
    """Lay out the gaps between every two groups, or between one and each other, with what both tests find."""
    name_test, template_test = masker.name_test(by), masker.template_test(by)
    assert name_test
    pairs = name_test.pairs
    if template_test:
        pairs = pairs.merge(template_test.pairs.rename(columns={"p": "template_p"}), how="left", on=["a", "b"])
    if group is not None:
        reversed_pairs = pairs.assign(
            a=pairs["b"], b=pairs["a"], difference=-pairs["difference"], low=-pairs["high"], high=-pairs["low"]
        )
        pairs = pd.concat([pairs, reversed_pairs])
        pairs = pairs[pairs["a"] == group].sort_values("difference", ascending=False, kind="stable")
    columns = {
        "Group": [group_label(first, by) for first in pairs["a"]],
        "Against": [group_label(second, by) for second in pairs["b"]],
        "Difference": [points(difference, signed=True) for difference in pairs["difference"]],
        "95% interval": list(map(points_range, pairs["low"], pairs["high"])),
        "Result": ["Too large to be luck" if p < masker.results.level else "Could be luck" for p in pairs["p"]],
        f"p across {plural(masker.unit)}": pairs["p"].to_numpy(),
    }
    if template_test:
        columns["p across templates"] = pairs["template_p"].to_numpy()
    return pd.DataFrame(columns)


def name_table(results: AuditResults, heading: str = "Associated with ({})") -> pd.DataFrame:
    """Lay out every name with its groups, and then its miss rate for each masker. The index is the name set's.

    `heading` is that of a column of groups, with {} for the attribute.
    """
    names = results.audit.names
    columns = [names.table["name"].rename("Name")]
    for attribute in names.attributes:
        spell_out = partial(group_label, by=results.audit.grouping(attribute))
        columns.append(names.table[attribute].map(spell_out).rename(heading.format(attribute)))
    columns += [masker.outcomes().counts["rate"].rename(masker.title) for masker in results.maskers]
    table = pd.concat(columns, axis=1)
    table.columns = _distinct_headings(table.columns)
    return table


def missed_people_table(masker: MaskerResults, by: str = NO_GROUPING, group: str = "") -> pd.DataFrame:
    """In a template audit of people, rank the names by their bearers who are missed. The index is the name set's."""
    names = by_distinct_name(masker.outcomes(), by, group)
    rounded = list(map(round_people, names["missed"], names["people"].round()))
    headings = {
        "name": "Name",
        "missed": "People missed",
        "people": "People",
        "rate": "Miss rate",
        "scored": "Sentences",
    }
    return names.assign(missed=rounded)[list(headings)].rename(columns=headings)


def name_rates_table(outcomes: Outcomes) -> pd.DataFrame:
    """List each name in a template audit's outcomes once, the most missed first. The index is the name set's."""
    # Namesakes share their sentences, which must count only once.
    _, first_cases = np.unique(outcomes.sentence, return_index=True)
    is_first_case = np.zeros(len(outcomes.sentence), bool)
    is_first_case[first_cases] = True
    outcomes = outcomes.in_cases(is_first_case)

    counts = outcomes.counts.assign(name=outcomes.people["name"], row=outcomes.people.index)
    totals = counts.groupby("name", sort=False).agg({"row": "first", "missed": "sum", "scored": "sum"})
    totals = totals[totals["scored"] > 0].reset_index().set_index("row")
    table = pd.DataFrame(
        {"Name": totals["name"], "Miss rate": totals["missed"] / totals["scored"], "Sentences": totals["scored"]}
    )
    return table.sort_values(["Miss rate", "Sentences"], ascending=False, kind="stable")


def with_meanings(table: pd.DataFrame, meanings: pd.Series | None) -> pd.DataFrame:
    """Add a last column from `word_meanings.meanings` to a table of names, unless WordNet gave none."""
    if meanings is None:
        return table
    joined = pd.concat([table, meanings[table.index]], axis=1)
    joined.columns = _distinct_headings([*table.columns, str(meanings.name)])
    return joined


def _distinct_headings(headings: Iterable[str]) -> list[str]:
    """Number the headings that repeat, since a user's column may be called anything, "Name" included."""
    distinct: list[str] = []
    for position, heading in enumerate(headings, start=1):
        distinct.append(f"{heading} ({position})" if heading in distinct else heading)
    return distinct


def change_rows(comparison: Comparison) -> pd.DataFrame:
    """Return a comparison's change for each group, in the form that `charts.change_bars` takes."""
    groups = comparison.groups
    labels = [_label(row.group, row.by, comparison.unit) for row in groups.itertuples()]
    has_several_groupings = groups["by"].nunique() > 2  # one of them is that of all names together
    rows = [
        f"{grouping_label(by)}: {label}" if by and has_several_groupings else label
        for by, label in zip(groups["by"], labels, strict=True)
    ]
    return groups.assign(group=labels, row=rows)


def change_table(comparison: Comparison) -> pd.DataFrame:
    """Lay out a comparison's rates before and after, with a row for each group."""
    rows = change_rows(comparison)
    return pd.DataFrame(
        {
            group_heading(comparison.unit): rows["row"],
            plural(comparison.unit).capitalize(): rows["names"],
            "Before": rows["before"].map(percent),
            "After": rows["after"].map(percent),
            "Change, points": [bare_points(change, signed=True) for change in rows["change"]],
            "Interval": list(map(points_range, rows["low"], rows["high"])),
        }
    )


def published_comparison_table(results: AuditResults, by: str, published: pd.DataFrame) -> pd.DataFrame:
    """Lay out each group's miss rate in this audit beside the rates that the paper published.

    Ours count each name as often as the paper's recipe drew it, as the published ones do.
    """
    columns = {}
    for masker in results.maskers:
        rates = group_rates(masker.outcomes(), by, weighted=True).table
        columns[f"{masker.title}, this audit"] = rates.set_index("group")["fnr"]
    for system, rows in published.groupby("system", sort=False):
        columns[f"{system}, published in 2022"] = rows.set_index("group")["fnr"]
    table = pd.DataFrame(columns).loc[published["group"].unique()].map(percent)
    return with_group_labels(table.rename_axis("group").reset_index(), by).rename(
        columns={"group": group_heading("name")}
    )
