"""Announces a Fail that is certain before a run has finished."""

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.early_fail import early_fail, has_looks_left
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import ADDS_TO
from piiaudit.audit.views.checks import failure_sentences
from piiaudit.engine import stored
from piiaudit.engine.store import Run
from piiaudit.presentation.wording import count

LABEL = "Early Fail"
ABOUT = "An early Fail needs 99.9% confidence. The final verdict, and any Pass, comes only when the run has finished."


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
            self._watched = AuditResults(Audit.of(run), with_names=run.get(stored.RUN_OPTIONS).with_names).maskers

    def __call__(self) -> list[str]:
        """Take in the newest results, and return the lines that they add."""
        if not self._watched:
            return []
        self._watched[0].audit.refresh()
        lines = []
        still_watched = []
        for masker in self._watched:
            if sentences := announcement(masker):
                lines.append(f"{LABEL.upper()}: {sentences} The run goes on, but you may stop it with Ctrl+C.")
            elif has_looks_left(masker):
                still_watched.append(masker)
        self._watched = still_watched
        return lines
