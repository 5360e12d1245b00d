"""An audit's tables, with headings that a reader understands."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import Comparison
from piiaudit.audit.results.rates import by_distinct_name, group_rates
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.views import verdicts
from piiaudit.audit.views.unit_and_scope import everyone, group_heading, whom
from piiaudit.corpus.model import NO_GROUPING, Unit, group_of
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import (
    percent,
    percent_range,
    plain_points,
    plural,
    points,
    points_range,
    two_figures,
)


def labelled(table: pd.DataFrame, by: str, unit: Unit = "name") -> pd.DataFrame:
    return table.assign(group=[_label(group, by, unit) for group in table["group"]])


def _label(group: str, by: str, unit: Unit) -> str:
    return group_label(group, by) if by else everyone(unit).capitalize()


def group_labelled(results: AuditResults, by: str, label: str) -> str:
    """The group that `labelled` shows so. "" for all names together."""
    groups = group_of(results.people, by).unique() if by else ()
    return next((group for group in groups if group and group_label(group, by) == label), "")


def chart_rates(results: AuditResults, by: str, maskers: Iterable[MaskerResults]) -> pd.DataFrame:
    """What `charts.rate_bars` takes."""
    tables = [masker.rates(by).table.assign(masker=masker.title) for masker in maskers]
    rates = pd.concat(tables, ignore_index=True)
    return labelled(with_people(results, rates, by), by, results.unit).rename(columns={"fnr": "rate"})


def with_people(results: AuditResults, rates: pd.DataFrame, by: str) -> pd.DataFrame:
    """In an audit of people, adds how many the whole table has in each group."""
    return rates.assign(people=rates["group"].map(results.population(by))) if results.unit == "person" else rates


def group_table(results: AuditResults, by: str, maskers: Iterable[MaskerResults]) -> pd.DataFrame:
    rates = chart_rates(results, by, maskers)
    return pd.DataFrame(
        {
            "Masker": rates["masker"],
            group_heading(results.unit, by): [row.group + " (small)" * row.small for row in rates.itertuples()],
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


def masker_table(results: AuditResults, by: str) -> pd.DataFrame:
    rows = []
    for masker in results.maskers:
        rates = masker.rates(by)
        worst = rates.ranked.iloc[0] if rates.gap > 0 else None
        rows.append(
            {
                "Masker": masker.title,
                "Verdict": verdicts.label(masker),
                "Miss rate": percent(rates.fnr),
                "Worst served": ""
                if worst is None
                else f"{whom(results.unit, worst['group'], by)}, {percent(worst['fnr'])}",
                "Gap": points(rates.gap),
                "Average distance": points(rates.fned),
                "Over-masking": percent(masker.outcomes().over_masking),
            }
        )
    return pd.DataFrame(rows)


def pair_table(masker: MaskerResults, by: str) -> pd.DataFrame:
    test = masker.name_test(by)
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


def name_table(results: AuditResults, heading: str = "Associated with ({})") -> pd.DataFrame:
    """Every name with its groups, then its miss rate for each masker. Indexed by row of the name set."""
    names = results.audit.names
    columns = [names.table["name"].rename("Name")]
    columns += [
        names.table[by].map(partial(group_label, by=results.audit.grouping(by))).rename(heading.format(by))
        for by in names.attributes
    ]
    columns += [masker.outcomes().counts["rate"].rename(masker.title) for masker in results.maskers]
    table = pd.concat(columns, axis=1)
    table.columns = _distinct(table.columns)
    return table


def exposure_table(masker: MaskerResults, by: str = NO_GROUPING, group: str = "") -> pd.DataFrame:
    """In an audit of people: the names, ranked by the people that they expose. Indexed by row of the name set."""
    found = by_distinct_name(masker.outcomes(), by, group)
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


def names_behind(outcomes: Outcomes) -> pd.DataFrame:
    """Each name once, the most missed first. Indexed by row of the name set."""
    once = np.zeros(len(outcomes.sentence), bool)
    once[np.unique(outcomes.sentence, return_index=True)[1]] = True  # namesakes share sentences
    outcomes = outcomes.in_cases(once)
    counts = outcomes.counts.assign(name=outcomes.people["name"], row=outcomes.people.index)
    found = counts.groupby("name", sort=False).agg({"row": "first", "missed": "sum", "scored": "sum"})
    found = found[found["scored"] > 0].reset_index().set_index("row")
    table = pd.DataFrame(
        {"Name": found["name"], "Miss rate": found["missed"] / found["scored"], "Sentences": found["scored"]}
    )
    return table.sort_values(["Miss rate", "Sentences"], ascending=False, kind="stable")


def with_meanings(table: pd.DataFrame, meanings: pd.Series | None) -> pd.DataFrame:
    """A table of names with a last column from `ordinary.meanings`."""
    if meanings is None:
        return table
    return pd.concat([table, meanings[table.index]], axis=1).set_axis(_distinct([*table, str(meanings.name)]), axis=1)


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
            group_heading(comparison.unit): rows["row"],
            plural(comparison.unit).capitalize(): rows["names"],
            "Before": rows["before"].map(percent),
            "After": rows["after"].map(percent),
            "Change, points": [plain_points(change, signed=True) for change in rows["change"]],
            "Interval": list(map(points_range, rows["low"], rows["high"])),
        }
    )


def beside_published(results: AuditResults, by: str, published: pd.DataFrame) -> pd.DataFrame:
    """A row a group. Ours count each name as often as the paper's recipe drew it, as the published ones do."""
    columns = {}
    for masker in results.maskers:
        rates = group_rates(masker.outcomes(), by, weighted=True).table
        columns[f"{masker.title}, this audit"] = rates.set_index("group")["fnr"]
    for system, rows in published.groupby("system", sort=False):
        columns[f"{system}, published in 2022"] = rows.set_index("group")["fnr"]
    table = pd.DataFrame(columns).loc[published["group"].unique()].map(percent)
    return labelled(table.rename_axis("group").reset_index(), by).rename(columns={"group": group_heading("name")})
