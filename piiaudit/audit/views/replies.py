"""Describes a masker's own replies: the unscored ones and the second ones."""

import pandas as pd

from piiaudit.audit.results import unscored
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.repeats import Repeats
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count, percent, percent_range, plural

_MOST_REASONS = 8


def repeats_sentence(repeats: Repeats, masker: MaskerResults) -> str:
    """Say how often the outcome changed when the masker was asked a second time."""
    title = masker.title
    noun = masker.results.text_noun
    if not repeats.asked:
        return f"{title} has not answered any {noun} a second time, so how much its answers vary is not known."
    asked = count(repeats.asked, noun)
    if repeats.asked < repeats.planned:
        asked += f" of the {repeats.planned:,} planned"
    interval = f"95% interval {percent_range(*repeats.interval)}"
    if not repeats.changed:
        return f"{title} was asked {asked} a second time, and no outcome changed ({interval})."
    return (
        f"{title} was asked {asked} a second time, and the outcome changed in {repeats.changed:,} "
        f"({percent(repeats.changed / repeats.asked)}; {interval}). In {repeats.flipped:,} the name was hidden once "
        "and missed once. The rates use the first answers."
    )


def reason_table(masker: MaskerResults, by: str) -> pd.DataFrame:
    """Count the unscored sentences, with a row for each reason and group. Rare reasons are taken together."""
    counts = unscored.reasons_by_group(masker, by)
    if len(counts) > _MOST_REASONS:
        rest = counts.iloc[_MOST_REASONS - 1 :].sum().rename("Other reasons.")
        counts = pd.concat([counts.iloc[: _MOST_REASONS - 1], rest.to_frame().T])
    outcomes = masker.outcomes()
    sizes = (outcomes.counts["scored"] + outcomes.counts["unscored"]).groupby(outcomes.groups(by).astype(str)).sum()
    rows = []
    for reason, by_group in counts.iterrows():
        for group, number in by_group[by_group > 0].items():
            rows.append((reason, _shown_group(group, by), int(number), percent(number / sizes[group])))
    cases = plural(masker.results.case_noun).capitalize()
    return pd.DataFrame(rows, columns=["Why it is unscored", "Group", cases, "Of the group's"])


def _shown_group(group: str, by: str) -> str:
    if not group:
        return "No group"
    return group_label(group, by) if by else "All"


def grouped_reasons(masker: MaskerResults, by: str) -> pd.DataFrame:
    """Return `reason_table` for reading, with each reason written only on its first row."""
    table = reason_table(masker, by)
    reasons = table.iloc[:, 0]
    return table.assign(**{str(reasons.name): reasons.mask(reasons.duplicated(), "")})
