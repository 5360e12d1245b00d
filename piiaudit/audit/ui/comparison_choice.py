"""The menus that choose two maskers to compare, and the words that tell those apart."""

from contextlib import suppress
from typing import NamedTuple

import streamlit as st

from piiaudit.audit.creation import title_of
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import matching_masker
from piiaudit.audit.stored import ADDS_TO
from piiaudit.audit.study import STUDY
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.engine import store
from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord
from piiaudit.errors import InputError
from piiaudit.ui import state

_LONGEST_VERSION = 30


class Pair(NamedTuple):
    """Two maskers to compare, that of the earlier audit first, and the grouping to compare them by."""

    before: MaskerResults
    after: MaskerResults
    by: str


def pick_pair(results: AuditResults) -> Pair | None:
    """Draw the menus, and return what they choose. Return None if there is no second masker."""
    masker_column, grouping_column = st.columns([3, 2])
    audit_column, other_masker_column = st.columns([3, 2])
    masker = page_frame.pick_masker(results, masker_column, describe=_masker_label)
    by = page_frame.pick_grouping(results, grouping_column)
    with audit_column:
        other_id = _pick_other_audit(results)
    is_same_audit = other_id == current_audit.key_of(results.audit)
    other_results = results if is_same_audit else current_audit.results_by_id(other_id)
    offered = [other for other in other_results.maskers if other is not masker]
    if not offered:
        return None

    position = state.persisted_widget(
        other_masker_column.selectbox,
        "Its masker",
        key=page_frame.key(results, f"other masker {other_id}"),
        default=_counterpart(masker, other_results),
        options=[other.position for other in offered],
        format_func=lambda position: _masker_label(other_results.maskers[position]),
    )
    other = other_results.maskers[position]
    if other.audit.header.created <= results.audit.header.created:
        return Pair(other, masker, by)
    # The groups are those of the later audit, which may lack this grouping.
    has_grouping = set(by.split("+")) <= set(other.audit.names.attributes)
    return Pair(masker, other, other.audit.grouping(by) if has_grouping else NO_GROUPING)


def titles(pair: Pair) -> tuple[str, str]:
    """Return what to call the two maskers. Those of different audits get their audit's name or date."""
    before, after, _ = pair
    if before.results is after.results:
        return before.title, after.title
    headers = before.audit.header, after.audit.header
    if all(header.name for header in headers) and headers[0].name != headers[1].name:
        return f"{before.title} in “{headers[0].name}”", f"{after.title} in “{headers[1].name}”"
    return f"{before.title} in the earlier audit", f"{after.title} in the later audit"


def _version(record: MaskerRecord) -> str:
    version = record.identity.version if record.identity else ""
    return version if len(version) <= _LONGEST_VERSION else f"{version[:_LONGEST_VERSION]}…"


def _masker_label(masker: MaskerResults) -> str:
    version = _version(masker.record)
    return f"{masker.title} · version {version}" if version else masker.title


def _counterpart(masker: MaskerResults, other: AuditResults) -> int:
    with suppress(InputError):
        return matching_masker(other.audit, masker.audit, masker.position)
    return 0


def _pick_other_audit(results: AuditResults) -> str:
    """Draw the choice of the audit to compare with, and return its id."""
    this_id = current_audit.key_of(results.audit)
    others = [run for run in store.list_runs(state.owner(), STUDY.kind) if run.id != this_id]
    labels = {this_id: "This audit"}
    for audit_id, label in current_audit.audit_labels().items():
        labels.setdefault(audit_id, label)
    for run in others:
        if version := _version(run.maskers()[0]):
            labels[run.id] += f" · version {version}"
    other_id: str = state.persisted_widget(
        st.selectbox,
        "Compare with",
        key=page_frame.key(results, "baseline"),
        default=_most_similar(results, others) or this_id,
        options=labels,
        format_func=labels.get,
    )
    return other_id


def _most_similar(results: AuditResults, others: list[Run]) -> str | None:
    """Return the id of the audit most like this one, or None if its own maskers are the likelier ones to compare.

    An audit of the same names and text comes first, then an earlier one, then one of the same size and maskers.
    """
    audit = results.audit
    specs = {record.spec for record in audit.maskers}

    def likeness(run: Run) -> tuple[bool, bool, bool, int, float]:
        seconds_earlier = (audit.header.created - run.created).total_seconds()
        shared_maskers = len(specs.intersection(record.spec for record in run.maskers()))
        has_same_files = run.head.title == title_of(audit.plan, audit.header.validation)
        return has_same_files, seconds_earlier > 0, run.size == audit.plan.size, shared_maskers, -abs(seconds_earlier)

    best = max((run for run in others if not run.get(ADDS_TO)), key=likeness, default=None)
    if best is None:
        return None
    has_same_files, is_earlier, *_ = likeness(best)
    return best.id if len(results.maskers) == 1 or (has_same_files and is_earlier) else None
