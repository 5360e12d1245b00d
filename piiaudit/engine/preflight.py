"""The preflight finds what a user should know before a run starts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from piiaudit.maskers.base import Precomputed, Remote, RemoteEstimate
from piiaudit.maskers.registry import build_masker


@dataclass(frozen=True)
class Preflight:
    """A preflight says what would be sent to services, and warns of precomputed results that do not fit the texts."""

    # A title and an estimate for each masker that sends texts away. Cached texts would lower it.
    remote: list[tuple[str, RemoteEstimate]]
    warnings: list[str]


def preflight(specs: Sequence[str], texts: Iterable[str] | Callable[[], Iterable[str]]) -> Preflight:
    """Check the maskers against the texts without sending any.

    `texts` may be a function, so that they are made only if a masker needs the check.
    """
    maskers = [build_masker(spec) for spec in specs]
    if not any(isinstance(masker, Remote | Precomputed) for masker in maskers):
        return Preflight([], [])
    all_texts = list(texts() if callable(texts) else texts)
    remote = [(masker.traits.title, masker.estimate(all_texts)) for masker in maskers if isinstance(masker, Remote)]
    precomputed = [masker for masker in maskers if isinstance(masker, Precomputed)]
    warnings = [warning for masker in precomputed for warning in masker.check_texts(all_texts)]
    return Preflight(remote, warnings)
