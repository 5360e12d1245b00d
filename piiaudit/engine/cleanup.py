"""Deleting a saved run, with the cached answers and the uploads that no other run uses."""

import shutil
from contextlib import closing, suppress

from filelock import Timeout

from piiaudit.engine import attachments, store, uploads
from piiaudit.engine.cache import Cache, digest, private_key
from piiaudit.engine.store import Run
from piiaudit.errors import InputError, StorageError


def delete(run: Run) -> None:
    if _active(run):
        raise InputError("This audit is still running. Stop it first, then delete it.")
    others = [other for other in store.survey(None)[0] if other.folder != run.folder]
    _forget_cached(run, others)
    neighbours = [other for other in others if other.folder.parent == run.folder.parent]
    for path in attachments.sources_of(run).difference(*map(attachments.sources_of, neighbours)):
        uploads.discard(path)
    shutil.rmtree(run.folder)


def _active(run: Run) -> bool:
    with suppress(StorageError):
        return run.status().active
    try:
        with run.lock().acquire(timeout=0):
            return False
    except Timeout:
        return True


def _keys(run: Run) -> set[str]:
    keys = {masker.identity.key for masker in run.maskers() if masker.identity}
    return keys | {private_key(key, run.owner) for key in keys}


def _forget_cached(run: Run, others: list[Run]) -> None:
    with closing(Cache()) as cache:
        try:
            keys = _keys(run)
        except StorageError:  # it cannot say which maskers it ran
            keys = set(cache.maskers())
        # Whatever no other run accounts for goes, so the texts of a damaged run need not be read.
        for key in keys:
            unused = cache.digests(key)
            for other in others:
                with suppress(StorageError):
                    if unused and key in _keys(other):
                        unused.difference_update(map(digest, other.texts()))
            cache.forget(key, unused)
