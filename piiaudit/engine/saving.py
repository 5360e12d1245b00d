"""This module saves the plan of any study as a new run."""

import itertools
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from piiaudit import limits, paths
from piiaudit.engine import attachments, stored
from piiaudit.engine.store import Run, owner_folder
from piiaudit.engine.stored import MaskerRecord, RunHeader, Status, StoredPlan
from piiaudit.errors import InputError
from piiaudit.maskers.by_language import is_by_language, takes_languages
from piiaudit.maskers.registry import build_masker, nested_specs


def describe_maskers(specs: Sequence[str]) -> list[MaskerRecord]:
    """Check the specs, and give each a title that no other in the run has."""
    if not specs:
        raise InputError("No masker is chosen. Pick at least one.")
    records: list[MaskerRecord] = []
    for spec in dict.fromkeys(specs):
        traits = build_masker(spec).traits
        taken = any(record.title == traits.title for record in records)
        title = f"{traits.title} #{len(records) + 1}" if taken else traits.title
        records.append(MaskerRecord(spec, title, traits.person_labels))
    return records


@contextmanager
def new_run(
    plan: StoredPlan,
    title: str,
    texts: Iterable[str],
    maskers: list[MaskerRecord],
    *,
    owner: str,
    use_cache: bool,
    created: datetime | None = None,
    not_kept: tuple[str, ...] = (),
    languages: Iterable[str] | None = None,
) -> Iterator[tuple[Run, Run]]:
    """Save a plan and its texts as a new run, which is listed only once the block has finished.

    Yields a draft, in which the study stores its own records, and the run that the draft becomes. `languages` has the
    language of each text, or "". `created` is for a run that was made elsewhere, and never runs here. `not_kept` adds
    to `StoredPlan.not_kept`.
    """
    by_language = any(takes_languages(masker.spec) for masker in maskers)
    if by_language and languages is None and created is None:
        _check_needs_no_languages(maskers)
    now = datetime.now(UTC)
    folder = owner_folder("audits", owner) / f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    with paths.replacing(folder) as scratch:
        draft = Run.create(scratch)
        with draft.connect() as db:
            language_codes = languages if by_language and languages is not None else itertools.repeat(None)
            numbered = zip(range(limits.SENTENCES + 1), texts, language_codes, strict=False)
            size = db.executemany("INSERT INTO texts VALUES (?, ?, ?)", numbered).rowcount
        check_size(size)
        header = RunHeader(
            kind=plan.KIND, title=title, owner=owner, created=created or now, size=size, use_cache=use_cache
        )
        draft.put(stored.RUN_HEADER, header)
        draft.put(stored.PLAN, plan.to_json())
        draft.put(stored.WORKING_FOLDER, Path.cwd())
        draft.put(stored.MASKERS, maskers)
        draft.set_status(Status(total=size * len(maskers)))
        yield draft, Run(folder)
        attachments.attach(draft, (*not_kept, *plan.not_kept()))


def _check_needs_no_languages(maskers: list[MaskerRecord]) -> None:
    if any(is_by_language(spec) for masker in maskers for spec in nested_specs(masker.spec)):
        raise InputError(
            "This study does not know its texts' languages, so it cannot take a masker for each. Give it one masker."
        )


def check_size(sentences: int) -> None:
    """Refuse a run with more sentences than one can hold."""
    if sentences > limits.SENTENCES:
        raise InputError(f"An audit can hold {limits.SENTENCES:,} sentences at most. Use fewer names or templates.")
