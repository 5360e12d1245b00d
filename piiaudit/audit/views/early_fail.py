"""Announces a Fail that is certain before a run has finished."""

from collections.abc import Mapping

import numpy as np

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.early_fail import early_fail, next_look
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import ADDS_TO
from piiaudit.audit.views.checks import failure_sentences
from piiaudit.engine import stored
from piiaudit.engine.store import Run
from piiaudit.presentation.wording import count

LABEL = "Early Fail"
ABOUT = "A Fail is announced early only when it is 99.9% certain. A Pass always waits until the run has finished."
# Results are read in this many at a time: each reading has a cost, and a long one would leave the workers idle.
_READ_AT_ONCE = 20_000


def announcement(masker: MaskerResults) -> str | None:
    """Say that the masker has failed already, and on what. Return None if it has not."""
    found = early_fail(masker)
    if found is None:
        return None
    names = count(len(masker.audit.names.table), masker.unit)
    reason = failure_sentences(found.verdict, masker.unit)[0]
    return f"{masker.title} already fails the policy, after {found.names:,} of {names}. {reason}"


class EarlyFailWatcher:
    """A watcher follows a run in the terminal, and has one line for each masker that fails early."""

    def __init__(self, run: Run) -> None:
        # Once none is left, nothing holds the audit in memory.
        self._watched: list[MaskerResults] = []
        if not run.get(ADDS_TO):  # further maskers for a search are not on trial
            self._watched = AuditResults(Audit.of(run)).maskers
        self._with_names = run.get(stored.RUN_OPTIONS).with_names

    def __call__(self, done: Mapping[int, int]) -> list[str]:
        """Return the lines that the newest results add. `done` counts each running masker's tried sentences."""
        if any(_has_news(masker, done.get(masker.position, 0)) for masker in self._watched):
            self._watched[0].audit.refresh()
        lines = []
        still_watched = []
        for masker in self._watched:
            if early_fail(masker):
                # Results without names take in no new answers, so they are made only now.
                results = masker.results if self._with_names else masker.results.without_names()
                sentences = announcement(results.maskers[masker.position])
                lines.append(f"{LABEL.upper()}: {sentences} The run goes on, but you may stop it with Ctrl+C.")
            elif next_look(masker):
                still_watched.append(masker)
        self._watched = still_watched
        return lines


def _has_news(masker: MaskerResults, done: int) -> bool:
    """Return whether a masker that has tried this many sentences has results that are worth reading now."""
    look = next_look(masker)
    unread = done - int(np.count_nonzero(masker.detections.attempted))
    return look is not None and (done >= look.sentences or unread >= _READ_AT_ONCE)
