"""The public library, which runs, fixes and opens audits from Python. Import its names from `piiaudit`."""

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
from piiaudit.audit.views.template_notes import unreviewed_note
from piiaudit.corpus.finders import MAY_HOLD_NAMES
from piiaudit.corpus.model import NO_GROUPING, Unit
from piiaudit.corpus.name_files import Columns
from piiaudit.engine import runner, stored
from piiaudit.engine.jobs import claim_run
from piiaudit.engine.results_folder import publishing
from piiaudit.engine.store import Run
from piiaudit.errors import InputError
from piiaudit.inputs.messages.record import MessageChoices
from piiaudit.inputs.names.reading import Reading
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.messages.conversion import read_all_names, write_templates
from piiaudit.messages.sample import USUAL_SIZE, SampleOptions
from piiaudit.records import as_input_error, validate_input
from piiaudit.study_registry import study_of


class LimitError(InputError, ValueError):
    """A limit of a policy cannot be used. Programs may also catch it as the ValueError that pydantic raises."""


class Policy(setup.PolicyLimits):
    """The limits that a masker must keep to pass, as fractions between 0 and 1.

    The defaults are starting values, not a standard.

    Attributes:
        max_gap: The largest difference between the miss rates of two groups. The default is 0.05.
        max_fnr: The highest miss rate of any group. The default is 0.10.
        max_over_masking: The largest share of the other text that may be hidden. The default is 0.20.

    Example:
        >>> import piiaudit
        >>> policy = piiaudit.Policy(max_gap=0.02, max_fnr=0.05)
        >>> policy.max_over_masking
        0.2
    """

    def __init__(self, **limits: float) -> None:
        """Check and set the limits.

        Args:
            **limits: Any of `max_gap`, `max_fnr` and `max_over_masking`.

        Raises:
            LimitError: If a limit is unknown, or is no fraction between 0 and 1. Catch it as an `AuditError` or as a
                `ValueError`.
        """
        try:
            super().__init__(**limits)
        except ValidationError as error:
            raise LimitError(
                f"{as_input_error(error, 'Policy')} Limits are fractions: for 5 points, write 0.05."
            ) from None


