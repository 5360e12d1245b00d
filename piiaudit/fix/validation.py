"""Saving the one audit that gives a chosen recipe its verdict."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from piiaudit.audit import creation, sizing
from piiaudit.audit.plan import Plan, make_plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.validation_record import OriginalRate, OriginalResult, ValidationRecord
from piiaudit.corpus import catalog
from piiaudit.corpus.model import EVERYONE, NO_GROUPING, NameSet
from piiaudit.engine import uploads
from piiaudit.engine.store import Run
from piiaudit.errors import InputError
from piiaudit.fix import attempts
from piiaudit.fix.available_maskers import key_of
from piiaudit.fix.power import sizes_of
from piiaudit.fix.search import Candidate, RecipeSearch
from piiaudit.fix.views.wording import recipe_sentence, recipe_title
from piiaudit.maskers.recipe.file import CONFIGURATIONS, DENY_LIST, FILE_NAME, Part, Recipe
from piiaudit.maskers.registry import with_files
from piiaudit.presentation.wording import plural

# Twice the sentences must add this share of the best chance of a pass. Twice the names must add a little more, since
# another attempt needs them.
_DOUBLING_COST, _NAMES_COST = 0.04, 0.25
# Under this chance, a proof has the size that any audit would.
_WORTH_SIZING = 0.1
_STEP = 1.25


def recipe_files(
    search: RecipeSearch, chosen: Candidate, copies: Callable[[Path], bool] = Path.is_file
) -> dict[str, bytes]:
    """recipe.toml, with the files that it names. One that `copies` refuses keeps its path."""
    files: dict[str, bytes] = {}

    def beside(file: Path) -> Path:
        if not copies(file):
            return file
        content = file.read_bytes()
        places = (Path(CONFIGURATIONS, str(number) * (number > 1), file.name) for number in range(1, 100))
        return next(place for place in places if files.setdefault(place.as_posix(), content) == content)

    parts = [
        Part(
            masker=with_files(source.spec, beside, programs=False) if source.spec else source.record.spec,
            labels=None if source.detections.redacts else way.labels,
            threshold=way.threshold,
        )
        for way in chosen.ways
        for source in [way.source]
    ]
    if chosen.deny_list:
        files[DENY_LIST] = "".join(f"{entry}\n" for entry in sorted(set(search.denied))).encode()
    listed = DENY_LIST if chosen.deny_list else ()
    recipe = Recipe(title=recipe_title(chosen), whole_words=chosen.whole_words, deny_list=listed, parts=tuple(parts))
    return {FILE_NAME: recipe.to_toml().encode(), **files}


def design(search: RecipeSearch, chosen: Candidate) -> tuple[NameSet, int]:
    """The fresh names, and the templates for each. It is fixed before the run, and no larger than pays."""
    reserve, plan, units = search.reserve, search.audit.plan, plural(search.audit.names.unit)
    if (most := reserve.most) is None:
        raise InputError(
            f"Too few unused {units} are left to prove a recipe on every group, and none is used twice. "
            f"Bring further {units}."
        )
    templates = len(reserve.templates.templates)
    usual = templates if plan.crossed else min(plan.per_name, templates)
    if chosen.checks is None or chosen.outlook == "over a limit" or chosen.log_chance < math.log(_WORTH_SIZING):
        return reserve.draw(reserve.needed) or most, usual
    options = []
    for per_group in _ladder(search.settings.min_group, reserve.largest, _STEP):
        sizes = sizes_of(reserve.fresh.up_to(most, per_group), search.settings.groupings or ())
        total = sizes[NO_GROUPING][EVERYONE]
        # Every group should meet every template, and dealing a few sentences saves only seconds.
        smallest = min((n for by in sizes.values() for n in by.values() if n >= search.settings.min_group), default=1)
        fewest = max(sizing.USUAL_PER_NAME, math.ceil(templates / smallest), sizing.FEW_SENTENCES // total)
        for per_name in _ladder(min(fewest, usual), usual, 2):
            chance = math.exp(
                search.judge.log_chance(chosen.checks, sizes, reserve.messages, per_name) - chosen.log_chance
            )
            effort = math.log2(max(total * per_name, sizing.FEW_SENTENCES)) + _NAMES_COST * math.log2(total)
            options.append((chance - _DOUBLING_COST * effort, per_group, per_name))
    for _, per_group, per_name in sorted(options, reverse=True):
        if names := reserve.draw(per_group):
            return names, per_name
    return most, usual


def _ladder(first: int, last: int, step: float) -> Iterator[int]:
    while first < last:
        yield first
        first = math.ceil(first * step)
    yield last


def validation_plan(search: RecipeSearch, names: NameSet, per_name: int, maskers: Sequence[str]) -> Plan:
    """Its names and templates go into its set-up file whole, since no selection alone would give them again."""
    audit, reserve = search.audit, search.reserve
    fresh, earlier = reserve.fresh, audit.setup
    # The recipe says what is hidden.
    settings = search.settings.model_copy(update={"threshold": 0.0, "count_labels": (), "tests": None})
    same_text = reserve.templates is audit.templates
    changes = {
        "names": fresh.source if fresh.source in catalog.NAME_SETS else Path(fresh.source).name,
        "templates": earlier.templates if same_text else "proof-templates",
        "maskers": tuple(maskers),
        "per_name": per_name if per_name < len(reserve.templates.templates) else None,
        "columns": fresh.columns,
        "selection": fresh.selection.model_copy(update={"exclude": (), "per_group": None, "automatic": False}),
        "settings": type(settings).model_validate(settings.model_dump()),
    }
    plan = make_plan(earlier.model_copy(update=changes), names, reserve.templates)
    return replace(plan, forerunners=(audit.header.id,))


@dataclass(frozen=True, eq=False)
class PlannedValidation:
    """A proof that is planned. Nothing is saved, and no name is spent, before `save`."""

    search: RecipeSearch
    chosen: Candidate
    plan: Plan
    owner: str
    # Keeps the recipe's files from the sweep until a run has them.
    drafts: uploads.Drafts

    @classmethod
    def of(
        cls, search: RecipeSearch, chosen: Candidate, owner: str, copies: Callable[[Path], bool] = Path.is_file
    ) -> "PlannedValidation":
        (names, per_name), drafts = design(search, chosen), uploads.Drafts(owner)
        recipe = drafts.put_together(recipe_files(search, chosen, copies)) / FILE_NAME
        return cls(search, chosen, validation_plan(search, names, per_name, [f"recipe:{recipe}"]), owner, drafts)

    def save(
        self,
        before: MaskerResults,
        folders: Sequence[Path],
        earlier: Sequence[attempts.AttemptEntry],
        *,
        use_cache: bool = True,
    ) -> Run:
        """`before` is the audit's masker to compare with. `folders` keep the record of attempts."""
        search = self.search
        earlier = [
            one.model_copy(update={"attempt": attempts.with_verdict(one.attempt, self.owner)}) for one in earlier
        ]
        proof = ValidationRecord(
            before=_before(AuditResults(search.audit, search.settings).maskers[before.position]),
            recipe=recipe_sentence(self.chosen, len(set(search.denied))),
            recipes_tried=search.tried,
            notes=search.reserve.notes,
            earlier=tuple(entry.attempt for entry in earlier),
        )
        run = creation.create_audit(self.plan, owner=self.owner, use_cache=use_cache, proof=proof)
        attempts.record(folders, [*earlier, attempts.AttemptEntry.of(key_of(search.audit.plan), Audit.of(run))])
        return run


def _before(masker: MaskerResults) -> OriginalResult:
    rates = [
        OriginalRate(by=by, group=row.group, names=row.names, fnr=row.fnr, low=row.low, high=row.high)
        for by in dict.fromkeys((NO_GROUPING, *masker.results.groupings))
        for row in masker.rates(by).table.itertuples()
        if row.names
    ]
    verdict, over_masking = masker.verdict(), masker.outcomes().over_masking
    return OriginalResult(
        audit=masker.audit.header.id,
        settings=masker.audit.setup.settings,
        masker=masker.title,
        verdict=verdict.decision if verdict else "",
        rates=tuple(rates),
        over_masking=None if math.isnan(over_masking) else over_masking,
    )


def to_compare_with(results: AuditResults) -> MaskerResults:
    """The first masker that needs a fix, since people list the one that they run first."""
    for masker in results.maskers:
        verdict = masker.verdict()
        if verdict and verdict.decision != "pass":
            return masker
    return results.maskers[0]
