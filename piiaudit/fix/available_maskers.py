"""The maskers that a search may use, each with its stored detections on one audit's sentences."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from piiaudit.audit import creation
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.setup import Settings
from piiaudit.engine.costs import Costs, with_place
from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord
from piiaudit.errors import AuditError
from piiaudit.maskers.base import Precomputed
from piiaudit.maskers.languages import for_languages
from piiaudit.maskers.recipe.masker import is_recipe
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spacy_pipeline.pipelines import SMALLEST
from piiaudit.presentation.sanitising import filed_maskers

# Those that catch the most of what others miss, in the recorded example and on the harder templates.
_ENGLISH = ("hf:dslim/bert-base-NER", "presidio:en_core_web_lg", "presidio:en_core_web_trf")
_STOCK = (*_ENGLISH, "presidio:en_core_web_sm", "presidio:en_core_web_md")


@dataclass(frozen=True, eq=False)
class AvailableMasker:
    record: MaskerRecord
    detections: Detections
    # None where it must not, or cannot, be run on new sentences.
    spec: str | None
    costs: Costs
    # Short sentences a second, as measured, or else as is usual for its model.
    per_second: float | None

    @classmethod
    def of(cls, audit: Audit, masker: int, spec: str | None) -> "AvailableMasker":
        record = filed_maskers(audit.maskers)[masker]
        costs = with_place(record.costs, record.spec)
        speed = costs.per_second
        # Building one of these reads no file, whoever wrote the spec.
        if speed is None and record.spec in _STOCK:
            speed = build_masker(record.spec).traits.per_second
        with suppress(AuditError):  # a proof says what is wrong with it
            spec = None if spec and isinstance(build_masker(spec), Precomputed) else spec
        return cls(record, audit.detections(masker), spec, costs, speed)


def sources_of(audit: Audit, specs: Sequence[str | None]) -> list[AvailableMasker]:
    """`specs` has how to run each of its maskers. One that is unfinished or a recipe itself is left out."""
    found = (AvailableMasker.of(audit, masker, spec) for masker, spec in enumerate(specs))
    return [
        source
        for source in found
        if source.detections.attempted.all() and source.detections.scored.any() and not is_recipe(source.record.spec)
    ]


def worth_adding(plan: Plan, have: Sequence[AvailableMasker]) -> list[str]:
    """Local maskers for the templates' languages that the search lacks, the most promising first."""
    others = [code for code in plan.templates.languages if code != "en"]
    pipelines = [f"presidio:{SMALLEST[code]}" for code in (*others, "xx") if others and code in SMALLEST]
    offered = [*pipelines, *(_ENGLISH if "en" in plan.templates.languages or not others else _ENGLISH[:1])]
    return [spec for spec in offered if all(spec != source.record.spec for source in have)]


def with_maskers(plan: Plan, settings: Settings, specs: Sequence[str]) -> Plan:
    """The same sentences, for further maskers."""
    fitted = tuple(dict.fromkeys(for_languages(specs, (template.language for template in plan.templates.templates))))
    tests = len(fitted) * max(1, len(settings.groupings or ()))
    changes = {"maskers": fitted, "settings": settings.model_copy(update={"tests": tests})}
    return replace(plan, setup=plan.setup.model_copy(update=changes))


def key_of(plan: Plan) -> str:
    """The same for every audit of these names in these templates, so that running it again wipes no record."""
    return f"{plan.hashes['names'][:16]}-{plan.hashes['templates'][:16]}"


def add_maskers(plan: Plan, to: Audit, owner: str, *, use_cache: bool = True) -> Run:
    return creation.create_audit(plan, owner=owner, use_cache=use_cache, adds_to=to.header.id or key_of(to.plan))
