"""The cases that could not be scored: why, in which groups, and what the masker said instead."""

import re

import numpy as np
import pandas as pd

from piiaudit.audit.results.audit_results import MaskerResults

_LONGEST_REPLY = 1_000
# A reply goes to terminals too, which would obey these.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NO_ANSWER = "The masker gave no answer."


def shown_reply(reply: str) -> str:
    """The audit file has all of it."""
    start, rest = _CONTROL.sub("\ufffd", reply[:_LONGEST_REPLY].replace("\r\n", "\n")), len(reply) - _LONGEST_REPLY
    return f"{start} … ({rest:,} more characters)" if rest > 0 else start


def _cases(masker: MaskerResults) -> pd.DataFrame:
    """`person`, `sentence` and `reason`. Without names, a reason that may quote the text is left out."""
    outcomes, found = masker.outcomes(), masker.detections
    cases = np.flatnonzero(~outcomes.scored)
    with masker.audit.lock:
        reasons = [
            found.unscored.get(sentence, _NO_ANSWER)
            if masker.results.with_names or sentence in found.replies
            else _NO_ANSWER
            for sentence in outcomes.sentence[cases].tolist()
        ]
    return pd.DataFrame({"person": outcomes.person[cases], "sentence": outcomes.sentence[cases], "reason": reasons})


def by_group(masker: MaskerResults, by: str) -> pd.DataFrame:
    """How many cases have each reason (rows, the commonest first) in each group (columns; "" for none)."""
    cases, groups = _cases(masker), masker.outcomes().groups(by).astype(str)
    counts = pd.crosstab(cases["reason"], groups.to_numpy()[cases["person"]])
    order = counts.sum(axis=1).sort_values(ascending=False, kind="stable").index
    return counts.reindex(index=order, columns=sorted(set(groups)), fill_value=0)


def replies(masker: MaskerResults, most: int | None = None) -> pd.DataFrame:
    """The unscored sentences that had a reply. The reasons take turns, so that a few rows show each of them."""
    found, plan = masker.detections, masker.audit.plan
    cases = _cases(masker).drop_duplicates("sentence").sort_values("sentence")
    with masker.audit.lock:
        cases = cases[cases["sentence"].isin(list(found.replies)) & masker.results.with_names]
    cases = cases.iloc[np.argsort(cases.groupby("reason").cumcount().to_numpy(), kind="stable")[:most]]
    rows = []
    for sentence, reason in zip(cases["sentence"], cases["reason"], strict=True):
        name, template = plan.sentence(sentence)
        rows.append((template.fill(name), reason, shown_reply(found.replies[sentence])))
    return pd.DataFrame(rows, columns=["Sentence", "Why it is unscored", "The reply"])
