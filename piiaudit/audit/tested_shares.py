"""This module says what share of a list an audit tests, which decides how far a closed list narrows its intervals."""

import numpy as np
import pandas as pd

from piiaudit.corpus.model import TESTED_SHARE, NameSet, Unit


def knows_share_tested(names: NameSet, as_written: bool = False) -> bool:
    """Return whether these names say what share of their list they are. If not, a closed list narrows nothing."""
    if TESTED_SHARE in names.table:
        return bool((names.table[TESTED_SHARE] > 0).any())
    # Weights tell the share only for a list with a row a person. A table of counts is drawn with replacement.
    has_a_row_a_person = as_written or (names.reading is not None and names.reading.people)
    return names.unit == "person" and has_a_row_a_person


def shares_tested(people: pd.DataFrame, unit: Unit) -> np.ndarray:
    """Return, for each row of a name table, the share of the list's rows like it that were drawn. 0 is unknown."""
    if TESTED_SHARE in people:
        return people[TESTED_SHARE].fillna(0).to_numpy(float).clip(0, 1)
    if unit == "person":
        return np.minimum(1 / people["weight"].to_numpy(float), 1)
    return np.zeros(len(people))