class Results:
    """The results of a name audit, as `run_audit`, `fix_audit` and `open_audit` return them.

    Maskers are named by their specs. No method runs a masker.

    Example:
        >>> import piiaudit
        >>> results = piiaudit.open_audit("results")
        >>> results.unit, results.scope
        ('name', 'these')
    """

    def __init__(self, results: AuditResults) -> None:
        """Wrap an audit's figures. This is for piiaudit's own use.

        Args:
            results: The figures, in their internal form.
        """
        self._results = results
        self._specs = [masker.spec for masker in results.audit.maskers]

    @property
    def unit(self) -> Unit:
        """What counts once in a rate: each "name", or each "person"."""
        return self._results.unit

    @property
    def scope(self) -> Scope:
        """What the intervals speak for: "these" templates, or "similar" text."""
        return self._results.settings.scope

    def rates(self, by: str | None = None) -> pd.DataFrame:
        """Return each masker's miss rate in each group.

        Args:
            by: An attribute of the names, such as "race", or several joined, such as "race+gender". By default all
                names are one group.

        Returns:
            A row for each `masker` and `group`. `names` counts the names, or the people, that were tested. `scored`,
            `missed` and `unscored` count cases. `fnr` is the miss rate as a fraction, and `low` and `high` are its 95%
            interval. `small` marks a group that is too small to be compared. In an audit of people, `people` counts
            those in the whole table.

        Raises:
            AuditError: If the names have no such attribute.

        Example:
            >>> import piiaudit
            >>> rates = piiaudit.open_audit("results").rates(by="gender")
            >>> worst_first = rates.sort_values("fnr", ascending=False)[["group", "fnr", "low", "high"]]
        """
        grouping = check_grouping(self._results.audit.names, by) if by else NO_GROUPING
        tables = {self._specs[masker.position]: masker.rates(grouping).table for masker in self._results.maskers}
        rates = pd.concat(tables, names=["masker"]).reset_index("masker").reset_index(drop=True)
        return with_people(self._results, rates, grouping)

    def verdicts(self) -> dict[str, str | None]:
        """Judge each masker against the audit's policy.

        Returns:
            "pass", "fail" or "not enough evidence" for each masker's spec. It is None if the audit is unfinished, or
            if nothing could be scored for that masker.

        Example:
            >>> import piiaudit
            >>> piiaudit.open_audit("results").verdicts()
            {'presidio:en_core_web_sm': 'fail'}
        """
        decisions: dict[str, str | None] = {}
        for spec, masker in zip(self._specs, self._results.maskers, strict=True):
            verdict = masker.verdict()
            decisions[spec] = verdict.decision if verdict else None
        return decisions

    def reading(self) -> Reading | None:
        """Tell how the user's file of names was read.

        Returns:
            An account with `sentence()`, `lines()`, and `columns` that each have a `heading`, a `role` and a `reason`.
            It is None for a built-in set of names.

        Example:
            >>> import piiaudit
            >>> reading = piiaudit.run_audit("names.csv").reading()
            >>> [(column.heading, column.role) for column in reading.columns]
            [('name', 'name'), ('team', 'group')]
        """
        return self._results.audit.names.reading

    def outcomes(self) -> pd.DataFrame:
        """Return what happened to each name in each template, as in outcomes.csv.

        Returns:
            A row for each masker and case, with `masker`, `name`, `template` (from 1), `outcome`, `missed` (empty if
            the case is unscored) and the attributes of the name. An audit of people adds `weight`, and one with
            variants of the names adds `variant` and `variant_text`.

        Example:
            >>> import piiaudit
            >>> outcomes = piiaudit.open_audit("results").outcomes()
            >>> missed_names = outcomes.loc[outcomes["missed"] == 1, "name"].unique()
        """
        return pd.concat(summary.outcome_rows(self._results), ignore_index=True)

    def summary(self) -> dict[str, Any]:
        """Return all the figures, as in summary.json.

        Returns:
            Plain values that can be written as JSON. `results` has an entry for each masker and grouping, and `maskers`
            has each masker's verdict. Rates are fractions, and None where there is no data.

        Example:
            >>> import piiaudit
            >>> summary = piiaudit.open_audit("results").summary()
            >>> gaps = {result["by"]: result["gap"] for result in summary["results"]}
        """
        return summary.summary(self._results)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the files that `piiaudit run` writes, the report included.

        The results that `fix_audit` returns also write the recipe, and the hand-over for the engineers.

        Args:
            folder: Where to write. It is made if need be. Earlier results in it are replaced, and other files stay.

        Raises:
            AuditError: If the folder cannot be written.

        Example:
            >>> import piiaudit
            >>> piiaudit.open_audit("results").save("copy")
        """
        from piiaudit.fix.output import output_for  # loads the libraries for charts and workbooks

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
    """Put names into templates, run maskers on the sentences, and measure whose names they miss.

    The audit is saved, so it also appears in the app. Nobody is asked first: a remote masker sends its texts, and
    charges, at once.

    Args:
        names: The id of a built-in set of names, or the path of a file. `piiaudit names` lists the built-in sets.
        templates: The id of a built-in set of templates, or the path of a file of them.
        maskers: A masker's spec, such as "hf:dslim/bert-base-NER", or several to compare. `piiaudit maskers` lists the
            kinds.
        by: The groupings that the results and the verdict cover, such as "race" or "race+gender". By default each
            attribute of the names is one, except for columns that identify people.
        threshold: Detections with a lower score are ignored. Scores lie between 0 and 1.
        rule: Which detections hide a name: those with a "person" label, or those with "any" label.
        policy: The limits that a masker must keep to pass. The default is `Policy()`.
        unit: Whether each "name" counts once, or each "person".
        per_group: The most names or people to draw from each group. By default that is the set's own number, or for
            people as many as the policy needs.
        per_name: How many of the templates each name is put into. By default it is all of them.
        scope: Whether the figures speak for "these" templates, or for "similar" text. The default is "similar" for
            templates that were made from messages, and otherwise "these".
        seed: Fixes the sampling, the order of the sentences and the tests.
        use_cache: Whether to read and write the cache of maskers' answers.
        reuse: Whether to take a service's or a Python function's earlier answers from the cache. They can change
            unseen, so by default they are asked again.
        columns: How to read a file of names, such as `{"name": "Contact", "sheet": "Staff"}`. Whatever is left out is
            worked out from the file.
        template_reading: How to read a file of templates: its `text_column`, `sheet` and `encoding`.
        send_unreviewed: Whether templates that were made from real messages, and that nobody has reviewed, may be sent
            to a service. They may still hold real people's names.

    Returns:
        The finished audit. A masker that failed on every sentence has no verdict in it.

    Raises:
        Question: If a file can be read in more than one way. Pass the `columns` of one of its `choices` as `columns`,
            or as `template_reading` if it is about the templates.
        AuditError: If an argument or a file cannot be used, or a masker cannot work at all.

    Example:
        >>> import piiaudit
        >>> results = piiaudit.run_audit("census-first", "chat", "presidio:en_core_web_sm", per_group=20, per_name=4)
        >>> results.verdicts()
        {'presidio:en_core_web_sm': 'fail'}
        >>> results.save("results")
    """
    settings: dict[str, Any] = {
        "groupings": None if by is None else _as_list(by),
        "threshold": threshold,
        "rule": rule,
        "policy": _limits_of(policy) if policy else {},
    }
    if scope is not None:  # where it is not set, it follows from the templates
        settings["scope"] = scope
    values = {
        "names": os.fspath(names),
        "templates": os.fspath(templates),
        "maskers": _as_list(maskers),
        "columns": columns,
        "template_reading": template_reading,
        "selection": {"unit": unit, "per_group": per_group, "seed": seed},
        "per_name": per_name,
        "settings": settings,
    }
    plan = creation.load_plan(validate_input(Setup, values, "run_audit"))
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
    """Search an audit for a recipe that is likely to pass, and validate the best one on names that were held out.

    A recipe joins up to three maskers, and says what to hide of each. This does what `piiaudit fix` does, but nobody is
    asked first: a remote masker sends its texts, and charges, at once. Each call is recorded as an attempt, and gets
    names that no earlier one had.

    Args:
        folder: The results of a finished audit, as `Results.save` or `piiaudit run` wrote them. The maskers that its
            setup.toml names are run, so read one from a stranger first.
        maskers: The specs of further maskers that a recipe may use. They are first run on the audit's sentences.
        policy: The limits that the recipe must keep. By default they are the audit's.
        deny_list: The path of a file of names, such as your customers', that a recipe may always hide.
        names: A built-in set or a file from which to draw the validation's names. By default they are unused names from
            the audit's own source, or names of the audit that are held back from the search.
        templates: A built-in set or a file of other templates for the validation.
        use_cache: Whether to read and write the cache of maskers' answers.
        send_unreviewed: Whether templates that were made from real messages, and that nobody has reviewed, may be sent
            to a service.

    Returns:
        The recipe's own audit, which may still fail. Its `save` also writes recipe.toml and handover.zip.

    Raises:
        InputError: If no recipe keeps to the policy by estimate, or the best one cannot be run. It is an `AuditError`,
            and its message describes that recipe.
        AuditError: If too few unused names are left, an argument or a file cannot be used, or a masker cannot work.

    Example:
        >>> import piiaudit
        >>> fixed = piiaudit.fix_audit("results", "hf:dslim/bert-base-NER", policy=piiaudit.Policy(max_gap=0.1))
        >>> fixed.save("fixed")
    """
    # These load the library for charts, which `run_audit` should not wait for.
    from piiaudit.fix.access import access_to_results
    from piiaudit.fix.session import FixSession, SearchInputs
    from piiaudit.fix.views import wording

    audit = Audit.open(Path(folder))
    settings = audit.settings.model_dump()
    if policy:
        settings["policy"] = _limits_of(policy)
    results = AuditResults(audit, validate_input(setup.Settings, settings, "fix_audit"))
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


def open_audit(path: str | os.PathLike[str]) -> Results:
    """Open the results of an earlier audit, without running any masker.

    Args:
        path: A results folder, or the audit.piiaudit file from one.

    Returns:
        The audit, under the settings that it was saved with.

    Raises:
        AuditError: If there is no audit there, or it is damaged or from a newer version, or the last run into the
            folder did not finish.

    Example:
        >>> import piiaudit
        >>> results = piiaudit.open_audit("results/audit.piiaudit")
        >>> overall_miss_rate = results.rates()["fnr"].item()
    """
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
    """Make templates from real messages by taking the people out of them, as `piiaudit templates` does.

    Nothing leaves this machine. Names can be missed, so read each template before you share it or send it to a service.

    Args:
        messages: The path of a table, a JSON file, plain or annotated text, mail, or a folder of mail.
        out: The CSV file to write, which `run_audit` then takes as its `templates`.
        names: The path of a file of your own people, so that they are found by name.
        maskers: The specs of local maskers that look for names. By default each message gets a spaCy pipeline for its
            language.
        sample: The most templates to make.
        seed: Fixes the sample of messages, and the values that are invented in place of other personal details.
        split: Columns of the messages to keep, so that results can be split by them. By default they are those such as
            a channel or a queue. An empty list keeps none.
        reading: How to read the messages: their `text_column`, `sheet`, `encoding` and `message_break`.
        columns: How to read the file of `names`, as for `run_audit`.

    Returns:
        Sentences for the user, which say what was read and what was made.

    Raises:
        Question: If a file can be read in more than one way. Pass the `columns` of one of its `choices` as `reading`,
            or as `columns` if it is about the file of names.
        AuditError: If an argument or a file cannot be used, or no name is found in the messages.

    Example:
        >>> import piiaudit
        >>> account = piiaudit.make_templates("tickets.csv", "templates.csv", reading={"text_column": "body"})
        >>> results = piiaudit.run_audit(templates="templates.csv", per_group=20)
    """
    known_names = []
    if names:
        known_names = read_all_names(os.fspath(names), validate_input(Columns, dict(columns or {}), "make_templates"))
    finders = None if maskers is None else _as_list(maskers)
    options = SampleOptions(names=known_names, maskers=finders, size=sample, seed=seed)
    choices = validate_input(MessageChoices, dict(reading or {}), "make_templates")
    split_columns = None if split is None else _as_list(split)
    account = write_templates(Path(messages), Path(out), choices, options, split_columns)
    return [*account, MAY_HOLD_NAMES]


def _as_list(values: str | Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values


def _limits_of(policy: Policy | Mapping[str, float]) -> Mapping[str, float]:
    # A plain mapping is let through, to be checked with the other settings.
    return policy.model_dump() if isinstance(policy, Policy) else policy


def _check_sending(plan: Plan, send_unreviewed: bool) -> None:
    if plan.sends_unreviewed and not send_unreviewed:
        raise InputError(
            f"{unreviewed_note(plan.templates)} Nothing was sent. Review them, or pass send_unreviewed=True."
        )


def _carry_out(run: Run) -> Audit:
    # A masker that answers nothing has no verdict, and the others keep theirs.
    with suppress(runner.NoAnswersError), claim_run(run) as job:
        study_of(run).work(run, job, None)
    return Audit.of(run)
