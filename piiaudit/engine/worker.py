"""This code runs where the model is loaded: in a worker process, on a cluster, or in the app for a single name."""

import math
import os
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import psutil

from piiaudit.engine import codec
from piiaudit.errors import AuditError, MaskerError
from piiaudit.maskers.base import Failure, HasNotes, Masker, Metered, Result, Usage
from piiaudit.maskers.by_language import language_of
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import Progress, silent

_MOST_LOADED_MASKERS = 8


@dataclass
class _LoadedMasker:
    masker: Masker
    lock: threading.Lock = field(default_factory=threading.Lock)  # models are not safe to share between threads
    # It has answered once, so its model is in memory.
    warm: bool = False
    # All its work is computing in this process.
    cpu_bound: bool = False


_loaded: dict[tuple[str, str], _LoadedMasker] = {}
_loading = threading.Lock()


def detect(spec: str, key: str, texts: Sequence[str], progress: Progress = silent) -> list[Result]:
    """Run a masker whose identity must be `key`, loading it once in this process."""
    results, _ = _detect_timed(_load_once(spec, key, progress), texts)
    return results


def _load_once(spec: str, key: str, progress: Progress = silent) -> _LoadedMasker:
    with _loading:
        if (spec, key) not in _loaded:
            masker = build_masker(spec)
            if masker.prepare(progress).key != key:
                raise MaskerError(
                    f"{masker.traits.title} is not the same model or version here as where the run began. "
                    "Install the same versions on every machine, and leave the masker unchanged during a run."
                )
            if len(_loaded) >= _MOST_LOADED_MASKERS:
                del _loaded[next(iter(_loaded))]
            _loaded[spec, key] = _LoadedMasker(masker)
        return _loaded[spec, key]


def _detect_timed(loaded: _LoadedMasker, texts: Sequence[str]) -> tuple[list[Result], float | None]:
    """Return the results and the seconds that they took. The seconds are None if they include loading the model."""
    title = loaded.masker.traits.title
    with loaded.lock:
        began = time.perf_counter()
        processor_began = time.process_time()
        try:
            results = loaded.masker.detect(texts)
        except AuditError:
            raise
        except (Exception, SystemExit) as error:
            raise MaskerError(f"{title} crashed ({type(error).__name__}: {error}). Mend it, then resume.") from error
        seconds = time.perf_counter() - began
        if loaded.cpu_bound:  # the time that it waited for a core says nothing about the model
            seconds = min(seconds, time.process_time() - processor_began)
        was_warm = loaded.warm
        if not was_warm:
            loaded.warm = True
            loaded.cpu_bound = loaded.masker.traits.pinned and not psutil.Process().children()
    if len(results) != len(texts):
        raise MaskerError(f"{title} gave {len(results)} results for {len(texts)} texts. It must give one a text.")
    checked = [_check_spans(text, result) for text, result in zip(texts, results, strict=True)]
    return checked, (seconds if was_warm else None)


def _check_spans(text: str, result: Result) -> Result:
    """Return the result, or a failure if one of its spans is impossible."""
    if isinstance(result, list):
        for start, end, _, score in result:
            if not (0 <= start <= end <= len(text) and math.isfinite(score)):
                return Failure("The masker gave a span outside the text, or a score that is no number.")
    return result


class BatchResult(NamedTuple):
    """A batch result is a worker's reply: the encoded results, and what the batch cost."""

    results: list[str]
    # What the masker wants the user to know, such as that it took its slower path.
    notes: tuple[str, ...]
    seconds: float | None = None
    usage: Usage = Usage()


def detect_encoded(spec: str, key: str, texts: Sequence[str]) -> BatchResult:
    """Run one batch of a run, and return the results as they are stored. Pools call this in their workers."""
    loaded = _load_once(spec, key)
    masker = loaded.masker
    if masker.traits.pinned and not loaded.warm:  # so that even a run of one batch is timed
        # Each language may have its own model.
        shortest_per_language = {language_of(text): text for text in sorted(texts, key=len, reverse=True)}
        _detect_timed(loaded, list(shortest_per_language.values()))
    results, seconds = _detect_timed(loaded, texts)
    return BatchResult(
        results=[codec.encode(result) for result in results],
        notes=tuple(masker.notes()) if isinstance(masker, HasNotes) else (),
        seconds=seconds,
        usage=masker.take_usage() if isinstance(masker, Metered) else Usage(),
    )


def exit_with_parent(parent: int) -> None:
    """Make this worker end when its parent does, so that a killed run leaves no model behind in memory."""

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
