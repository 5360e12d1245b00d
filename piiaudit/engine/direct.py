"""A few texts through a masker in this process, with the model kept for the next call."""

from collections.abc import Sequence

from piiaudit.engine import worker
from piiaudit.maskers.base import Result
from piiaudit.maskers.spec import build_masker
from piiaudit.progress import Progress, silent


def detect(spec: str, texts: Sequence[str], progress: Progress = silent) -> list[Result]:
    masker = build_masker(spec)
    key = masker.prepare(progress).key
    progress(f"Running {masker.traits.title}", None)
    return worker.detect(spec, key, texts, progress)
