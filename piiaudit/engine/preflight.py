"""What a user should know before a run starts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from piiaudit.maskers import recorded
from piiaudit.maskers.base import Estimate, Remote
from piiaudit.maskers.spec import Spec, build_masker


@dataclass(frozen=True)
class Preflight:
    # A title and an estimate for each masker that sends texts away. Cached texts would lower it.
    remote: list[tuple[str, Estimate]]
    warnings: list[str]


def preflight(specs: Sequence[str], texts: Iterable[str] | Callable[[], Iterable[str]]) -> Preflight:
    maskers = [build_masker(spec) for spec in specs]
    files = [spec for spec in specs if Spec.parse(spec).kind == "recorded"]
    if not files and not any(isinstance(masker, Remote) for masker in maskers):
        return Preflight([], [])
    listed = list(texts() if callable(texts) else texts)
    return Preflight(
        [(masker.traits.title, masker.estimate(listed)) for masker in maskers if isinstance(masker, Remote)],
        [warning for spec in files for warning in recorded.check_ids(spec, listed)],
    )
