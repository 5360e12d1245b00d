"""An audit from Python, in a few lines."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from piiaudit.audit import creation, setup
from piiaudit.audit.plan import Plan, check_grouping
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Rule, Scope, Setup
from piiaudit.audit.views import summary
from piiaudit.audit.views.tables import with_people
from piiaudit.audit.views.template_notes import unreviewed
from piiaudit.corpus.finders import MAY_HOLD_NAMES
from piiaudit.corpus.model import Unit
from piiaudit.corpus.name_files import Columns
from piiaudit.engine import runner, stored
from piiaudit.engine.jobs import working
from piiaudit.engine.results_folder import publishing
from piiaudit.engine.store import Run
from piiaudit.errors import InputError
from piiaudit.fix.access import access_to_results
from piiaudit.fix.session import FixSession, SearchInputs
from piiaudit.fix.views import wording
from piiaudit.inputs.messages.record import MessageChoices
from piiaudit.inputs.names.reading import Reading
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.messages.conversion import convert, listed_names
from piiaudit.messages.sample import USUAL_SIZE, SampleOptions
from piiaudit.records import checked, refusal
from piiaudit.study_registry import study_of


class _BadLimit(InputError, ValueError):
    """Programs may also catch it as the ValueError that pydantic raises."""


class Policy(setup.PolicyLimits):
    """The limits that a masker must keep, as fractions: `max_gap`, `max_fnr` and `max_over_masking`."""

    def __init__(self, **limits: float) -> None:
        try:
            super().__init__(**limits)
        except ValidationError as error:
            raise _BadLimit(f"{refusal(error, 'Policy')} Limits are fractions: for 5 points, write 0.05.") from None


class Results:
    """A finished name audit. Made by `run_audit`, `fix_audit` and `open_audit`. Maskers are named by their spec."""

    def __init__(self, results: AuditResults) -> None:
        self._results = results
        self._specs = [masker.spec for masker in results.audit.maskers]

    @property
    def unit(self) -> Unit:
        """What counts once: "name" or "person"."""
        return self._results.unit

    @property
    def scope(self) -> Scope:
        """What the intervals speak for: "these" templates, or "similar" text."""
        return self._results.settings.scope

    def rates(self, by: str | None = None) -> pd.DataFrame:
        """masker, group, names, scored, missed, unscored, fnr, low, high, small. By default over all names.

        In an audit of people, `names` are those tested and `people` those in the whole table.
        """
        grouping = check_grouping(self._results.audit.names, by) if by else ""
        tables = {self._specs[masker.position]: masker.rates(grouping).table for masker in self._results.maskers}
        rates = pd.concat(tables, names=["masker"]).reset_index("masker").reset_index(drop=True)
        return with_people(self._results, rates, grouping)

    def verdicts(self) -> dict[str, str | None]:
        """For each masker "pass", "fail" or "not enough evidence"; None if it is unfinished or has nothing scored."""
        found = [masker.verdict() for masker in self._results.maskers]
        return {spec: verdict.decision if verdict else None for spec, verdict in zip(self._specs, found, strict=True)}

    def reading(self) -> Reading | None:
        """How the file of names was read. None for a built-in set."""
        return self._results.audit.names.reading

    def outcomes(self) -> pd.DataFrame:
        """The rows of outcomes.csv."""
        return pd.concat(summary.outcome_rows(self._results), ignore_index=True)

    def summary(self) -> dict[str, Any]:
        """The content of summary.json."""
        return summary.summary(self._results)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write what `piiaudit run` writes, the report included."""
        from piiaudit.fix.output import output_for

        with publishing(Path(folder), self._results.audit.header.id) as scratch:
            output_for(self._results).write(scratch)


def run_audit(
    names: str | os.PathLike[str] = "census-first",
    templates: str | os.PathLike[str] = "chat",
    maskers: str | Sequence[str] = DEFAULT_MASKER,
    *,
    by: str | Sequence[str] | None = None,
    threshold: float = 0.0,
    rule: Rule = "person",
    policy: Policy | None = None,
    unit: Unit = "name",
    per_group: int | None = None,
    per_name: int | None = None,
    scope: Scope | None = None,
    seed: int = 0,
    use_cache: bool = True,
    reuse: bool = False,
    columns: Mapping[str, Any] | None = None,
    template_reading: Mapping[str, Any] | None = None,
    send_unreviewed: bool = False,
) -> Results:
    """Run and save an audit. Nobody is asked first, so a remote masker sends its texts, and charges, at once.

    `scope` is "similar" for templates made from messages, and else "these". Such templates go to a service only once
    they are reviewed, or with `send_unreviewed`.
    """
    values = {
        "names": os.fspath(names),
        "templates": os.fspath(templates),
        "maskers": [maskers] if isinstance(maskers, str) else maskers,
        "columns": columns,
        "template_reading": template_reading,
        "selection": {"unit": unit, "per_group": per_group, "seed": seed},
        "per_name": per_name,
        "settings": {
            "groupings": [by] if isinstance(by, str) else by,
            "threshold": threshold,
            "rule": rule,
            **({} if scope is None else {"scope": scope}),
            "policy": policy.model_dump() if isinstance(policy, Policy) else policy or {},
        },
    }
    plan = creation.load_plan(checked(Setup, values, "run_audit"))
    _check_sending(plan, send_unreviewed)
    run = creation.create_audit(plan, use_cache=use_cache)
    del plan  # a large audit reads it back from the store
    run.put(stored.RUN_OPTIONS, stored.RunOptions(reuse=reuse))
    return Results(AuditResults(_carry_out(run)))


