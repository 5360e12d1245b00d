"""Cases in a saved run: the engine keeps the texts, and the names' places go beside them."""

from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from piiaudit.engine.status import Status
from piiaudit.engine.store import Run, describe_maskers, new_run
from piiaudit.errors import InputError, StorageError
from piiaudit.studies.passages.model import Case, Entity

FORMAT = 1
# Every case is held in memory while it is scored.
MAX_CASES = 1_000_000

Plan = TypeVar("Plan", bound=BaseModel)


def check_size(cases: int) -> None:
    if cases > MAX_CASES:
        raise InputError(
            f"That makes {cases:,} texts, and the limit is {MAX_CASES:,}. Use fewer passages, name sets or fills."
        )


def save(
    kind: str,
    title: str,
    plan: BaseModel,
    cases: Sequence[Case],
    maskers: Sequence[str],
    *,
    owner: str,
    use_cache: bool,
    extras: dict[str, Any] | None = None,
) -> Run:
    records = describe_maskers(maskers)
    head = {"format": FORMAT, **plan.model_dump(mode="json")}
    with new_run(kind, title, head, (case.text for case in cases), owner=owner, use_cache=use_cache) as (draft, run):
        draft.put("cases", [(case.group, case.document, case.entities) for case in cases])
        for key, value in (extras or {}).items():
            draft.put(key, value)
        draft.set_maskers(records)
        draft.set_status(Status(total=len(cases) * len(records)))
    return run


def read_plan(run: Run, kind: str, model: type[Plan]) -> Plan:
    if run.kind != kind:
        raise InputError(f"{run.id} is a saved run of the kind '{run.kind}', not '{kind}'.")
    try:
        if run.plan.get("format") == FORMAT:
            return model.model_validate(run.plan)
    except ValidationError:
        pass
    raise StorageError(f"The study {run.id} was saved by another version of piiaudit. Run it again.")


def read_cases(run: Run) -> list[Case]:
    return [
        Case(group, document, text, [Entity(*entity) for entity in entities])
        for text, (group, document, entities) in zip(run.texts(), run.get("cases"), strict=True)
    ]
