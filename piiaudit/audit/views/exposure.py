"""Words and lays out the answer of an audit of real messages: who is still named."""

import re
from collections.abc import Collection

import altair as alt
import numpy as np
import pandas as pd

from piiaudit.audit.results import exposure
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.rates import rates_for_groups
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.views import findings, many_groups
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.maskers.redacted import is_release
from piiaudit.presentation import charts
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count, listed, percent, percent_range, plural

ABOUT = (
    "A person is still named if any part of their name stays visible in any message. Only the people whom a list or a "
    "column gives are counted."
)
PASS_IS_NOT_NOBODY = "A Pass means that the misses are within the limits. Some people may still be named."
NOBODY_FITS = "Nobody fits these choices. Clear the search, or choose another group or masker."
STILL_NAMED_IN = "Still named in"
NO_GROUP = "No group given"
_UNKNOWN = "Not known"
_UNNAMED = "(name not given)"
# A heading such as "Patient name" or "customer_id" says what the people on a list are.
_HEADING = re.compile(
    r"(patient|customer|client|employee|student|pupil|member|tenant|applicant|resident|participant)"
    r"[\W_]*(id|no|number|ref|(full|first|last|sur)?[\W_]*name)?\W*",
    re.IGNORECASE,
)


def person_noun(results: AuditResults) -> str:
    """Return what the list's own headings call a person on it, or "person" unless they agree on one word."""
    reading = results.audit.names.reading
    matches = [_HEADING.fullmatch(column.heading) for column in reading.columns] if reading else []
    nouns = {match[1].lower() for match in matches if match}
    return nouns.pop() if len(nouns) == 1 else "person"


def answer(masker: MaskerResults, by: str | None = None) -> str:
    """Say how many people are still named, and most often in which group of `by` or else of the leading grouping."""
    by = findings.leading_grouping(masker) if by is None else by
    if not masker.outcomes().scored.any():
        return findings.headline(masker, by)
    where = "in this release" if is_release(masker.record.spec) else f"after {masker.title}"
    sentence = f"{how_many(masker)} {where}.{_most_often(masker, by)}"
    return sentence if masker.results.complete else f"{sentence} The run has not finished."


def how_many(masker: MaskerResults) -> str:
    """Count the exposed, as in "59 of 120 people are still named". Nobody is called safe while that is not known."""
    exposed, unknown = exposure.exposed_people(masker.outcomes())
    number = int(exposed.sum())
    people = count(len(exposed), person_noun(masker.results))
    if not masker.results.complete or (masker.outcomes().weights != 1).any():
        people += " tested"
    if not number and (unknown.any() or _unchecked(masker)):
        return f"0 of {people} are known to be still named"
    return f"{number:,} of {people} {_be(masker, number)} named"


def _be(masker: MaskerResults, number: int) -> str:
    if not is_release(masker.record.spec):
        return "would still be"
    return "is still" if number == 1 else "are still"


def _unchecked(masker: MaskerResults) -> list[str]:
    """Say which texts could name anybody, since they were not checked."""
    matches = masker.audit.plan.matches
    sentences = []
    if matches and matches.too_long:
        sentences.append(f"This leaves out {count(matches.too_long, 'message')} too long to be checked.")
    if matches and matches.unread:
        sentences.append(f"This leaves out {count(matches.unread, 'message')} that could not be read.")
    if matches and matches.unjoined_outputs and is_release(masker.record.spec):
        texts = count(matches.unjoined_outputs, "text")
        sentences.append(f"This leaves out {texts} of the release without an original.")
    return sentences


def _most_often(masker: MaskerResults, by: str) -> str:
    """Return the sentence, after a space, on the groups with the largest share exposed, or "" if none stands out."""
    groups = exposure.exposed_by_group(masker, by).drop("", errors="ignore")
    shares = groups["exposed"] / groups["people"]
    min_group = masker.settings.min_group
    compared = shares[groups["people"] >= min_group]
    if len(compared) < 2:
        compared = shares
    if compared.nunique() < 2:
        return ""
    top = groups.loc[compared.index[compared == compared.max()]]
    places = [
        f"the {group_label(group, by)} group ({row['exposed']:,} of {row['people']:,})" for group, row in top.iterrows()
    ]
    opening = f"Among groups of at least {min_group}, the" if shares.max() > compared.max() else "The"
    return f" {opening} share is highest in {listed(places, 3)}."


