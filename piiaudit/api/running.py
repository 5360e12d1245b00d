"""The steps that the library's functions share, from their arguments to a finished run."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from piiaudit.api.results import Policy
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.views.template_notes import unreviewed_note
from piiaudit.commands.common import drop_unset
from piiaudit.engine import runner
from piiaudit.engine.jobs import claim_run
from piiaudit.engine.store import Run
from piiaudit.errors import InputError
from piiaudit.study_registry import study_of


def as_list(values: str | Sequence[str]) -> Sequence[str]:
    """Return one value or several as a sequence."""
    return [values] if isinstance(values, str) else values


def limits_of(policy: Policy | Mapping[str, float]) -> Mapping[str, float]:
    """Return a policy's limits. A plain mapping is let through, to be checked with the other settings."""
    return policy.model_dump() if isinstance(policy, Policy) else policy


def settings_of(by: str | Sequence[str] | None, policy: Policy | None, **others: Any) -> dict[str, Any]:
    """Return the fields of `Settings`. One that is None is left out, so that it follows from the kind of audit."""
    groupings = None if by is None else as_list(by)
    return {"groupings": groupings, "policy": limits_of(policy) if policy else {}, **drop_unset(**others)}


def check_sending(plan: Plan, is_allowed: bool, argument: str = "send_unreviewed") -> None:
    """Refuse to send text that may name real people to a service, unless the caller's `argument` allows it."""
    if is_allowed or not plan.sends_unreviewed:
        return
    if plan.as_written:
        raise InputError(
            f"These are real messages, so nothing was sent. If the service may have them, pass {argument}=True."
        )
    raise InputError(f"{unreviewed_note(plan.templates)} Nothing was sent. Review them, or pass {argument}=True.")


def work_on(run: Run) -> None:
    """Carry a saved run of any study to its end, in this process."""
    with claim_run(run) as job:
        study_of(run).work(run, job, None)


def carry_out(run: Run) -> Audit:
    """Run a saved audit to its end. A masker that answers nothing has no verdict, and the others keep theirs."""
    with suppress(runner.NoAnswersError):
        work_on(run)
    return Audit.of(run)
