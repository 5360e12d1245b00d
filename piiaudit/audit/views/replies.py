"""What is told of a masker's own replies: the unscored ones, the second ones, and the prompt that they answer."""

import pandas as pd

from piiaudit.audit.results import unscored
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.repeats import Repeats
from piiaudit.maskers.llm.prompts import BUILT_IN
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count, percent, percent_range

_MOST_REASONS = 8


def repeats_sentence(found: Repeats, title: str) -> str:
    if not found.asked:
        return f"{title} has not answered any sentence a second time, so how much its answers vary is not known."
    asked = count(found.asked, "sentence") + f" of the {found.planned:,} planned" * (found.asked < found.planned)
    interval = f"95% interval {percent_range(*found.interval)}"
    if not found.changed:
        return f"{title} was asked {asked} a second time, and no outcome changed ({interval})."
    return (
        f"{title} was asked {asked} a second time, and the outcome changed in {found.changed:,} "
        f"({percent(found.changed / found.asked)}; {interval}). In {found.flipped:,} the name was hidden once and "
        "missed once. The rates use the first answers."
    )


def reason_table(masker: MaskerResults, by: str) -> pd.DataFrame:
    """A row for each reason and group. Rare reasons are taken together."""
    counts, rows = unscored.by_group(masker, by), []
    if len(counts) > _MOST_REASONS:
        rest = counts.iloc[_MOST_REASONS - 1 :].sum().rename("Other reasons.")
        counts = pd.concat([counts.iloc[: _MOST_REASONS - 1], rest.to_frame().T])
    outcomes = masker.outcomes()
    sizes = (outcomes.counts["scored"] + outcomes.counts["unscored"]).groupby(outcomes.groups(by).astype(str)).sum()
    for reason, by_group in counts.iterrows():
        for group, number in by_group[by_group > 0].items():
            label = (group_label(group, by) if by else "All") if group else "No group"
            rows.append((reason, label, int(number), percent(number / sizes[group])))
    return pd.DataFrame(rows, columns=["Why it is unscored", "Group", "Sentences", "Of the group's"])


def grouped_reasons(masker: MaskerResults, by: str) -> pd.DataFrame:
    """For reading: a reason is written once."""
    table = reason_table(masker, by)
    reasons = table.iloc[:, 0]
    return table.assign(**{str(reasons.name): reasons.mask(reasons.duplicated(), "")})


def shown_prompt(masker: MaskerResults) -> str:
    prompt = masker.record.prompt
    if masker.results.with_names or not prompt or prompt in BUILT_IN.values():
        return prompt
    return "Left out, since a prompt of your own may quote names. The record has its hash."
