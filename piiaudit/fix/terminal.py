"""The steps of `piiaudit fix`."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from piiaudit.audit.commands import inputs
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.gate import judge
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.sentences import Pieces
from piiaudit.audit.study import STUDY
from piiaudit.audit.views import gate, unit_and_scope
from piiaudit.audit.views.forecast import cannot_pass
from piiaudit.commands import common
from piiaudit.commands.execution import execute_run
from piiaudit.engine import results_folder
from piiaudit.engine.runner import NoAnswersError
from piiaudit.engine.store import LOCAL, Run
from piiaudit.errors import InputError
from piiaudit.fix import available_maskers, examples, handover, study, validation
from piiaudit.fix.search import Candidate, RecipeSearch
from piiaudit.fix.session import FixSession
from piiaudit.fix.views import wording
from piiaudit.paths import write_files
from piiaudit.presentation.wording import plural


@dataclass(frozen=True)
class TerminalFix:
    failed: FixSession
    yes: bool
    use_cache: bool
    scheduler: str | None

    @property
    def results(self) -> AuditResults:
        return self.failed.results

    def run_further(self, plan: Plan) -> Run:
        inputs.confirm_sending(plan, self.yes)
        run = available_maskers.add_maskers(plan, self.results.audit, LOCAL, use_cache=self.use_cache)
        try:
            execute_run(STUDY, run, with_names=self.results.with_names, scheduler=self.scheduler)
        except NoAnswersError as error:
            common.warn([str(error)])
        return run

    def conclude(self, search: RecipeSearch, number: int | None, out: Path, *, prove: bool) -> int:
        """The exit status."""
        if (number or 1) > len(search.best):
            raise InputError(f"--recipe takes a number from 1 to {len(search.best)}. --search-only lists the recipes.")
        chosen, before = search.best[(number or 1) - 1], validation.to_compare_with(self.results)
        self._show(search, chosen, before)
        if chosen.outlook == "over a limit" and number is None:
            more = available_maskers.worth_adding(search.audit.plan, search.sources)
            options = shlex.join(word for spec in more for word in ("--masker", spec)) or "--masker SPEC"
            _say(f"Nothing was run. Try further maskers ({options}), or prove the closest all the same (--recipe 1).")
            return gate.STATUS["fail"]
        if why := self.failed.cannot_prove(chosen) or "Leave out --search-only to prove it." * (not prove):
            self._only_the_recipe(search, chosen, out, why)
            return gate.STATUS["fail" if chosen.outlook == "over a limit" else "not enough evidence"]
        planned = validation.PlannedValidation.of(search, chosen, LOCAL)
        _say(
            f"Attempt {len(self.failed.earlier) + 1}: running recipe {number or 1} "
            f"on {unit_and_scope.size(planned.plan)}."
        )
        common.warn(filter(None, [cannot_pass(planned.plan)]))
        inputs.confirm_sending(planned.plan, self.yes)
        run = planned.save(before, self.failed.folders, self.failed.earlier, use_cache=self.use_cache)
        execute_run(study.STUDY, run, out, with_names=self.results.with_names, scheduler=self.scheduler)
        found = judge(AuditResults(Audit.of(run), with_names=self.results.with_names), (), None, None)
        common.console.print(gate.one_line(found), style="bold", soft_wrap=True)
        return gate.STATUS[found.decision]

    def _only_the_recipe(self, search: RecipeSearch, chosen: Candidate, out: Path, why: str) -> None:
        if (out / results_folder.SUMMARY).exists():
            raise InputError(f"{out} holds an audit, which does not speak for this recipe. Name another for --out.")
        write_files(out, validation.recipe_files(search, chosen))
        common.warn([handover.PERSONAL_DATA] * chosen.deny_list)
        _say(f"{out / 'recipe.toml'} has the recipe, which has no verdict. {why}")

    def _show(self, search: RecipeSearch, chosen: Candidate, before: MaskerResults) -> None:
        with_names, entries = self.results.with_names, len(set(search.denied))
        common.warn(f"{title} is left out, as it cannot be run on fresh sentences." for title in self.failed.left_out)
        common.console.print(wording.headline(search, with_names), style="bold", soft_wrap=True)
        _say(wording.ESTIMATE.format(plural(self.results.unit)), *wording.notes(search), "")
        for number, one in enumerate(search.best, 1):
            _say(
                f"{number}. {wording.OUTLOOKS[one.outlook]}. {wording.recipe_sentence(one, entries)}",
                f"   {wording.estimate_sentence(search, one, with_names)} {wording.cost_sentence(one)}",
            )
        _say("", f"Recipe {search.best.index(chosen) + 1}:", *wording.leaks(search, chosen, with_names))
        for example in examples.examples(search, search.as_it_is(before.position), chosen) if with_names else ():
            _say(
                f"  {example.change.capitalize()}:",
                f"    before: {_masked(example.before)}",
                f"    after:  {_masked(example.after)}",
            )
        _say("")


def _say(*lines: str) -> None:
    common.console.print("\n".join(lines), soft_wrap=True)


def _masked(pieces: Pieces) -> str:
    shown = (f"[{text}]" if mark in ("hidden", "masked") else text for text, mark in pieces)
    return " ".join("".join(shown).split())
