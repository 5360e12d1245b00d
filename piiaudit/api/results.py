"""The library's classes: the limits that a masker must keep, and the results of an audit."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from piiaudit.audit import setup
from piiaudit.audit.as_written.account import match_sentences
from piiaudit.audit.plan import check_grouping
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.exposure import exposed_table
from piiaudit.audit.setup import Scope
from piiaudit.audit.views import summary
from piiaudit.audit.views.tables import with_people
from piiaudit.corpus.model import NO_GROUPING, Unit
from piiaudit.engine import result_files
from piiaudit.engine.overwriting import input_paths
from piiaudit.engine.results_folder import ResultsFolder
from piiaudit.errors import InputError, OverwriteError
from piiaudit.inputs.names.reading import NameReading
from piiaudit.records import as_input_error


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
    """The results of a name audit, as `run_audit`, `audit_messages`, `fix_audit` and `open_audit` return them.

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

    def reading(self) -> NameReading | None:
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

    def matches(self) -> dict[str, Any]:
        """Tell how the people were matched to real messages.

        Returns:
            Counts such as `messages`, `matched_messages`, `people`, `matched_people` and `too_long`, with an `account`
            of them in sentences. It is empty for an audit of templates.

        Example:
            >>> import piiaudit
            >>> matches = piiaudit.audit_messages("release.csv", "people.csv", redacted="redacted").matches()
            >>> matches["account"][0]
            'Found 5 of 6 people in 5 of 6 messages.'
        """
        counts = self._results.audit.plan.matches
        return counts.model_dump(mode="json") | {"account": match_sentences(counts)} if counts else {}

    def exposed(self) -> pd.DataFrame:
        """Return every mention of a person that stays visible in real messages, as in exposed.csv.

        Returns:
            A row for each masker and visible mention, with `masker`, `name` (as listed), `message` (its id, file or
            row), and `start` and `end`, which count the characters of the original from 0. It quotes no message.

        Raises:
            AuditError: If the audit is of templates, in which no real person can be exposed.

        Example:
            >>> import piiaudit
            >>> exposed = piiaudit.audit_messages("release.csv", "people.csv", redacted="redacted").exposed()
            >>> exposed.loc[exposed["name"] == "Adaeze Okafor", ["message", "start", "end"]].to_numpy().tolist()
            [['T1', 56, 62]]
        """
        return exposed_table(self._results)

    def possibly_visible(self) -> pd.DataFrame:
        """Look for names that no list gives, and that stay visible in real messages, as in possibly-visible.csv.

        This is slow, and reads a sample of over 2 million characters. The words are guesses, and are in no rate.

        Returns:
            A row for each masker and place, with `masker`, `word`, `count` (the word's places), `message`, `start`,
            `end` and `found_by`. The commonest words come first.

        Raises:
            AuditError: If the audit is of templates, or its messages' text is not on this machine.

        Example:
            >>> import piiaudit
            >>> results = piiaudit.audit_messages("release.csv", "people.csv", redacted="redacted")
            >>> words = results.possibly_visible()["word"].unique()
        """
        from piiaudit.audit.results.possibly_visible import possibly_visible  # loads the finders

        return possibly_visible(self._with_saved_text()).table

    def _with_saved_text(self) -> AuditResults:
        results = self._results
        return AuditResults(results.audit.with_saved_text(), results.settings)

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

    def save(self, folder: str | os.PathLike[str], *, with_text: bool = False, with_names: bool = True) -> None:
        """Write the files that `piiaudit run` writes, the report included.

        The results that `fix_audit` returns also write the recipe, and the hand-over for the engineers.

        Args:
            folder: Where to write. It is made if need be. Earlier results in it are replaced, and other files stay.
            with_text: Whether the files may hold the text of real messages. By default none does.
            with_names: If false, report.html, tables.xlsx and summary.json are without names, as with `--no-names`.
                The other files still hold them.

        Raises:
            AuditError: If the folder cannot be written, or a file would replace an input of the audit, a file that
                piiaudit did not write, or one that has been edited since.

        Example:
            >>> import piiaudit
            >>> piiaudit.open_audit("results").save("copy")
        """
        from piiaudit.fix.output import output_for  # loads the libraries for charts and workbooks

        results = self._with_saved_text() if with_text else self._results
        if with_text and results.audit.templates.text_withheld:
            raise InputError("The messages' text is only with the saved audit, which is not here. Leave out with_text.")
        audit = results.audit
        validation = audit.header.validation
        if validation and result_files.read_summary_file(Path(folder)).get("id") == validation.before.audit:
            raise OverwriteError(
                f"{folder} holds the audit itself, which the validation must not replace. Name another."
            )
        out = ResultsFolder(Path(folder), input_paths(audit.setup.sources(), audit.setup.maskers))
        out.check(result_files.AUDIT)
        with out.publishing(audit.header.id) as scratch:
            filed = results if with_names else results.without_names()
            replace(output_for(filed), with_text=with_text).write(scratch)
