"""In an audit of people: each name once, with the people whom it exposes."""

import numpy as np
import pandas as pd

from piiaudit.corpus.model import NO_GROUPING, bearers_column
from piiaudit.studies.names.scoring.outcomes import Outcomes


def by_distinct_name(outcomes: Outcomes, by: str = NO_GROUPING, group: str = "") -> pd.DataFrame:
    """name, people, scored, rate and exposed, under the row of the name's first bearer; most exposed first.

    `people` are the name's bearers in the whole table, or in one group. Its `rate` is over its distinct sentences,
    whoever they were dealt to.
    """
    table = outcomes.people
    codes, names = pd.factorize(table["name"])
    once = np.unique(outcomes.sentence, return_index=True)[1]
    scored, missed = (
        np.bincount(codes[outcomes.person[once]], flags[once], len(names))
        for flags in (outcomes.scored, outcomes.missed)
    )
    chosen = (outcomes.groups(by) == group).to_numpy() if group else np.ones(len(table), bool)
    found = pd.DataFrame({"name": table["name"], "code": codes})[chosen]
    if not group or "+" not in by:
        found["people"] = table[bearers_column(by) if group else "count"]
    else:  # a combination's bearers are not kept, so the sample stands in for them
        found["people"] = table["weight"][chosen].groupby(found["code"]).transform("sum")
    found = found.drop_duplicates("code")
    found["scored"] = scored[found["code"]].astype(int)
    found["rate"] = missed[found["code"]] / found["scored"].where(found["scored"] > 0)
    found["exposed"] = found["people"] * found["rate"]
    return found.drop(columns="code").sort_values(["exposed", "people"], ascending=False, kind="stable")
