"""Takes a fix session through its steps in the terminal: it asks, prints, and runs the maskers in the foreground."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass

from piiaudit.audit.commands.inputs import confirm_sending
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.gate import judge
from piiaudit.audit.results.sanitised_audit import SanitisedAudit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.sentences import Pieces
from piiaudit.audit.study import STUDY as AUDIT_STUDY
from piiaudit.audit.views import gate, unit_and_scope
from piiaudit.audit.views.trained_model import MAY_REMEMBER
from piiaudit.commands import common
from piiaudit.commands.execution import execute_run
from piiaudit.commands.sanitised_messages import sanitising_messages
from piiaudit.engine import result_files
from piiaudit.engine.results_folder import ResultsFolder
from piiaudit.engine.runner import NoAnswersError
from piiaudit.engine.stored import RUN_OPTIONS, RunOptions
from piiaudit.errors import InputError, OverwriteError
from piiaudit.fix import handover, training_steps
from piiaudit.fix.candidates import Candidate
from piiaudit.fix.examples import changed_sentences
from piiaudit.fix.recipe_files import recipe_files, without_local_paths
from piiaudit.fix.search import RecipeSearch
from piiaudit.fix.session import FixSession, SearchInputs
from piiaudit.fix.study import STUDY as VALIDATION_STUDY
from piiaudit.fix.training.study import STUDY as TRAINING_STUDY
from piiaudit.fix.training_steps import TrainingOptions
from piiaudit.fix.validation import CannotPassError, PlannedValidation
from piiaudit.fix.views import wording
from piiaudit.maskers.recipe.file import FILE_NAME, TRAINED_MODEL
from piiaudit.paths import write_files
from piiaudit.presentation.numbering import shown_path
from piiaudit.presentation.sanitising import sanitised_maskers


@dataclass(frozen=True)
class FixOptions:
    """The options of `piiaudit fix` that say what to run, and how."""

    out: ResultsFolder
    further_maskers: list[str]
    # None if no model is to be trained.
    training: TrainingOptions | None
    # Of the recipe that the user chose, from 1. Only a chosen one is validated although it is over a limit.
    recipe_number: int | None
    search_only: bool
    # Whether the results folder may hold the text of real messages.
    with_text: bool
    yes: bool
    scheduler: str | None


class _Printer:
    """Prints a search's findings. The search has the names, so without them each line is sanitised."""

    def __init__(self, session: FixSession) -> None:
        self.with_names = session.with_names
        self.shown: Callable[[str], str] = str
        if not session.with_names:
            numbering = SanitisedAudit(session.audit).numbering
            added = [record for audit in session.added_audits for record in sanitised_maskers(audit.maskers)]
            for number, record in enumerate(added, len(session.audit.maskers) + 1):
                numbering.masker(record, number)
            self.shown = numbering.sentence

    def __call__(self, *lines: str, style: str | None = None) -> None:
        common.console.print("\n".join(map(self.shown, lines)), style=style, soft_wrap=True)


def run_fix(session: FixSession, inputs: SearchInputs, options: FixOptions) -> int:
    """Search for a recipe, print the findings, validate the recipe if that is due, and return the exit status."""
    if options.with_text and not session.audit.plan.as_written:
        raise InputError("--with-text is for an audit of real messages. Leave it out.")
    _check_folder(session, inputs, options)
    if session.has_only_redacted_output and not (
        options.further_maskers or options.training or session.unsearched_specs()
    ):
        next_step, reason = wording.redacted_output_sentences(session.results.maskers[0])
        say = _Printer(session)
        say(next_step, style="bold")
        say(reason, f"Nothing was run. Try --train, or {_example_maskers(session)}.")
        return gate.EXIT_STATUS["fail"]
    with sanitising_messages(with_names=session.with_names):
        session, search = _search(session, inputs, options)
    say = _Printer(session)

    number = options.recipe_number or 1
    if number > len(search.best):
        raise InputError(f"--recipe takes a number from 1 to {len(search.best)}. --search-only lists the recipes.")
    candidate = search.best[number - 1]
    _print_recipes(search, say)
    _print_details(session, search, candidate, say)

    is_over_a_limit = candidate.outlook == "over a limit"
    if is_over_a_limit and options.recipe_number is None:
        say(_next_steps(session))
        return gate.EXIT_STATUS["fail"]

    reason_to_stop = session.validation_obstacle(candidate)
    if options.search_only and not reason_to_stop:
        reason_to_stop = "Leave out --search-only to validate it."
    if reason_to_stop:
        _write_recipe_alone(search, candidate, options.out, reason_to_stop, say)
        return gate.EXIT_STATUS["fail" if is_over_a_limit else "not enough evidence"]
    try:
        with sanitising_messages(with_names=session.with_names):
            planned = session.plan_validation(search, candidate)
    except CannotPassError as error:
        _write_recipe_alone(search, candidate, options.out, str(error), say)
        return gate.EXIT_STATUS["fail" if is_over_a_limit else "not enough evidence"]
    return _validate(session, planned, options, say)


def _search(session: FixSession, inputs: SearchInputs, options: FixOptions) -> tuple[FixSession, RecipeSearch]:
    """Run the further maskers and the training, and search. All input is checked before anything is run."""
    holdout = session.make_holdout(inputs, for_training=options.training is not None)
    training = None
    if options.training:
        training = training_steps.plan_training(session, holdout, options.training, session.masker_to_compare_with())
    session = _with_further_maskers(session, options)
    if training:
        run = training_steps.save_training(session, training)
        execute_run(TRAINING_STUDY, run, with_names=session.with_names)
        session = session.with_model(training_steps.trained_masker(run, session.audit))
    return session, session.search(holdout, inputs)


