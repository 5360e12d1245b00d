"""Deleting a saved run also deletes the cached answers and the uploads that no other run uses."""

import shutil
from contextlib import closing, suppress

from filelock import Timeout

from piiaudit.engine import attachments, store, stored, uploads
from piiaudit.engine.cache import Cache, digest, private_key
from piiaudit.engine.store import Run
from piiaudit.errors import InputError, StorageError


def delete(run: Run) -> None:
    """Delete a run, whatever only it uses, and the runs that copied its real messages. None may still be going."""
    if _is_active(run):
        raise InputError("This audit is still running. Stop it first, then delete it.")
    copies = _runs_with_text_of(run)
    if any(map(_is_active, copies)):
        raise InputError("A fix for this audit is still running on its messages. Stop that first, then delete it.")
    for each in (*copies, run):
        _delete_one(each)


def _runs_with_text_of(run: Run) -> list[Run]:
    every_run, _ = store.list_runs_and_damaged(None)
    same_owner = [other for other in every_run if other.folder.parent == run.folder.parent]
    return [other for other in same_owner if other.get(stored.TEXT_FROM) == run.id]


def _delete_one(run: Run) -> None:
    every_run, _ = store.list_runs_and_damaged(None)
    others = [other for other in every_run if other.folder != run.folder]
    _forget_cached(run, others)
    same_owner = [other for other in others if other.folder.parent == run.folder.parent]
    for path in attachments.sources_of(run).difference(*map(attachments.sources_of, same_owner)):
        uploads.discard(path)
    shutil.rmtree(run.folder)


def _is_active(run: Run) -> bool:
    """Say whether a process is at work on the run. For a damaged run only its lock can tell."""
    with suppress(StorageError):
        return run.status().active
    try:
        with run.lock().acquire(timeout=0):
            return False
    except Timeout:
        return True


def _cache_keys(run: Run) -> set[str]:
    keys = {masker.identity.key for masker in run.maskers() if masker.identity}
    return keys | {private_key(key, run.owner) for key in keys}


def _forget_cached(run: Run, others: list[Run]) -> None:
    with closing(Cache()) as cache:
        try:
            keys = _cache_keys(run)
        except StorageError:  # it cannot say which maskers it ran
            keys = set(cache.maskers())
        # Whatever no other run accounts for goes, so the texts of a damaged run need not be read.
        for key in keys:
            unused = cache.digests(key)
            for other in others:
                with suppress(StorageError):
                    if unused and key in _cache_keys(other):
                        unused.difference_update(map(digest, other.texts()))
            cache.forget(key, unused)
