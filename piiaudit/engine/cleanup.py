"""Deleting a saved run, with the cached texts that no other run uses."""

import shutil
from contextlib import closing, suppress

from piiaudit.engine import store
from piiaudit.engine.cache import Cache, digest
from piiaudit.engine.store import Run
from piiaudit.errors import InputError, StorageError


def delete(run: Run) -> None:
    with suppress(StorageError):  # a damaged run can still be deleted
        if run.status().active:
            raise InputError("This audit is still running. Stop it first, then delete it.")
        _forget_cached(run)
    shutil.rmtree(run.folder)


def _keys(run: Run) -> set[str]:
    return {masker.identity.key for masker in run.maskers() if masker.identity}


def _forget_cached(run: Run) -> None:
    others = [other for other in store.survey(None)[0] if other.folder != run.folder]
    with closing(Cache()) as cache:
        for key in _keys(run):
            unused = set(map(digest, run.texts()))
            for other in others:
                with suppress(StorageError):
                    if unused and key in _keys(other):
                        unused.difference_update(map(digest, other.texts()))
            cache.forget(key, unused)
