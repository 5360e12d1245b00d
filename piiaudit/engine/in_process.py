"""A few texts can go through a masker in this process, with no saved run and no cache."""

from collections.abc import Iterable, Sequence

from piiaudit.engine import worker
from piiaudit.maskers.base import Result
from piiaudit.maskers.by_language import attach_languages, takes_languages
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import Progress, silent


def detect(
    spec: str, texts: Sequence[str], progress: Progress = silent, *, languages: Iterable[str] | None = None
) -> list[Result]:
    """Return a masker's result for each text. Its model stays loaded for the next call.

    `languages` has the language of each text, for a masker that chooses its model by language.
    """
    if languages is not None and takes_languages(spec):
        texts = list(attach_languages(texts, languages))
    masker = build_masker(spec)
    key = masker.prepare(progress).key
    progress(f"Running {masker.traits.title}", None)
    return worker.detect(spec, key, texts, progress)
