"""The steps of a fix, from an audit to a saved validation, as the library, the command and the app all take them."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from piiaudit.audit import creation
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.sanitised_audit import SanitisedAudit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import ADDS_TO, MEETING_NOTES, NAMES_IN_NOTES
from piiaudit.audit.views.forecast import cannot_pass_warning
from piiaudit.corpus import catalog
from piiaudit.engine import store, stored, uploads
from piiaudit.engine.store import Run
from piiaudit.engine.study import NAME_AUDIT
from piiaudit.errors import InputError
from piiaudit.fix import attempts, handover, holdout_training, validation
from piiaudit.fix.access import AuditAccess, access_to_results, runnable_specs
from piiaudit.fix.attempts import AttemptEntry
from piiaudit.fix.available_maskers import AvailableMasker, masker_key, maskers_of, promising_maskers
from piiaudit.fix.candidates import Candidate
from piiaudit.fix.deny_lists import with_name_parts, without_tested_people
from piiaudit.fix.holdout import Holdout
from piiaudit.fix.holdout_messages import hold_back_messages
from piiaudit.fix.holdout_names import holdout_source
from piiaudit.fix.holdout_templates import make_holdout
from piiaudit.fix.recipe_files import recipe_files
from piiaudit.fix.search import RecipeSearch
from piiaudit.fix.searched_cases import searched_cases, sentences_of
from piiaudit.fix.validation import CannotPassError, PlannedValidation
from piiaudit.inputs.flags import DENY_LIST_KIND
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Reading, attaching
from piiaudit.maskers.languages import fit_to_languages, join_language_specs
from piiaudit.maskers.recipe import masker as recipe_masker
from piiaudit.maskers.recipe.file import FILE_NAME as RECIPE_FILE
from piiaudit.maskers.redacted import is_release
from piiaudit.maskers.spec import Spec
from piiaudit.messages.conversion import read_all_names
from piiaudit.presentation.wording import plural
from piiaudit.records import validate_input


@dataclass(frozen=True)
class SearchInputs:
    """What a user can give a search beyond the audit and further maskers."""

    deny_list: tuple[str, ...] = ()
    # Other names for the validation, as a built-in set's id or a file's path, and how to read that file.
    names: str | None = None
    columns: ReadingOptions | None = None
    # Other templates for the validation, likewise.
    templates: str | None = None
    template_reading: ReadingOptions | None = None

    @classmethod
    def from_paths(
        cls,
        deny_list: str | os.PathLike[str] | None,
        names: str | os.PathLike[str] | None,
        templates: str | os.PathLike[str] | None,
        *,
        deny_list_reading: Mapping[str, Any] | None = None,
        columns: Mapping[str, Any] | None = None,
        template_reading: Mapping[str, Any] | None = None,
    ) -> "SearchInputs":
        """Take the options as the command and the library get them, and read the deny list."""
        deny_options = _reading_options(deny_list_reading, deny_list, "a deny list")
        with attaching(Reading(kind=DENY_LIST_KIND)):
            always_hidden = read_all_names(str(Path(deny_list).absolute()), deny_options) if deny_list else []
        return cls(
            deny_list=tuple(always_hidden),
            names=os.fspath(names) if names else None,
            columns=_reading_options(columns, names, "a file of names"),
            templates=os.fspath(templates) if templates else None,
            template_reading=_reading_options(template_reading, templates, "a file of templates"),
        )


def _reading_options(
    given: Mapping[str, Any] | None, path: str | os.PathLike[str] | None, what: str
) -> ReadingOptions | None:
    """Check the options for reading one of the files, and refuse them if there is no such file."""
    if not given:
        return None
    if not path or os.fspath(path) in catalog.NAME_SETS:
        raise InputError(f"The option {next(iter(given))} is about {what}, but none is given. Leave it out.")
    return validate_input(ReadingOptions, dict(given), "The options")


class OutdatedModelError(InputError):
    """A model was trained on names or text that a validation would now get."""

    def __init__(self) -> None:
        super().__init__(
            "The trained model is left out. Since its training, an attempt or a changed setting has given the "
            "validation other names or texts, and the model has learned some of them. Train again to use one."
        )


@dataclass(frozen=True, eq=False)
class FixSession:
    """An audit that needs a fix, with every step towards one.

    The session plans and saves runs, but never carries one out: its caller asks the user first, and then runs it in
    the foreground or as a job. The steps are:

    1. `make_holdout`, which goes first so that bad input is refused before any masker is paid for;
    2. for further maskers, `plan_further_maskers`, `save_further_maskers`, the run, and `including`;
    3. for a trained model, the functions of `training_steps`, the run, and `with_model`;
    4. `search`;
    5. unless there is a `validation_obstacle`, `plan_validation`, `save_validation`, and the run.
    """

    # The audit under the settings of the search, which may differ from those that it was run with.
    results: AuditResults
    access: AuditAccess
    use_cache: bool = True
    # Saved audits of further maskers on the same sentences.
    added_audits: tuple[Audit, ...] = ()
    # Whether the findings and the validation's files may show names. The search itself always needs them.
    with_names: bool = True
    trained_masker: AvailableMasker | None = None

    def __post_init__(self) -> None:
        if self.audit.header.validation:
            raise InputError(
                f"{self.access.label} is the validation of a fix, and searching its names would use them twice. For "
                "another attempt, give the folder of the first audit again."
            )
        if not self.results.complete:
            raise InputError("This audit has not finished. Resume it first.")
        if self.audit.templates.text_withheld:
            raise InputError(
                "A fix needs the text of the messages. Results hold none, and the saved audit that has it is not here: "
                "it was deleted, or made on another machine. Look for the fix where the audit is saved, or run the "
                "audit again from the messages, with `piiaudit run --config setup.toml`."
            )
        self.audit.setup.model_copy(update={"settings": self.results.settings}).check_closed_list()

    @classmethod
    def of_results(cls, path: Path, results: AuditResults, *, use_cache: bool = True) -> "FixSession":
        """Start a fix for results that were opened from `path`. Real messages get their text from the saved audit."""
        named = results.named()
        if not named.audit.header.validation:
            named = AuditResults(named.audit.with_saved_text(), named.settings)
        return cls(named, access_to_results(path, named.audit), use_cache=use_cache, with_names=results.with_names)

    @property
    def audit(self) -> Audit:
        return self.results.audit

    def earlier_attempts(self) -> list[AttemptEntry]:
        """Return the validations that have been started so far, oldest first."""
        return self.access.read_attempts()

    @cached_property
    def available_maskers(self) -> list[AvailableMasker]:
        """The maskers with stored detections, each once. One that was added stands in for the audit's own."""
        maskers = maskers_of(self.audit, self.access.masker_specs)
        for audit in self.added_audits:
            assert isinstance(audit.source, Run)
            maskers += maskers_of(audit, runnable_specs(audit.source))
        if self.trained_masker:
            maskers.append(self.trained_masker)
        return list({masker_key(masker.record): masker for masker in maskers}.values())

    @property
    def has_only_redacted_output(self) -> bool:
        """Whether there is nothing to search, since a finished release cannot be a step of a recipe."""
        maskers = self.available_maskers
        return bool(maskers) and all(is_release(masker.record.spec) for masker in maskers)

    def unsearched_specs(self) -> list[str]:
        """Return the user's own maskers that have no detections yet: a recipe's parts, and any new to setup.toml."""
        recipes = [spec for spec in self.access.masker_specs if spec and recipe_masker.is_recipe(spec)]
        return self._not_yet_available([*recipes, *self.access.unaudited_specs])

    def suggested_specs(self) -> list[str]:
        """Return local maskers that are worth adding, the most promising first."""
        present = {masker.record.spec for masker in self.available_maskers}
        return [spec for spec in promising_maskers(self.audit.plan) if spec not in present]

    def plan_further_maskers(self, specs: Sequence[str]) -> Plan | None:
        """Plan to run these maskers on the audit's sentences, or return None if all are available already."""
        new_specs = self._not_yet_available(join_language_specs(specs))
        if not new_specs:
            return None
        plan = self.audit.plan
        languages = [template.language for template in plan.templates.templates]
        maskers = tuple(dict.fromkeys(fit_to_languages(new_specs, languages)))
        settings = self.results.settings
        tests = len(maskers) * max(1, len(settings.groupings or ()))
        changes = {"maskers": maskers, "settings": settings.model_copy(update={"tests": tests})}
        return replace(plan, setup=validation.without_release(plan.setup).model_copy(update=changes))

    def save_further_maskers(self, plan: Plan) -> Run:
        """Save a plan from `plan_further_maskers` as a run that belongs to this audit."""
        run = creation.create_audit(plan, owner=self.access.owner, use_cache=self.use_cache, adds_to=self.audit_id)
        self.tie_to_audit(run)
        return run

    def further_masker_runs(self) -> list[Run]:
        """Return all runs that `save_further_maskers` has saved for this audit, finished or not, oldest first."""
        newest_first = store.list_runs(self.access.owner, NAME_AUDIT)
        return [run for run in reversed(newest_first) if run.get(ADDS_TO) == self.audit_id]

    def including(self, *audits: Audit) -> "FixSession":
        """Return a session in which the maskers of these saved audits are available too."""
        return replace(self, added_audits=(*self.added_audits, *audits))

    def with_model(self, trained_masker: AvailableMasker | None) -> "FixSession":
        """Return a session in which this trained model is available, and no other."""
        return replace(self, trained_masker=trained_masker)

    def make_holdout(self, inputs: SearchInputs, *, for_training: bool = False) -> Holdout:
        """Set aside names and text that neither the search nor an earlier attempt gets.

        A session with a trained model always needs the holdout `for_training`.
        """
        for_training |= self.trained_masker is not None
        earlier = self.earlier_attempts()
        holdout = replace(self._holdout_after(earlier, inputs, for_training), attempts_before=len(earlier))
        return holdout_training.with_training_part(holdout) if for_training else holdout

    def _holdout_after(self, earlier: Sequence[AttemptEntry], inputs: SearchInputs, for_training: bool) -> Holdout:
        plan = self.audit.plan
        settings = self.results.settings
        if plan.as_written:
            if inputs.names or inputs.templates:
                raise InputError(
                    "A fix for real messages is validated on those of them that are held back, so it takes no other "
                    "names or templates. To try a recipe on further messages, audit them with it."
                )
            used_digests = {digest for entry in earlier for digest in entry.messages}
            return hold_back_messages(plan, settings, used_digests)
        groupings = settings.groupings or ()
        source = holdout_source(plan, groupings, self.access.names_location, inputs.names, inputs.columns)
        other_templates = None
        if inputs.templates:
            other_templates = catalog.load_templates(inputs.templates, choices=inputs.template_reading)
        earlier_names = [entry.table for entry in earlier]
        return make_holdout(plan, settings, source, earlier_names, other_templates, for_training=for_training)

    def search(self, holdout: Holdout, inputs: SearchInputs) -> RecipeSearch:
        """Search for recipes.

        A masker that cannot answer for new sentences is left out, since no recipe with it could be validated. But
        somebody else's audit, or one with only such maskers, is still searched whole, to show what would help.
        """
        model = self.trained_masker.trained if self.trained_masker else None
        if model and not holdout_training.suits(model, holdout, sentences_of(searched_cases(self.audit, holdout))):
            raise OutdatedModelError
        maskers = [masker for masker in self.available_maskers if masker.spec]
        if not (maskers and self.access.may_run_maskers):
            maskers = [masker for masker in self.available_maskers if not is_release(masker.record.spec)]
        left_out = [masker for masker in self.available_maskers if masker not in maskers]
        return RecipeSearch(self.audit, maskers, holdout, with_name_parts(inputs.deny_list), left_out)

    def masker_to_compare_with(self) -> MaskerResults:
        """Return the first masker that needs a fix, since people list first the one that they run."""
        for masker in self.results.maskers:
            verdict = masker.verdict()
            if verdict and verdict.decision != "pass":
                return masker
        return self.results.maskers[0]

    def validation_obstacle(self, candidate: Candidate) -> str | None:
        """Say why a candidate cannot be validated, or return None if it can."""
        if self.access.is_search_only:
            return (
                "The maskers of an audit file are never run: to validate it, give the folder that `piiaudit run` wrote."
            )
        if not all(masker.spec for masker in candidate.recipe.maskers):
            return "Its maskers cannot be run on fresh text."
        return None

    def plan_validation(
        self, search: RecipeSearch, candidate: Candidate, may_copy: Callable[[Path], bool] = Path.is_file
    ) -> PlannedValidation:
        """Size a candidate's validation and draw its names, which stay unspent until it is saved.

        `may_copy` says which of the maskers' files may go into the recipe's folder, and so into the hand-over.
        """
        recipe = candidate.recipe
        plan = validation.design(search, candidate)
        if recipe.trained_model and holdout_training.of_plan(plan).were_learned_by(recipe.trained_model):
            raise OutdatedModelError
        too_small = cannot_pass_warning(plan, with_flags=False, subject="the validation")
        if too_small:
            raise CannotPassError(f"{too_small} It was not started, so no {plural(plan.names.unit)} are used up.")
        reduced_list = None
        if recipe.uses_deny_list and not search.settings.closed_list:
            reduced_list = without_tested_people(search.deny_list, plan, widens=recipe.whole_words)
        folder = uploads.Drafts(self.access.owner).put_together(recipe_files(search, recipe, may_copy, reduced_list))
        plan = validation.with_recipe(plan, f"recipe:{folder / RECIPE_FILE}", reduced_list)
        return PlannedValidation(search, candidate, plan, reduced_list)

    def save_validation(self, planned: PlannedValidation, before: MaskerResults) -> Run:
        """Save a validation as a run. `before` is the audit's masker that its report compares with.

        The attempt is recorded at once, so that one which is given up counts too.
        """
        with FileLock(store.owner_folder("attempts", self.access.owner) / ".lock", mode=0o600):
            if len(self.earlier_attempts()) != planned.search.holdout.attempts_before:
                raise InputError(
                    "Another attempt at this fix has started in the meantime, and has taken the same fresh names. "
                    "Nothing was run. See how that one ends, and then try again if need be."
                )
            return self._save_validation(planned, before)

    def _save_validation(self, planned: PlannedValidation, before: MaskerResults) -> Run:
        owner = self.access.owner
        earlier = [entry.with_verdict(owner) for entry in self.earlier_attempts()]
        record = validation.validation_record(planned, before, [entry.attempt for entry in earlier])
        run = creation.create_audit(planned.plan, owner=owner, use_cache=self.use_cache, validation=record)
        self.tie_to_audit(run)
        self._copy_notes(run)
        if planned.reduced_list:
            run.put(handover.WHOLE_DENY_LIST, planned.search.deny_list)
        attempts.record(self.access.attempt_folders, [*earlier, AttemptEntry.of(self.audit.plan, Audit.of(run))])
        return run

    def _copy_notes(self, run: Run) -> None:
        """A validation gets the first audit's notes, so that they outlast that audit."""
        saved_run = self.access.saved_run
        notes = saved_run.get(MEETING_NOTES) if saved_run else self.audit.header.meeting_notes
        if notes:
            related_names = saved_run.get(NAMES_IN_NOTES) if saved_run else []
            run.put(NAMES_IN_NOTES, [*related_names, *SanitisedAudit(self.audit).private_words_in(notes)])
            run.put(MEETING_NOTES, notes)

    def tie_to_audit(self, run: Run) -> None:
        """A run on real messages holds their text, so it is deleted with the audit that they came from."""
        if self.audit.plan.as_written:
            run.put(stored.TEXT_FROM, self.audit_id)

    @property
    def audit_id(self) -> str:
        """The audit's id. A file of format 1 has none, so its key stands in."""
        return self.audit.header.id or attempts.audit_key(self.audit.plan)

    def _not_yet_available(self, specs: Sequence[str]) -> list[str]:
        """Return those of these maskers that must be run first. A recipe cannot hold another, so its parts count."""
        wanted = []
        for spec in specs:
            if recipe_masker.is_recipe(spec):
                wanted += recipe_masker.read_recipe_of(Spec.parse(spec)).specs(to_run=True)
            else:
                wanted.append(spec)
        available = {masker.spec for masker in self.available_maskers}
        return [spec for spec in dict.fromkeys(wanted) if spec not in available]
