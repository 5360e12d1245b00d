"""What runs beside a model: in a worker process, on a cluster, or in the app for a single name."""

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

_KEPT_MODELS = 8


@dataclass
class _LoadedMasker:
    masker: Masker
    lock: threading.Lock = field(default_factory=threading.Lock)  # models are not safe to share between threads
    # It has answered once, so its model is in memory.
    warm: bool = False
    # All its work is computing in this process.
    computes: bool = False


_loaded: dict[tuple[str, str], _LoadedMasker] = {}
_loading = threading.Lock()


def detect(spec: str, key: str, texts: Sequence[str], progress: Progress = silent) -> list[Result]:
    """Run a masker whose identity must be `key`, loading it once in this process."""
    return _ask(_masker(spec, key, progress), texts)[0]


def _masker(spec: str, key: str, progress: Progress = silent) -> _LoadedMasker:
    with _loading:
        if (spec, key) not in _loaded:
            masker = build_masker(spec)
            if masker.prepare(progress).key != key:
                raise MaskerError(
                    f"{masker.traits.title} is not the same model or version here as where the run began. "
                    "Install the same versions on every machine, and leave the masker unchanged during a run."
                )
            if len(_loaded) >= _KEPT_MODELS:
                del _loaded[next(iter(_loaded))]
            _loaded[spec, key] = _LoadedMasker(masker)
        return _loaded[spec, key]


def _ask(loaded: _LoadedMasker, texts: Sequence[str]) -> tuple[list[Result], float | None]:
    """The results, and the seconds that they took unless those include loading."""
    title = loaded.masker.traits.title
    with loaded.lock:
        began, processor = time.perf_counter(), time.process_time()
        try:
            results = loaded.masker.detect(texts)
        except AuditError:
            raise
        except (Exception, SystemExit) as error:
            raise MaskerError(f"{title} crashed ({type(error).__name__}: {error}). Mend it, then resume.") from error
        seconds = time.perf_counter() - began
        if loaded.computes:  # the time that it waited for a core says nothing about the model
            seconds = min(seconds, time.process_time() - processor)
        timed, loaded.warm = loaded.warm, True
        if not timed:
            loaded.computes = loaded.masker.traits.pinned and not psutil.Process().children()
    if len(results) != len(texts):
        raise MaskerError(f"{title} gave {len(results)} results for {len(texts)} texts. It must give one a text.")
    return [_checked(text, result) for text, result in zip(texts, results, strict=True)], seconds if timed else None


def load(spec: str) -> None:
    """Have the model ready for the first batch. A download is left to the run, which shows its progress."""

    def refuse(message: str, fraction: float | None) -> None:
        raise MaskerError(message)

    detect(spec, build_masker(spec).prepare(refuse).key, ["Ready"])


def _checked(text: str, result: Result) -> Result:
    if isinstance(result, list):
        for start, end, _, score in result:
            if not (0 <= start <= end <= len(text) and math.isfinite(score)):
                return Failure("The masker gave a span outside the text, or a score that is no number.")
    return result


class BatchResult(NamedTuple):
    results: list[str]
    # What the masker wants the user to know, such as that it took its slower path.
    notes: tuple[str, ...]
    seconds: float | None = None
    usage: Usage = Usage()


def detect_encoded(spec: str, key: str, texts: Sequence[str]) -> BatchResult:
    masker = (loaded := _masker(spec, key)).masker
    if masker.traits.pinned and not loaded.warm:  # so that even a run of one batch is timed
        _ask(loaded, list({language_of(text): text for text in texts}.values()))  # each may have its own model
    results, seconds = _ask(loaded, texts)
    return BatchResult(
        list(map(codec.encode, results)),
        tuple(masker.notes()) if isinstance(masker, HasNotes) else (),
        seconds,
        masker.take_usage() if isinstance(masker, Metered) else Usage(),
    )


def start(parent: int) -> None:
    """A worker ends with its parent: a killed run must not leave models behind in memory."""

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
