"""Saves a PII-types study as a run, and scores it. The page, the report and the command all read it from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import pandas as pd

from piiaudit.engine.saving import describe_maskers, new_run
from piiaudit.engine.store import LOCAL, Run
from piiaudit.engine.stored import MaskerRecord, StoredPlan, StoreKey
from piiaudit.engine.study import PII_TYPES
from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.options import ReadingOptions
from piiaudit.maskers.base import Result
from piiaudit.presentation.run_notes import run_notes
from piiaudit.studies.pii_types import labels
from piiaudit.studies.pii_types.labels import KnownLabels, LabelMap, LabelOverride
from piiaudit.studies.pii_types.model import CaseSet, PiiCase, fold
from piiaudit.studies.pii_types.scoring import score_case

_CHANGES = StoreKey[list[LabelOverride]]("label_changes", list[LabelOverride], [])
# By spec. Format 1 has none, and takes today's.
_KNOWN = StoreKey[dict[str, KnownLabels]]("known_labels", dict[str, KnownLabels], {})


class TypesPlan(StoredPlan):
    """The stored description of a PII-types study, with its cases."""

    KIND: ClassVar[str] = PII_TYPES

    title: str
    notes: tuple[str, ...]
    cases: tuple[PiiCase, ...]
    threshold: float = 0.0
    # The file that the cases were read from, so that deleting the study can delete the upload.
    source: str = ""
    reading: ReadingOptions = ReadingOptions()


@dataclass(frozen=True, eq=False)
class TypesResults:
    """Every masker's outcomes in a saved PII-types study, at one threshold."""

    cases: CaseSet
    maskers: list[MaskerRecord]
    threshold: float
    # Keyed by masker title, like `unlabelled` and the `masker` column.
    label_maps: dict[str, LabelMap]
    # Maskers that gave redacted text, for which a wrong label cannot be seen.
    unlabelled: set[str]
    # A row a masker and case: masker, case, type, dimension, text, seed, template, cluster, claimed, empty,
    # tied, detail, discarded, highest_score, and for each of strict and tolerant the outcome and its `_label`.
    outcomes: pd.DataFrame
    # What each masker's declaration says of how it was run.
    remarks: dict[str, list[str]]
    run_notes: list[str]

    def outcomes_of(self, masker: str) -> pd.DataFrame:
        """Return the rows of `outcomes` for the masker with this title."""
        return self.outcomes[self.outcomes["masker"] == masker]


def create_study(
    cases: CaseSet,
    maskers: Sequence[str],
    changes: Sequence[LabelOverride] = (),
    *,
    threshold: float = 0.0,
    owner: str = LOCAL,
    use_cache: bool = True,
) -> Run:
    """Save a study as a run that has not started. Each masker is asked for every type that it can find."""
    records = describe_maskers([labels.with_every_type(spec) for spec in maskers])
    check_changes(changes, records, cases)
    plan = TypesPlan(
        title=cases.title,
        notes=cases.all_notes(),
        cases=cases.cases,
        threshold=threshold,
        source=cases.source,
        reading=cases.reading,
    )
    with new_run(plan, cases.title, cases.texts(), records, owner=owner, use_cache=use_cache) as (draft, run):
        save_changes(draft, changes)
        draft.put(_KNOWN, {record.spec: labels.known_labels(record.spec) for record in records})
    return run


def check_changes(changes: Sequence[LabelOverride], maskers: Sequence[MaskerRecord], cases: CaseSet) -> None:
    """Refuse changes of which none fits the study. A map may cover more maskers and types than the study has."""
    types = set(map(fold, cases.types()))
    if changes and not any(
        fold(change.type) in types and change.applies_to(masker.spec, masker.title)
        for change in changes
        for masker in maskers
    ):
        raise InputError(
            "No row of the label map fits this study. Its types are "
            f"{abridged_list(list(map(quoted, cases.types())), 20)}, and it runs {counted(len(maskers), 'masker')}: "
            f"{abridged_list([quoted(masker.title) for masker in maskers])}. Leave the masker column empty to mean "
            "every masker."
        )


def save_changes(run: Run, changes: Sequence[LabelOverride]) -> None:
    """Store the user's changes to the label maps with the study, in place of any earlier ones."""
    run.put(_CHANGES, list(changes))


def saved_changes(run: Run) -> list[LabelOverride]:
    """Return the user's changes to the study's label maps."""
    return run.get(_CHANGES)


def load_study(run: Run, threshold: float | None = None) -> TypesResults:
    """Score a run's stored results, at its own threshold unless another is given. No masker is called."""
    plan = run.plan(TypesPlan)
    maskers = run.maskers()
    changes = saved_changes(run)
    cases = CaseSet(plan.title, plan.cases, plan.notes)
    if threshold is None:
        threshold = plan.threshold
    label_maps = {}
    unlabelled = set()
    remarks = {}
    outcomes = []
    for position, masker in enumerate(maskers):
        results = run.results(position)
        known = run.get(_KNOWN).get(masker.spec) or labels.known_labels(masker.spec)
        seen = {span.label for result in results if isinstance(result, list) for span in result}
        default = labels.default_map(known, cases.types(), masker.person_labels, seen, plan.reading.person_labels)
        applicable = [change for change in changes if change.applies_to(masker.spec, masker.title)]
        label_maps[masker.title] = labels.with_changes(default, applicable)
        remarks[masker.title] = known.remarks
        if any(isinstance(result, str) for result in results):
            unlabelled.add(masker.title)
        by_text = dict(zip(cases.texts(), results, strict=True))
        outcomes.append(_outcomes(masker.title, cases, by_text, label_maps[masker.title], threshold))
    return TypesResults(
        cases=cases,
        maskers=maskers,
        threshold=threshold,
        label_maps=label_maps,
        unlabelled=unlabelled,
        outcomes=pd.concat(outcomes, ignore_index=True),
        remarks=remarks,
        run_notes=run_notes(run),
    )


def _outcomes(
    masker: str, cases: CaseSet, results: dict[str, Result | None], label_map: LabelMap, threshold: float
) -> pd.DataFrame:
    rows = []
    for number, case in enumerate(cases.cases, start=1):
        scored = score_case(case, results[case.text], partial(labels.accepts, label_map, case.type), threshold)
        rows.append(
            {
                "masker": masker,
                "case": number,
                "type": case.type,
                "dimension": case.dimension,
                "text": case.text,
                "seed": case.seed,
                "template": case.template,
                "cluster": case.template or case.text,
                "claimed": label_map[case.type].claimed,
                "strict": scored.strict.outcome,
                "strict_label": scored.strict.label,
                "tolerant": scored.tolerant.outcome,
                "tolerant_label": scored.tolerant.label,
                "empty": scored.empty,
                "tied": scored.tied,
                "detail": scored.detail,
                "discarded": scored.discarded,
                "highest_score": scored.highest_score,
            }
        )
    return pd.DataFrame(rows).astype({"claimed": "boolean", "highest_score": float})
