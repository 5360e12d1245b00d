"""What every masker that runs other maskers has in common."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from piiaudit.maskers.base import (
    HasDenyList,
    HasNotes,
    Masker,
    Metered,
    NonDeterministic,
    Precomputed,
    Remote,
    RemoteEstimate,
    Result,
    Traits,
    Usage,
)
from piiaudit.maskers.registry import build_masker

# A part, with the texts that it gets by their place.
Share = tuple[str, dict[int, str]]


class CompositeMasker:
    """It keeps each of the optional protocols only if a part does."""

    def __init__(self, specs: Iterable[str]) -> None:
        self._parts: dict[str, Masker] = {spec: build_masker(spec) for spec in dict.fromkeys(specs)}
        if self._those(Remote):
            self.estimate = self._estimate
        if self._those(Precomputed):
            self.check_texts = self._check_texts
        if varying := self._those(NonDeterministic):
            self.repeats = lambda texts: max(part.repeats(texts) for part in varying)
        if metered := self._those(Metered):
            self.take_usage = lambda: sum((part.take_usage() for part in metered), Usage())
            # The tokens give the cost of a message only where every part charges for them alike.
            prices = {part.prices if isinstance(part, Metered) else None for part in self._parts.values()}
            self.prices = prices.pop() if len(prices) == 1 else None

    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for part in self._those(HasNotes) for note in part.notes()))

    def denied(self) -> list[str]:
        return [entry for part in self._those(HasDenyList) for entry in part.denied()]

    def _shares(self, texts: Sequence[str]) -> list[Share]:
        raise NotImplementedError

    def _answers(self, texts: Sequence[str]) -> dict[str, dict[int, Result]]:
        # A worker hides the libraries that its masker does without, and the next part may need them.
        if len(self._parts) > 1:
            os.environ.pop("PIIAUDIT_WORKER", None)
        return {
            spec: dict(zip(share, self._parts[spec].detect(list(share.values())), strict=True))
            for spec, share in self._shares(texts)
        }

    def _together(self, title: str, per_second: float | None, prompt: str) -> Traits:
        traits = [part.traits for part in self._parts.values()]
        megabytes = [one.worker_megabytes for one in traits]
        return Traits(
            title=title,
            person_labels=tuple(dict.fromkeys(label for one in traits for label in one.person_labels)),
            # One part may get a whole batch, and the parts take their turns in one process.
            batch_size=min(one.batch_size for one in traits),
            worker_megabytes=None if None in megabytes else sum(filter(None, megabytes)),
            timeout_seconds=sum(one.timeout_seconds for one in traits),
            pinned=all(one.pinned for one in traits),
            per_second=per_second,
            smallest_batch=min(one.smallest_batch for one in traits),
            prompt=prompt,
        )

    def _those(self, protocol: type) -> list[Any]:
        return [part for part in self._parts.values() if isinstance(part, protocol)]

    def _shares_of(self, protocol: type, texts: Sequence[str]) -> list[tuple[Any, list[str]]]:
        shares = ((self._parts[spec], list(share.values())) for spec, share in self._shares(texts))
        return [(part, share) for part, share in shares if isinstance(part, protocol)]

    def _estimate(self, texts: Sequence[str]) -> RemoteEstimate:
        # A service that would get nothing is still named: it is part of what the user agrees to.
        shares = self._shares_of(Remote, texts) or [(part, []) for part in self._those(Remote)]
        found = [part.estimate(share) for part, share in shares]
        prices = [one.dollars for one in found if one.dollars is not None or one.paid]
        tokens = [one.tokens for one in found if one.tokens is not None]
        # The sample that is asked twice is drawn from all the texts.
        twice = self.repeats(len(texts)) / max(len(texts), 1) if self._those(NonDeterministic) else 0
        return RemoteEstimate(
            destination=" and ".join(dict.fromkeys(one.destination for one in found)),
            requests=sum(one.requests for one in found),
            seconds=sum(one.seconds for one in found),
            dollars=None if None in prices or not prices else sum(filter(None, prices)),
            paid=any(one.paid for one in found),
            tokens=sum(tokens) if tokens else None,
            repeats=round(twice * sum(len(share) for _, share in shares)),
        )

    def _check_texts(self, texts: Iterable[str]) -> list[str]:
        return [note for part, share in self._shares_of(Precomputed, list(texts)) for note in part.check_texts(share)]
