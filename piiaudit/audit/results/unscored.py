"""Tabulates the cases that could not be scored: why, in which groups, and what the masker said instead."""

import re

import numpy as np
import pandas as pd

from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.maskers.local_paths import without_folders
from piiaudit.presentation.excerpts import excerpt

_LONGEST_REPLY = 1_000
_MOST_MENTIONS = 4
# A reply goes to terminals too, which would obey these.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NO_ANSWER = "The masker gave no answer."


def shown_reply(reply: str) -> str:
    """Return the start of a reply, without control characters or local paths. The audit file has all of it."""
    reply = without_folders(reply)
    start = _CONTROL.sub("\ufffd", reply[:_LONGEST_REPLY].replace("\r\n", "\n"))
    omitted = len(reply) - _LONGEST_REPLY
    return f"{start} … ({omitted:,} more characters)" if omitted > 0 else start


def _cases(masker: MaskerResults) -> pd.DataFrame:
    """Return a row for each unscored case: `person`, `sentence` and `reason`."""
    outcomes = masker.outcomes()
    cases = np.flatnonzero(~outcomes.scored)
    sentences = outcomes.sentence[cases]
    with masker.audit.lock:
        reasons = [masker.detections.unscored.get(sentence, _NO_ANSWER) for sentence in sentences.tolist()]
    return pd.DataFrame({"person": outcomes.person[cases], "sentence": sentences, "reason": reasons})


def reasons_by_group(masker: MaskerResults, by: str) -> pd.DataFrame:
    """Count the cases with each reason (rows, the commonest first) in each group (columns; "" for none)."""
    cases = _cases(masker)
    groups = masker.outcomes().groups(by).astype(str)
    counts = pd.crosstab(cases["reason"], groups.to_numpy()[cases["person"]])
    order = counts.sum(axis=1).sort_values(ascending=False, kind="stable").index
    return counts.reindex(index=order, columns=sorted(set(groups)), fill_value=0)


def unscored_replies(masker: MaskerResults, most: int | None = None) -> pd.DataFrame:
    """List the unscored texts that had a reply. The reasons take turns, so that a few rows show each of them.

    A long text is given by the passages round its names, and a real message whose text is withheld by its label alone.
    """
    audit = masker.audit
    heading = masker.results.text_noun.capitalize()
    columns = [heading, "Why it is unscored", "The reply"]
    if not masker.results.with_names:
        return pd.DataFrame([], columns=columns)
    cases = _cases(masker).drop_duplicates("sentence").sort_values("sentence")
    with audit.lock:
        cases = cases[cases["sentence"].isin(list(masker.detections.replies))]
    turn = cases.groupby("reason").cumcount().to_numpy()
    cases = cases.iloc[np.argsort(turn, kind="stable")[:most]]
    rows = [
        (_shown_text(audit.plan, sentence), reason, shown_reply(masker.detections.replies[sentence]))
        for sentence, reason in zip(cases["sentence"], cases["reason"], strict=True)
    ]
    table = pd.DataFrame(rows, columns=columns)
    return table.drop(columns="The reply") if audit.templates.text_withheld else table


def _shown_text(plan: Plan, sentence: int) -> str:
    _, template = plan.sentence(sentence)
    if plan.templates.text_withheld:
        return template.label if plan.as_written else f"In template {plan.sentences[1][sentence] + 1}"
    mentions = [mention for person in plan.mentions(sentence) for mention in person]
    text = excerpt(plan.text(sentence), mentions[:_MOST_MENTIONS])
    return f"{template.label}: {text}" if plan.as_written else text
