"""What a user should know before a run starts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from piiaudit.maskers.base import Precomputed, Remote, RemoteEstimate
from piiaudit.maskers.registry import build_masker


@dataclass(frozen=True)
class Preflight:
    # A title and an estimate for each masker that sends texts away. Cached texts would lower it.
    remote: list[tuple[str, RemoteEstimate]]
    warnings: list[str]


def preflight(specs: Sequence[str], texts: Iterable[str] | Callable[[], Iterable[str]]) -> Preflight:
    maskers = [build_masker(spec) for spec in specs]
    if not any(isinstance(masker, Remote | Precomputed) for masker in maskers):
        return Preflight([], [])
    listed = list(texts() if callable(texts) else texts)
    return Preflight(
        [(masker.traits.title, masker.estimate(listed)) for masker in maskers if isinstance(masker, Remote)],
        [warning for masker in maskers if isinstance(masker, Precomputed) for warning in masker.check_texts(listed)],
    )