def fix_audit(
    folder: str | os.PathLike[str],
    maskers: str | Sequence[str] = (),
    *,
    policy: Policy | None = None,
    deny_list: str | os.PathLike[str] | None = None,
    names: str | os.PathLike[str] | None = None,
    templates: str | os.PathLike[str] | None = None,
    use_cache: bool = True,
    send_unreviewed: bool = False,
) -> Results:
    """Search a results folder for a recipe, as `piiaudit fix` does, and return its audit on fresh names.

    Where no recipe keeps to the policy by estimate, the `AuditError` describes the closest. Nobody is asked first.
    """
    audit = Audit.open(Path(folder))
    settings = audit.settings.model_dump()
    if policy:
        settings["policy"] = _limits_of(policy)
    results = AuditResults(audit, checked(setup.Settings, settings, "fix_audit"))
    session = FixSession(results, access_to_results(Path(folder), audit), use_cache=use_cache)
    inputs = SearchInputs.from_paths(deny_list, names, templates)
    holdout = session.make_holdout(inputs)

    further_plan = session.plan_further_maskers([*session.unsearched_specs(), *_as_list(maskers)])
    if further_plan is not None:
        _check_sending(further_plan, send_unreviewed)
        session = session.including(_carry_out(session.save_further_maskers(further_plan)))

    search = session.search(holdout, inputs)
    best = search.best[0]
    reason_to_stop = wording.headline(search) if best.outlook == "over a limit" else session.validation_obstacle(best)
    if reason_to_stop:
        raise InputError(f"{reason_to_stop} The recipe: {wording.recipe_sentence(search, best.recipe)}")

    planned = session.plan_validation(search, best)
    _check_sending(planned.plan, send_unreviewed)
    run = session.save_validation(planned, session.masker_to_compare_with())
    return Results(AuditResults(_carry_out(run)))


def _as_list(values: str | Sequence[str]) -> Sequence[str]:
    """Let a single string stand for a list of one."""
    return [values] if isinstance(values, str) else values


def _limits_of(policy: Policy | Mapping[str, float]) -> Mapping[str, float]:
    """Let a plain mapping of limits stand for a policy."""
    return policy.model_dump() if isinstance(policy, Policy) else policy


def _check_sending(plan: Plan, send_unreviewed: bool) -> None:
    if plan.sends_unreviewed and not send_unreviewed:
        raise InputError(f"{unreviewed(plan.templates)} Nothing was sent. Review them, or pass send_unreviewed=True.")


def _carry_out(run: Run) -> Audit:
    # A masker that answers nothing has no verdict, and the others keep theirs.
    with suppress(runner.NoAnswersError), working(run) as job:
        study_of(run).work(run, job, None)
    return Audit.of(run)


def open_audit(path: str | os.PathLike[str]) -> Results:
    """Open an audit file, or the folder of a run. No masker runs."""
    return Results(AuditResults(Audit.open(Path(path))))


def make_templates(
    messages: str | os.PathLike[str],
    out: str | os.PathLike[str],
    names: str | os.PathLike[str] | None = None,
    maskers: str | Sequence[str] | None = None,
    *,
    sample: int = USUAL_SIZE,
    seed: int = 0,
    split: str | Sequence[str] | None = None,
    reading: Mapping[str, Any] | None = None,
    columns: Mapping[str, Any] | None = None,
) -> list[str]:
    """Write what `piiaudit templates` writes, and return what it says. `columns` is for the file of `names`."""
    own = listed_names(os.fspath(names), checked(Columns, dict(columns or {}), "make_templates")) if names else []
    search = SampleOptions(own, [maskers] if isinstance(maskers, str) else maskers, sample, seed)
    choices = checked(MessageChoices, dict(reading or {}), "make_templates")
    said = convert(Path(messages), Path(out), choices, search, [split] if isinstance(split, str) else split)
    return [*said, MAY_HOLD_NAMES]
