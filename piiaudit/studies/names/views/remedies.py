"""What a remedy would change."""

from collections.abc import Mapping

import pandas as pd

from piiaudit.studies.names.results.rates import group_rates
from piiaudit.studies.names.scoring.outcomes import Outcomes
from piiaudit.studies.names.views import tables
from piiaudit.views.wording import percent, points

NOW = "Now"


def effect_sentence(remedy: str, before: Outcomes, after: Outcomes, by: str, min_group: int) -> str:
    old, new = (group_rates(outcomes, by, min_group) for outcomes in (before, after))
    gap = "" if pd.isna(old.gap) else f", the gap from {points(old.gap)} to {points(new.gap)},"
    return (
        f"{remedy} would take the miss rate from {percent(old.fnr)} to {percent(new.fnr)}{gap} "
        f"and over-masking from {percent(before.over_masking)} to {percent(after.over_masking)}."
    )


def effect_rates(options: Mapping[str, Outcomes], by: str, min_group: int) -> pd.DataFrame:
    """What `charts.rate_bars` takes."""
    found = [group_rates(outcomes, by, min_group).table.assign(masker=title) for title, outcomes in options.items()]
    return tables.labelled(pd.concat(found, ignore_index=True), by).rename(columns={"fnr": "rate"})


def effect_table(options: Mapping[str, Outcomes], by: str, min_group: int) -> pd.DataFrame:
    rows = []
    for title, outcomes in options.items():
        rates = group_rates(outcomes, by, min_group)
        rows.append((title, percent(rates.fnr), points(rates.gap), points(rates.fned), percent(outcomes.over_masking)))
    return pd.DataFrame(rows, columns=["Option", "Miss rate", "Gap", "FNED", "Over-masking"])
