"""Tabulates the cases that could not be scored: why, in which groups, and what the masker said instead."""

import re

import numpy as np
import pandas as pd

from piiaudit.audit.results.audit_results import MaskerResults

_LONGEST_REPLY = 1_000
# A reply goes to terminals too, which would obey these.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NO_ANSWER = "The masker gave no answer."


def shown_reply(reply: str) -> str:
    """Return the start of a reply, without control characters. The audit file has all of it."""
    start = _CONTROL.sub("\ufffd", reply[:_LONGEST_REPLY].replace("\r\n", "\n"))
    omitted = len(reply) - _LONGEST_REPLY
    return f"{start} … ({omitted:,} more characters)" if omitted > 0 else start


def _cases(masker: MaskerResults) -> pd.DataFrame:
    """Return a row for each unscored case: `person`, `sentence` and `reason`."""
    outcomes = masker.outcomes()
    cases = np.flatnonzero(~outcomes.scored)
    sentences = outcomes.sentence[cases]
    with masker.audit.lock:
        reasons = [_shown_reason(masker, sentence) for sentence in sentences.tolist()]
    return pd.DataFrame({"person": outcomes.person[cases], "sentence": sentences, "reason": reasons})


def _shown_reason(masker: MaskerResults, sentence: int) -> str:
    # A reason that comes with a reply is in our own words. Any other may quote the text.
    may_quote = sentence not in masker.detections.replies
    if may_quote and not masker.results.with_names:
        return _NO_ANSWER
    return masker.detections.unscored.get(sentence, _NO_ANSWER)


def reasons_by_group(masker: MaskerResults, by: str) -> pd.DataFrame:
    """Count the cases with each reason (rows, the commonest first) in each group (columns; "" for none)."""
    cases = _cases(masker)
    groups = masker.outcomes().groups(by).astype(str)
    counts = pd.crosstab(cases["reason"], groups.to_numpy()[cases["person"]])
    order = counts.sum(axis=1).sort_values(ascending=False, kind="stable").index
    return counts.reindex(index=order, columns=sorted(set(groups)), fill_value=0)


def unscored_replies(masker: MaskerResults, most: int | None = None) -> pd.DataFrame:
    """List the unscored sentences that had a reply. The reasons take turns, so that a few rows show each of them."""
    columns = ["Sentence", "Why it is unscored", "The reply"]
    if not masker.results.with_names:
        return pd.DataFrame([], columns=columns)
    cases = _cases(masker).drop_duplicates("sentence").sort_values("sentence")
    with masker.audit.lock:
        cases = cases[cases["sentence"].isin(list(masker.detections.replies))]
    turn = cases.groupby("reason").cumcount().to_numpy()
    cases = cases.iloc[np.argsort(turn, kind="stable")[:most]]
    rows = []
    for sentence, reason in zip(cases["sentence"], cases["reason"], strict=True):
        name, template = masker.audit.plan.sentence(sentence)
        rows.append((template.fill(name), reason, shown_reply(masker.detections.replies[sentence])))
    return pd.DataFrame(rows, columns=columns)
