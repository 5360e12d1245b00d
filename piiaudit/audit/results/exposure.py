"""Says who is still named in real messages, and where.

A person is exposed if some of a mention stays visible. A name that is hidden under another label is not.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from piiaudit.audit.array_ranges import covered_flags
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.scoring.roles import Chunk
from piiaudit.errors import InputError

_COLUMNS = ["masker", "name", "message", "start", "end", "person", "visible"]


class VisibleMention(NamedTuple):
    """One place where a person's name can still be read, with its offsets in the original."""

    target: int
    sentence: int
    start: int
    end: int
    # Whether none of it is hidden.
    is_whole: bool


def exposed_by_group(masker: MaskerResults, by: str) -> pd.DataFrame:
    """Count each group's tested `people`, those who are `exposed`, and those for whom that is `unknown`.

    Someone with an unscored message and no visible mention is not known to be safe. The group "" is no group.
    """
    outcomes = masker.outcomes()
    exposed, unknown = exposed_people(outcomes)
    flags = pd.DataFrame({"people": 1, "exposed": exposed, "unknown": unknown}, index=outcomes.people.index)
    return flags.groupby(outcomes.groups(by).rename("group")).sum().astype(int)


def exposed_people(outcomes: Outcomes) -> tuple[np.ndarray, np.ndarray]:
    """Flag those of `outcomes.people` who are exposed, and then those who may be, as a case of theirs is unscored."""
    people = len(outcomes.people)
    exposed = np.bincount(outcomes.person[outcomes.exposed], minlength=people) > 0
    has_unscored = np.bincount(outcomes.person[~outcomes.scored], minlength=people) > 0
    return exposed, has_unscored & ~exposed


def cases_by_person(outcomes: Outcomes) -> pd.DataFrame:
    """Count each person's `messages`, and those in which they are `exposed`, `missed` or `unscored`, with their `rate`.

    Those who are exposed most come first. The index is the name table's.
    """
    counts = outcomes.counts
    table = counts.assign(
        messages=counts["scored"] + counts["unscored"], exposed=outcomes.sum_by_name(outcomes.exposed)
    )
    return table.sort_values(["exposed", "missed", "unscored"], ascending=False, kind="stable")


def cases_by_message(outcomes: Outcomes) -> pd.DataFrame:
    """Count the listed `people` in each message, and those who are `exposed`, `missed` or `unscored` there.

    The index is the message's number, and the messages that expose most come first.
    """
    flags = {"people": 1, "exposed": outcomes.exposed, "missed": outcomes.missed, "unscored": ~outcomes.scored}
    table = pd.DataFrame(flags).groupby(outcomes.template).sum()
    return table.sort_values(["exposed", "missed", "unscored"], ascending=False, kind="stable")


def worst_first(outcomes: Outcomes, cases: np.ndarray) -> np.ndarray:
    """Order these cases for reading: the exposed, the other misses, the unscored, and then the hidden."""
    return np.asarray(cases[np.lexsort((outcomes.scored[cases], ~outcomes.missed[cases], ~outcomes.exposed[cases]))])


def other_names(plan: Plan, others: Outcomes) -> pd.Series:
    """Return the name in each case of the other people in real messages, or "" where no column gives one."""
    messages = plan.templates.templates
    positions = others.targets - plan.targets.starts[others.sentence]
    names = [
        messages[message].names[position] if messages[message].names else ""
        for message, position in zip(others.sentence.tolist(), positions.tolist(), strict=True)
    ]
    return pd.Series(names, dtype=str)


def visible_mentions(masker: MaskerResults) -> list[VisibleMention]:
    """Return every mention of anybody that stays visible in the scored sentences, in the order of the targets."""
    audit = masker.audit
    threshold = masker.settings.threshold
    with audit.lock:
        detections = masker.detections
        targets = np.flatnonzero(detections.any_label_coverage.whole_name_score < threshold)
        targets = targets[detections.scored[audit.plan.targets.sentence_of(targets)]]
        spans = detections.spans[detections.spans["score"] >= threshold]
    spans = spans[np.argsort(spans["sentence"], kind="stable")]
    sentences = np.unique(audit.plan.targets.sentence_of(targets))
    mentions = []
    for page in audit.layout.pages(sentences):
        chunk = audit.layout.chunk(sentences[page])
        mentions += _visible_in(masker, chunk, spans[np.isin(spans["sentence"], chunk.sentences)])
    return mentions


def _visible_in(masker: MaskerResults, chunk: Chunk, spans: np.ndarray) -> list[VisibleMention]:
    plan = masker.audit.plan
    starts, ends = chunk.span_positions(spans)
    size = len(chunk.roles)
    is_covered = covered_flags(starts, ends, size)
    # A byte a character, in which `find` tells quickly whether a mention has any of a kind.
    kinds = np.zeros(size, np.uint8)
    visible, hidden = 1, 2
    kinds[chunk.name_positions] = np.where(is_covered[chunk.name_positions], hidden, visible)
    marks = kinds.tobytes()

    found = []
    for sentence, offset in zip(chunk.sentences.tolist(), chunk.starts.tolist(), strict=True):
        for target, person in enumerate(plan.mentions(sentence), int(plan.targets.starts[sentence])):
            for start, end in person:
                mention = marks[offset + start : offset + end]
                if visible in mention:
                    found.append(VisibleMention(target, sentence, start, end, hidden not in mention))
    return found


def exposed_table(results: AuditResults) -> pd.DataFrame:
    """Return the table of exposed.csv, which has a row for each visible mention and quotes no message."""
    if not results.audit.plan.as_written:
        raise InputError(
            "This audit put names into templates, so no real person is exposed in it. "
            "To find who is, audit real messages: piiaudit run --messages FILE"
        )
    plan = results.audit.plan
    listed = np.full(len(plan.targets), -1)
    listed[plan.targets.of_case] = plan.forms["name"].to_numpy()[plan.cases.form]
    name_rows = listed.tolist()
    names = plan.names.table["name"].tolist()

    rows = []
    for masker in results.maskers:
        for target, sentence, start, end, is_whole in visible_mentions(masker):
            message = plan.templates.templates[sentence]
            if name_rows[target] >= 0:
                name, person = names[name_rows[target]], "listed"
            else:
                name = message.names[target - plan.targets.starts[sentence]] if message.names else ""
                person = "other"
            visible = "wholly" if is_whole else "partly"
            rows.append((masker.position, masker.record.spec, name, message.label, start, end, person, visible))
    table = pd.DataFrame(rows, columns=["position", *_COLUMNS]).astype({"start": int, "end": int, "message": str})
    # Shorter labels first, so that message 9 comes before message 10.
    table["length"] = table["message"].str.len()
    return table.sort_values(["position", "length", "message", "start"], ignore_index=True)[_COLUMNS]