def _next_steps(session: FixSession) -> str:
    """Say what to do when no recipe keeps to the policy."""
    steps = [
        f"add maskers ({_example_maskers(session)})",
        "reject these maskers for this kind of text",
        "validate the closest recipe all the same (--recipe 1), which uses up fresh names",
    ]
    if session.trained_masker is None:
        steps.insert(0, "train a model on this kind of text (--train), which takes five to ten minutes")
    return "\n".join(["No validation was run. You can:", *(f"- {step}" for step in steps)])


def _check_folder(session: FixSession, inputs: SearchInputs, options: FixOptions) -> None:
    """Refuse the results folder before the search, if a file that may be written would replace one to keep."""
    entries: list[str] = [*result_files.RECIPE]
    if inputs.deny_list:
        entries += result_files.DENY_LISTS
    if options.training:
        entries.append(TRAINED_MODEL)
    if options.search_only:
        _refuse_folder_of_a_run(options.out)
    else:
        entries += [*result_files.AUDIT, result_files.HANDOVER]
        if session.audit.plan.as_written:
            entries.append(result_files.EXPOSED)
        if session.audit.templates.unreviewed:
            entries.append(result_files.PROOF_TEMPLATES)
    options.out.check(entries)


def _refuse_folder_of_a_run(out: ResultsFolder) -> None:
    if (out.path / result_files.SUMMARY).exists():
        raise OverwriteError(
            f"{out.path} holds an audit, which does not speak for this recipe. Name another for --out."
        )


def _with_further_maskers(session: FixSession, options: FixOptions) -> FixSession:
    """Run the maskers that have no detections on the audit's sentences yet."""
    plan = session.plan_further_maskers([*session.unsearched_specs(), *options.further_maskers])
    if plan is None:
        return session
    confirm_sending(plan, options.yes)
    run = session.save_further_maskers(plan)
    try:
        execute_run(AUDIT_STUDY, run, with_names=session.with_names, scheduler=options.scheduler)
    except NoAnswersError as error:
        common.warn([str(error)])
    return session.including(Audit.of(run))


def _validate(session: FixSession, planned: PlannedValidation, options: FixOptions, say: _Printer) -> int:
    """Run a candidate's validation into the results folder, and return the status that `gate` would."""
    with sanitising_messages(with_names=session.with_names):
        attempt = len(session.earlier_attempts()) + 1
        size = unit_and_scope.size_phrase(planned.plan)
        say(f"Attempt {attempt}: running recipe {planned.search.number_of(planned.candidate)} on {size}.")
        if planned.reduced_list:
            say(planned.reduced_list.note)
        confirm_sending(planned.plan, options.yes)

    with_names = session.with_names
    run = session.save_validation(planned, session.masker_to_compare_with())
    run.put(RUN_OPTIONS, RunOptions(with_text=options.with_text))
    execute_run(VALIDATION_STUDY, run, options.out, with_names=with_names, scheduler=options.scheduler)
    judgement = judge(AuditResults(Audit.of(run), with_names=with_names), (), None, None)
    common.console.print(gate.one_line(judgement), style="bold", soft_wrap=True)
    return gate.EXIT_STATUS[judgement.decision]


def _write_recipe_alone(
    search: RecipeSearch, candidate: Candidate, out: ResultsFolder, reason: str, say: _Printer
) -> None:
    _refuse_folder_of_a_run(out)
    with out.publishing() as scratch:
        write_files(scratch, without_local_paths(recipe_files(search, candidate.recipe)).files)
    if candidate.recipe.uses_deny_list:
        common.warn([handover.PERSONAL_DATA])
    if candidate.recipe.trained_model and candidate.recipe.trained_model.plan.from_messages:
        common.warn([MAY_REMEMBER])
    file = out.path / FILE_NAME
    say(f"{file if say.with_names else shown_path(file)} has the recipe, which has no verdict. {reason}")


def _example_maskers(session: FixSession) -> str:
    flags = [f"--masker {shlex.quote(spec)}" for spec in session.suggested_specs()]
    return " ".join(flags) or "--masker SPEC"


def _print_recipes(search: RecipeSearch, say: _Printer) -> None:
    with_names = say.with_names
    common.warn(map(say.shown, wording.left_out_notes(search)))
    say(wording.headline(search, with_names), style="bold")
    say(wording.estimate_caveat(search), *search.holdout.notes, *wording.deny_list_notes(search), "")
    for number, candidate in enumerate(search.best, 1):
        say(
            f"{number}. {wording.OUTLOOKS[candidate.outlook]}. {wording.recipe_sentence(search, candidate.recipe)}",
            f"   {wording.figures_and_cost(search, candidate, with_names)}",
        )


def _print_details(session: FixSession, search: RecipeSearch, candidate: Candidate, say: _Printer) -> None:
    """Print what one recipe still misses, and sentences before and after it."""
    with_names = session.with_names
    say("", f"Recipe {search.number_of(candidate)}:", *wording.leak_sentences(search, candidate.recipe, with_names))
    for note in wording.trained_model_notes(search, candidate.recipe):
        say(note)
    if with_names:
        for sentence in changed_sentences(search, session.masker_to_compare_with(), candidate.recipe):
            say(
                f"  {wording.CHANGE_TITLES[sentence.change]}:",
                f"    before: {_with_brackets(sentence.before)}",
                f"    after:  {_with_brackets(sentence.after)}",
            )
    say("")


def _with_brackets(pieces: Pieces) -> str:
    """Put a sentence on one line, with brackets round what is hidden."""
    sentence = "".join(f"[{text}]" if mark in ("hidden", "masked") else text for text, mark in pieces)
    return " ".join(sentence.split())