def qualifications(masker: MaskerResults) -> list[str]:
    """Say whom the answer leaves out: those for whom it is not known, unchecked messages, and the other people."""
    outcomes = masker.outcomes()
    if not outcomes.scored.any():
        return []
    exposed, unknown = exposure.exposed_people(outcomes)
    sentences = []
    if unknown.any():
        people = f"{unknown.sum():,} more" if exposed.any() else count(int(unknown.sum()), person_noun(masker.results))
        sentences.append(f"For {people} it is not known, because a message that names them could not be scored.")
    if only_mislabelled := int(((outcomes.counts["missed"] > 0) & ~exposed).sum()):
        sentences.append(
            f"The names of {count(only_mislabelled, person_noun(masker.results))} were taken for something else, such "
            "as a place. They count as missed, but not as still named."
        )
    sentences += _unchecked(masker)
    others = masker.other_people()
    if others is not None and others.scored.any():
        sentences.append(others_sentence(masker, others))
    return sentences


def others_sentence(masker: MaskerResults, others: Outcomes) -> str:
    """Say in how many real messages somebody who is not among the audited people is still named."""
    exposing = len(np.unique(others.sentence[others.exposed]))
    scored = len(np.unique(others.sentence[others.scored]))
    matches = masker.audit.plan.matches
    who = "staff and unidentified namesakes" if matches and matches.namesakes else "staff"
    if not exposing:
        return f"Other people, such as {who}, are always hidden. They appear in {count(scored, 'scored message')}."
    return (
        f"Other people, such as {who}, {_be(masker, 2)} named in {exposing:,} of the "
        f"{count(scored, 'scored message')} in which they appear."
    )


def paragraph(masker: MaskerResults) -> str:
    """Return the answer with all that qualifies it."""
    return " ".join([answer(masker), *qualifications(masker)])


def exposes_anyone(masker: MaskerResults) -> bool:
    """Tell whether a real message may still name a listed person or another."""
    everybody = [outcomes for outcomes in (masker.outcomes(), masker.other_people()) if outcomes is not None]
    return masker.results.as_written and any((outcomes.exposed | ~outcomes.scored).any() for outcomes in everybody)


def shares_by_group(masker: MaskerResults, by: str) -> pd.DataFrame:
    """Return each `group` with the `share` of its people who are still named, and whether it is `small`."""
    rows = exposure.exposed_by_group(masker, by).drop("", errors="ignore").reset_index()
    return rows.assign(share=rows["exposed"] / rows["people"], small=rows["people"] < masker.settings.min_group)


def groups_to_show(masker: MaskerResults, by: str, found: Collection[str] = ()) -> list[str]:
    """Return the groups for a chart or a short table, those with the highest share still named first."""
    return many_groups.groups_to_show(shares_by_group(masker, by), many_groups.ROWS, found, "share")


def has_many_groups(masker: MaskerResults, by: str) -> bool:
    """Tell whether the groups are too many for a colour each, so that they are shown by rank."""
    return len(masker.rates(by).table) > many_groups.COLOURS.groups


def group_rows(masker: MaskerResults, by: str, groups: Collection[str] | None = None) -> pd.DataFrame:
    """Return the exposed people of these groups, or of all, beside their miss rates. Those in no group come last."""
    outcomes = masker.outcomes()
    rates = masker.rates(by).table.set_index("group")[["fnr", "low", "high"]]
    ungrouped = rates_for_groups(outcomes, outcomes.groups(by).eq("").map({True: NO_GROUP, False: ""})).table
    if len(ungrouped):
        rates = pd.concat([rates, ungrouped[list(rates.columns)].set_axis([""])])
    rows = exposure.exposed_by_group(masker, by).join(rates).rename_axis("group").reset_index()
    if has_many_groups(masker, by):
        order = many_groups.worst_first(shares_by_group(masker, by), "share")["group"]
        rows = rows.sort_values("group", key=pd.Index(order).get_indexer, kind="stable")
    if groups is not None:
        rows = rows[rows["group"].isin([*groups, ""])]
    rows = rows.sort_values("group", key=lambda labels: labels == "", kind="stable", ignore_index=True)
    labels = ["All people"] if by == NO_GROUPING else [group_label(group, by) or NO_GROUP for group in rows["group"]]
    return rows.assign(group=labels, small=rows["people"] < masker.settings.min_group)


