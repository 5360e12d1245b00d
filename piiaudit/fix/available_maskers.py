"""The maskers that a search may use, each with its stored detections on one audit's sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from piiaudit.audit.plan import Plan
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.detections import Detections
from piiaudit.engine.costs import Costs, with_inferred_place
from piiaudit.engine.stored import MaskerRecord
from piiaudit.errors import AuditError
from piiaudit.fix.training.model import TrainedModel
from piiaudit.maskers.base import Precomputed
from piiaudit.maskers.recipe.masker import is_recipe
from piiaudit.maskers.redacted import is_release
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spacy_pipeline.pipelines import SMALLEST, transformer_can_be_installed
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.sanitising import sanitised_maskers

_BERT = "hf:dslim/bert-base-NER"
# Those that catch the most of what others miss, in the recorded example and on the harder templates.
_BEST_FOR_ENGLISH = (_BERT, "presidio:en_core_web_lg", "presidio:en_core_web_trf")
# Building one of these reads no file, so it is safe whoever wrote the spec.
_STOCK_MASKERS = (*_BEST_FOR_ENGLISH, "presidio:en_core_web_sm", "presidio:en_core_web_md")
_MULTILINGUAL = "xx"


@dataclass(frozen=True, eq=False)
class AvailableMasker:
    """A masker that has answered all of an audit's sentences, so that recipes can be tried on its detections."""

    record: MaskerRecord
    detections: Detections
    # How to run it on new sentences. None where that must not, or cannot, be done.
    spec: str | None
    costs: Costs
    # Short sentences a second, as measured, or else as is usual for its model.
    per_second: float | None
    # The rows of the name table that are on a deny list in its own configuration.
    deny_listed: Sequence[int] = ()
    # A model that was trained for this fix has answered only the searched sentences.
    trained: TrainedModel | None = None
    # What the user calls it, if they have renamed it.
    own_name: str = ""

    @property
    def title(self) -> str:
        """The name that people see."""
        return self.own_name or plain_masker_names(self.record.title)


def masker_key(record: MaskerRecord) -> tuple[str, str]:
    """Return a key that is the same for one masker in different audits."""
    return record.spec, record.identity.key if record.identity else ""


def maskers_of(audit: Audit, specs: Sequence[str | None]) -> list[AvailableMasker]:
    """Return an audit's maskers, but for those that are unfinished, scored nothing or are recipes themselves.

    `specs` says how to run each of them, with None for one that must not be run.
    """
    maskers = []
    for position, (record, spec) in enumerate(zip(sanitised_maskers(audit.maskers), specs, strict=True)):
        detections = audit.detections(position)
        if not detections.attempted.all() or not detections.scored.any() or is_recipe(record.spec):
            continue
        costs = with_inferred_place(record.costs, record.spec)
        per_second = costs.per_second
        if per_second is None and record.spec in _STOCK_MASKERS:
            per_second = build_masker(record.spec).traits.per_second
        runnable_spec = spec if spec and not is_release(spec) and not _is_file_of_results(spec) else None
        deny_listed = audit.header.listed.get(position, ())
        own_name = audit.header.masker_names.get(position, "")
        masker = AvailableMasker(record, detections, runnable_spec, costs, per_second, deny_listed, own_name=own_name)
        maskers.append(masker)
    return maskers


def _is_file_of_results(spec: str) -> bool:
    try:
        return isinstance(build_masker(spec), Precomputed)
    except AuditError:  # a validation will say what is wrong with it
        return False


def promising_maskers(plan: Plan) -> list[str]:
    """Return the specs of local maskers for the templates' languages, the most promising first."""
    languages = plan.templates.languages
    other_languages = [code for code in languages if code != "en"]
    for_english = [spec for spec in _BEST_FOR_ENGLISH if transformer_can_be_installed() or not spec.endswith("_trf")]
    if not other_languages:
        return for_english
    pipelines = [f"presidio:{SMALLEST[code]}" for code in (*other_languages, _MULTILINGUAL) if code in SMALLEST]
    if "en" in languages:
        return [*pipelines, *for_english]
    return [*pipelines, _BERT]
