"""Stores filled passages in a saved run: the engine keeps the texts, and the names' places go beside them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from piiaudit.engine.saving import describe_maskers, new_run
from piiaudit.engine.store import Run
from piiaudit.engine.stored import StoredPlan, StoreKey
from piiaudit.errors import InputError
from piiaudit.studies.passages.model import Entity, FilledPassage

# Every case is held in memory while it is scored.
MAX_CASES = 1_000_000
_Places = list[tuple[str, int, Sequence[Entity]]]
_CASES = StoreKey[_Places]("cases", _Places)


def check_size(cases: int) -> None:
    """Refuse a study with more texts than can be scored in memory."""
    if cases > MAX_CASES:
        raise InputError(
            f"That makes {cases:,} texts, and the limit is {MAX_CASES:,}. Use fewer passages, name sets or fills."
        )


@contextmanager
def saving(
    plan: StoredPlan, title: str, cases: Sequence[FilledPassage], maskers: Sequence[str], *, owner: str, use_cache: bool
) -> Iterator[tuple[Run, Run]]:
    """Create a run that holds the cases. Yields the draft and the finished run, as `new_run` does."""
    texts = (case.text for case in cases)
    with new_run(plan, title, texts, describe_maskers(maskers), owner=owner, use_cache=use_cache) as (draft, run):
        draft.put(_CASES, [(case.group, case.document, case.entities) for case in cases])
        yield draft, run


def read_cases(run: Run) -> list[FilledPassage]:
    """Return the filled passages of a saved run."""
    return [
        FilledPassage(group, document, text, entities)
        for text, (group, document, entities) in zip(run.texts(), run.get(_CASES), strict=True)
    ]
