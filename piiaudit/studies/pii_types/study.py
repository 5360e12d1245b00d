"""A types study as a saved run, and its outcomes. The page, the report and the command all read these."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from piiaudit.engine.store import LOCAL, MaskerRecord, Run, create_run, describe_maskers
from piiaudit.errors import InputError, StorageError
from piiaudit.maskers.base import Result
from piiaudit.reading.files import counted, quoted, some
from piiaudit.studies.pii_types import labels
from piiaudit.studies.pii_types.labels import Change, LabelMap
from piiaudit.studies.pii_types.model import Case, CaseSet, fold
from piiaudit.studies.pii_types.scoring import score_case

KIND = "types"
FORMAT = 1


@dataclass(frozen=True, eq=False)
class Study:
    cases: CaseSet
    maskers: list[MaskerRecord]
    threshold: float
    # Keyed by masker title, like `unlabelled` and the `masker` column.
    label_maps: dict[str, LabelMap]
    # Maskers that gave redacted text, for which a wrong label cannot be seen.
    unlabelled: set[str]
    # A row a masker and case: masker, case, type, dimension, text, seed, template, cluster, claimed, empty,
    # tied, detail, and for each of strict and tolerant the outcome and its `_label`.
    outcomes: pd.DataFrame


def create_study(
    cases: CaseSet,
    maskers: Sequence[str],
    changes: Sequence[Change] = (),
    *,
    owner: str = LOCAL,
    use_cache: bool = True,
) -> Run:
    specs = [labels.with_every_type(spec) for spec in maskers]
    check_changes(changes, describe_maskers(specs), cases)
    plan = {"format": FORMAT, "title": cases.title, "notes": cases.notes, "cases": cases.cases}
    run = create_run(KIND, cases.title, plan, cases.texts(), specs, owner=owner, use_cache=use_cache)
    save_changes(run, changes)
    return run


def check_changes(changes: Sequence[Change], maskers: Sequence[MaskerRecord], cases: CaseSet) -> None:
    """A map may cover more maskers and types than a study has, but one that touches nothing is a mistake."""
    types = set(map(fold, cases.types()))
    if changes and not any(
        fold(change.type) in types and change.applies_to(masker.spec, masker.title)
        for change in changes
        for masker in maskers
    ):
        raise InputError(
            f"No row of the label map fits this study. Its types are {some(list(map(quoted, cases.types())), 20)}, and "
            f"it runs {counted(len(maskers), 'masker')}: {some([quoted(masker.title) for masker in maskers])}. "
            "Leave the masker column empty to mean every masker."
        )


def save_changes(run: Run, changes: Sequence[Change]) -> None:
    run.put("label_changes", list(changes))


def saved_changes(run: Run) -> list[Change]:
    rows = run.get("label_changes", [])
    return [Change(masker, pii_type, tuple(names), claimed) for masker, pii_type, names, claimed in rows]


def saved_cases(run: Run) -> CaseSet:
    if run.kind != KIND or run.plan.get("format") != FORMAT:
        raise StorageError(f"{run.id} is not a PII-types study that this version can read. Run the study again.")
    cases = (
        Case(text, seed, pii_type, dimension, tuple((start, end) for start, end in places), template)
        for text, seed, pii_type, dimension, places, template in run.plan["cases"]
    )
    return CaseSet(run.plan["title"], tuple(cases), tuple(run.plan["notes"]))


def load_study(run: Run, threshold: float = 0.0) -> Study:
    """Scores the stored detections; no masker is called."""
    cases, maskers, changes = saved_cases(run), run.maskers(), saved_changes(run)
    texts, types = cases.texts(), cases.types()
    label_maps, unlabelled, frames = {}, set(), []
    for position, masker in enumerate(maskers):
        results = run.results(position)
        seen = {span.label for result in results if isinstance(result, list) for span in result}
        label_map = label_maps[masker.title] = labels.with_changes(
            labels.default_map(labels.known_labels(masker.spec), types, masker.person_labels, seen),
            [change for change in changes if change.applies_to(masker.spec, masker.title)],
        )
        if any(isinstance(result, str) for result in results):
            unlabelled.add(masker.title)
        frames.append(_outcomes(masker.title, cases, dict(zip(texts, results, strict=True)), label_map, threshold))
    return Study(cases, maskers, threshold, label_maps, unlabelled, pd.concat(frames, ignore_index=True))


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
            }
        )
    return pd.DataFrame(rows).astype({"claimed": "boolean"})
