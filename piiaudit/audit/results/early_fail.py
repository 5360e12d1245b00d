"""This module finds a Fail that is certain before a run has finished.

It looks at fixed shares of the names in running order, so every reader of a run finds the same, however often it asks.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from piiaudit.audit.plan import AS_WRITTEN, Plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.verdict import Verdict, verdict

SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)
# Four looks at this level add little to the chance of a wrong Fail.
LEVEL = 0.999


class Look(NamedTuple):
    """The first names of a run, which are judged once all their sentences have been tried."""

    # Rows of the name table.
    rows: np.ndarray
    # Sentences run in the order of their numbers, and these names need no more than this many.
    sentences: int


@dataclass(frozen=True, eq=False)
class EarlyFail:
    """A verdict that fails a masker on the first names of its run."""

    names: int
    verdict: Verdict


@dataclass
class _LooksTaken:
    """An audit's looks, and what each has found, so that none is worked out twice."""

    looks: list[Look]
    found: dict[tuple[object, ...], EarlyFail | None] = field(default_factory=dict)


_taken: WeakKeyDictionary[Audit, _LooksTaken] = WeakKeyDictionary()


def looks(plan: Plan) -> list[Look]:
    """Return the looks of a plan, earliest first. A very short list has fewer."""
    has_cases = np.zeros(len(plan.forms), bool)
    has_cases[plan.cases.form] = True
    forms = np.flatnonzero(has_cases & (plan.forms["variant"] == AS_WRITTEN).to_numpy())
    rows = plan.forms["name"].to_numpy()[forms]
    planned = []
    for size in sorted({int(share * len(forms)) for share in SHARES} - {0}):
        cases = np.searchsorted(plan.cases.form, forms[size - 1], "right")
        planned.append(Look(rows[:size], sentences=int(plan.cases.sentence[:cases].max()) + 1))
    return planned


def early_fail(masker: MaskerResults) -> EarlyFail | None:
    """Return the first look that fails the masker, or None if none has so far or the run is complete."""
    if masker.results.complete:
        return None
    taken = _looks_taken(masker.audit)
    settings = masker.settings.model_dump_json()
    with masker.audit.lock:
        for look in taken.looks:
            if not _is_reached(masker, look):
                break
            # A failed sentence may be answered later, which changes what the look finds.
            scored = int(np.count_nonzero(masker.detections.scored[: look.sentences]))
            key = (masker.position, settings, len(look.rows), scored)
            if key not in taken.found:
                taken.found[key] = _take_look(masker, look)
            if taken.found[key] is not None:
                return taken.found[key]
    return None


def next_look(masker: MaskerResults) -> Look | None:
    """Return the first look that the masker has yet to reach, or None after the last."""
    return next((look for look in _looks_taken(masker.audit).looks if not _is_reached(masker, look)), None)


def _looks_taken(audit: Audit) -> _LooksTaken:
    if audit not in _taken:
        _taken[audit] = _LooksTaken(looks(audit.plan))
    return _taken[audit]


def _is_reached(masker: MaskerResults, look: Look) -> bool:
    return bool(masker.detections.attempted[: look.sentences].all())


def _take_look(masker: MaskerResults, look: Look) -> EarlyFail | None:
    # The caller's results may have been worked out before the look's last sentences came.
    results = AuditResults(masker.audit, masker.settings)
    seen = results.maskers[masker.position].observations()
    # Variants and second answers come after all the names, so they would make a look depend on when it is taken.
    seen = replace(seen, variants={}, second_answers=None).of_names(look.rows)
    found = verdict(seen, results.groupings, masker.settings.policy, masker.settings.min_group, level=LEVEL)
    return EarlyFail(len(look.rows), found) if found.failed else None
