"""Shows in charts and sentences how a name set was drawn, and whom its names stand for."""

from dataclasses import replace

import altair as alt
import numpy as np
import pandas as pd

from piiaudit.corpus.model import NO_GROUPING
from piiaudit.corpus.sampling import SELECTED, NameSample
from piiaudit.presentation.palette import colour_scale, group_label

# More lines than this cannot be told apart, and the pairs to test grow with the square.
MOST_GROUPS = 8
ALPHA = 0.05

# None of these colours is a group's.
_COVERAGE = {
    "own": ("Their own group", "#3F5578"),
    "none": ("No group", "#B4B9C0"),
    "another": ("Another group", "#CC6677"),
}


def with_group_labels(sample: NameSample) -> NameSample:
    """Return the sample with its groups as they are shown on screen, which the other functions here expect."""
    attributes = sample.names.attributes
    by = attributes[0] if attributes else NO_GROUPING
    labels = {group: group_label(group, by) for group in sample.statuses["group"].unique()}
    return replace(sample, statuses=sample.statuses.assign(group=sample.statuses["group"].map(labels)))


def size_sentence(sample: NameSample) -> str:
    """Say how many names are in the set, and in each of its groups."""
    sentence = f"{len(sample.selected):,} of the {len(sample.statuses):,} names will be tested"
    sizes = sample.selected["group"].value_counts().drop("", errors="ignore").sort_index()
    if len(sizes) < 2:
        return f"{sentence}."
    if sizes.nunique() == 1:
        return f"{sentence}: {sizes.iloc[0]:,} in each of {len(sizes)} groups."
    if len(sizes) > MOST_GROUPS:
        return f"{sentence}: from {sizes.min():,} to {sizes.max():,} in each of {len(sizes)} groups."
    by_group = ", ".join(f"{group} {size:,}" for group, size in sizes.items())
    return f"{sentence}: {by_group}."


def kept_and_dropped_table(sample: NameSample) -> pd.DataFrame:
    """Count the names that were kept and those dropped for each reason, with the commonest as examples."""
    candidates = sample.statuses
    if "count" in candidates:
        candidates = candidates.sort_values("count", ascending=False, kind="stable")
    names_by_outcome = {outcome: list(names) for outcome, names in candidates.groupby("fate")["name"]}
    outcomes = sorted(names_by_outcome, key=lambda outcome: (outcome != SELECTED, -len(names_by_outcome[outcome])))
    rows = [(outcome, len(names_by_outcome[outcome]), ", ".join(names_by_outcome[outcome][:4])) for outcome in outcomes]
    return pd.DataFrame(rows, columns=["What became of the name", "Names", "For example"])


def comparable_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows whose frequencies can be compared: those with a count, in the largest groups."""
    known = rows[(rows["group"] != "") & rows["count"].notna()]
    return known[known["group"].isin(known["group"].value_counts().index[:MOST_GROUPS])]


def match_sentence(pairs: pd.DataFrame) -> str:
    """Say whether some group's names are clearly more common than another's.

    `pairs` comes from `matching.compare_frequencies`. Bonferroni's correction allows for their number.
    """
    clear = pairs[pairs["p"] < ALPHA / len(pairs)]
    if clear.empty:
        return "No group's names are clearly more common than another's."
    widest = clear.loc[(clear["commoner"] - 0.5).abs().idxmax()]
    commoner, rarer = ("a", "b") if widest["commoner"] > 0.5 else ("b", "a")
    commoner_bearers = widest[f"median_{commoner}"]
    rarer_bearers = widest[f"median_{rarer}"]
    return (
        f"The groups differ in how common their names are: a typical name belongs to {commoner_bearers:,.0f} people in "
        f"the {widest[commoner]} group and {rarer_bearers:,.0f} in the {widest[rarer]} group. A gap in misses may "
        "partly reflect that."
    )


def frequency_lines(rows: pd.DataFrame, pool: pd.DataFrame, title: str) -> alt.Chart:
    """Draw each group's share of names at each doubling of the count. `pool` fixes the axis and the colours."""
    # Bands start at the smallest count, or the first would be part empty and look like a dip.
    low = max(int(pool["count"].min()), 1)

    def doublings(part: pd.DataFrame) -> pd.Series:
        return np.log2(part["count"].clip(lower=low) / low).astype(int).rename("step")

    steps = range(doublings(pool).max() + 1)
    names = pd.crosstab(rows["group"], doublings(rows)).reindex(columns=steps, fill_value=0)
    data = names.stack().rename("names").reset_index()
    data["share"] = data["names"] / data.groupby("group")["names"].transform("sum")
    data["bearers"] = low * 2 ** (data["step"] + 0.5)
    data["band"] = [f"{low * 2**step:,} to {low * 2 ** (step + 1) - 1:,}" for step in data["step"].tolist()]
    high = low * 2 ** len(steps)
    ticks = [10**power for power in range(12) if low <= 10**power <= high]
    return (
        alt.Chart(data, title=title, height=400)
        .mark_line(point=True, opacity=0.85)
        .encode(
            x=alt.X("bearers:Q", title="People who have the name")
            .scale(type="log", domain=[low, high], nice=False)
            .axis(format=",.0f", values=ticks if len(ticks) > 1 else [low, high]),
            y=alt.Y("share:Q", title="Share of names").axis(format="%", tickCount=4),
            color=alt.Color("group:N", title=None)
            .scale(colour_scale(pool["group"].unique()))
            .legend(orient="bottom", columns=2, labelLimit=220),
            tooltip=[
                alt.Tooltip("group:N", title="Group"),
                alt.Tooltip("band:N", title="People with the name"),
                alt.Tooltip("names:Q", title="Names", format=","),
            ],
        )
    )


def coverage_bars(coverage: pd.DataFrame) -> alt.Chart:
    """Draw how many of each group's people have a first name associated with it, from `counts.coverage`."""
    data = coverage.melt("group", list(_COVERAGE), var_name="kind", value_name="share")
    data["order"] = data["kind"].map(list(_COVERAGE).index)
    data["kind"] = data["kind"].map(lambda kind: _COVERAGE[kind][0])
    data["group"] = data["group"].map(group_label)
    labels, colours = zip(*_COVERAGE.values(), strict=True)
    return (
        alt.Chart(data, height=alt.Step(30))
        .mark_bar()
        .encode(
            x=alt.X("share:Q", title="Share of the group's people").scale(domain=[0, 1]).axis(format="%", tickCount=5),
            y=alt.Y("group:N", title=None).axis(labelLimit=220),
            color=alt.Color("kind:N", title="Their first name is associated with")
            .scale(domain=labels, range=colours)
            .legend(orient="top", titleLimit=300),
            order="order:Q",
            tooltip=[
                alt.Tooltip("group:N", title="People"),
                alt.Tooltip("kind:N", title="Name associated with"),
                alt.Tooltip("share:Q", title="Share", format=".1%"),
            ],
        )
    )