def group_chart(masker: MaskerResults, by: str, groups: Collection[str]) -> alt.LayerChart:
    """Draw the share of these groups' people who are still named."""
    rows = group_rows(masker, by, groups).rename(columns={"exposed": "part", "people": "whole"})
    title = f"{plural(person_noun(masker.results)).capitalize()} still named"
    counts = rows[["group", "part", "whole", "small"]]
    return charts.share_bars(counts, title, ungrouped=NO_GROUP, ranked=has_many_groups(masker, by))


def group_table(masker: MaskerResults, by: str, groups: Collection[str] | None = None) -> pd.DataFrame:
    """Lay out `group_rows` for reading."""
    rows = group_rows(masker, by, groups)
    table = pd.DataFrame(
        {
            "Group": rows["group"],
            "People": rows["people"],
            "Still named": rows["exposed"],
            "Share": (rows["exposed"] / rows["people"]).map(percent),
            _UNKNOWN: rows["unknown"],
            "Miss rate in a single message": rows["fnr"].map(percent),
            "95% interval": list(map(percent_range, rows["low"], rows["high"])),
        }
    )
    return table if rows["unknown"].any() else table.drop(columns=_UNKNOWN)


def people_table(outcomes: Outcomes, by: str = NO_GROUPING) -> pd.DataFrame:
    """List the people in these outcomes, those exposed most first. The index is the name table's."""
    counts = exposure.cases_by_person(outcomes)
    columns = {
        "Name": outcomes.people["name"],
        STILL_NAMED_IN: counts["exposed"],
        "Messages": counts["messages"],
        "Miss rate": counts["rate"],
        "Unscored": counts["unscored"],
    }
    if by != NO_GROUPING:
        groups = outcomes.groups(by)
        columns["Group"] = groups.map({group: group_label(group, by) for group in groups.unique()})
    return pd.DataFrame(columns, index=counts.index)


def others_table(others: Outcomes, names: pd.Series) -> pd.DataFrame:
    """List the other people, those exposed most first. `names` has each case's name, and is the table's index too."""
    flags = {"exposed": others.exposed, "messages": 1, "missed": others.missed, "scored": others.scored}
    counts = pd.DataFrame(flags).groupby(names.to_numpy()).sum()
    counts = counts.sort_values(["exposed", "missed"], ascending=False, kind="stable")
    return pd.DataFrame(
        {
            "Name": [name or _UNNAMED for name in counts.index],
            STILL_NAMED_IN: counts["exposed"],
            "Messages": counts["messages"],
            "Miss rate": counts["missed"] / counts["scored"].where(counts["scored"] > 0),
            "Unscored": counts["messages"] - counts["scored"],
        }
    )


def people_headline(masker: MaskerResults, table: pd.DataFrame, whom: str) -> str:
    """Say how many of the people in a table are still named. `whom` is what they are called, in the plural."""
    if table.empty:
        return NOBODY_FITS
    exposed = int((table[STILL_NAMED_IN] > 0).sum())
    unknown = int(((table[STILL_NAMED_IN] == 0) & (table["Unscored"] > 0)).sum())
    sentence = f"Of {len(table):,} {whom}, {exposed:,} {_be(masker, exposed)} named."
    return f"{sentence} For {unknown:,} more it is not known." if unknown else sentence


def person_headline(masker: MaskerResults, name: str, outcomes: Outcomes, cases: np.ndarray) -> str:
    """Say in how many of their messages a person is still named. `cases` are theirs, as positions in `outcomes`."""
    exposed = outcomes.exposed[cases]
    scored = int(outcomes.scored[cases].sum())
    if not scored:
        return f"No message that names “{name}” could be scored."
    sentences = [f"“{name}” {_be(masker, 1)} named in {exposed.sum():,} of {count(scored, 'message')}."]
    if mislabelled := int((outcomes.missed[cases] & ~exposed).sum()):
        sentences.append(f"In {mislabelled:,} it is taken for something else.")
    if scored < len(cases):
        sentences.append(f"{len(cases) - scored:,} more could not be scored.")
    return " ".join(sentences)
