"""The base class of maskers that run other maskers, which are called their parts."""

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
    Prices,
    Remote,
    RemoteEstimate,
    Result,
    Traits,
    Usage,
)
from piiaudit.maskers.registry import build_masker

# A part's spec, and the texts that it gets by their index in the batch.
PartTexts = tuple[str, dict[int, str]]


class CompositeMasker:
    """A masker made of parts. It follows an optional protocol, such as `Remote`, only if one of its parts does."""

    def __init__(self, specs: Iterable[str]) -> None:
        self._parts: dict[str, Masker] = {spec: build_masker(spec) for spec in dict.fromkeys(specs)}
        # `isinstance` finds a protocol by its attributes, so these are set on the instance and not on the class.
        if self._parts_with(Remote):
            self.estimate = self._estimate
        if self._parts_with(Precomputed):
            self.check_texts = self._check_texts
        if self._parts_with(NonDeterministic):
            self.repeats = self._repeats
        if self._parts_with(Metered):
            self.take_usage = self._take_usage
            self.prices = self._common_prices()

    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for part in self._parts_with(HasNotes) for note in part.notes()))

    def denied(self) -> list[str]:
        return [entry for part in self._parts_with(HasDenyList) for entry in part.denied()]

    def _assign_texts(self, texts: Sequence[str]) -> list[PartTexts]:
        """Decide which parts get which texts."""
        raise NotImplementedError

    def _detect_by_part(self, texts: Sequence[str]) -> dict[str, dict[int, Result]]:
        """Return each part's results, by the index of the text in the batch."""
        # A worker hides the libraries that its masker does without, and the next part may need them.
        if len(self._parts) > 1:
            os.environ.pop("PIIAUDIT_WORKER", None)
        return {
            spec: dict(zip(part_texts, self._parts[spec].detect(list(part_texts.values())), strict=True))
            for spec, part_texts in self._assign_texts(texts)
        }

    def _speeds(self) -> list[float]:
        """Return each part's sentences a second, or nothing if any is unknown."""
        known = [part.traits.per_second for part in self._parts.values() if part.traits.per_second]
        return known if len(known) == len(self._parts) else []

    def _combined_traits(self, *, title: str, per_second: float | None, prompt: str) -> Traits:
        parts = [part.traits for part in self._parts.values()]
        return Traits(
            title=title,
            person_labels=tuple(dict.fromkeys(label for part in parts for label in part.person_labels)),
            # One part may get a whole batch, and the parts take their turns in one process.
            batch_size=min(part.batch_size for part in parts),
            worker_megabytes=_sum_if_all_known([part.worker_megabytes for part in parts]),
            timeout_seconds=sum(part.timeout_seconds for part in parts),
            pinned=all(part.pinned for part in parts),
            per_second=per_second,
            smallest_batch=min(part.smallest_batch for part in parts),
            prompt=prompt,
            batch_characters=min(part.batch_characters for part in parts),
        )

    def _parts_with(self, protocol: type) -> list[Any]:
        return [part for part in self._parts.values() if isinstance(part, protocol)]

    def _texts_of_parts_with(self, protocol: type, texts: Sequence[str]) -> list[tuple[Any, list[str]]]:
        """Return the parts that follow a protocol, each with the texts that it would get."""
        return [
            (self._parts[spec], list(part_texts.values()))
            for spec, part_texts in self._assign_texts(texts)
            if isinstance(self._parts[spec], protocol)
        ]

    def _estimate(self, texts: Sequence[str]) -> RemoteEstimate:
        services = self._texts_of_parts_with(Remote, texts)
        if not services:
            # A service that would get nothing is still named: it is part of what the user agrees to.
            services = [(part, []) for part in self._parts_with(Remote)]
        # The sample that is asked twice is drawn from all the texts.
        repeated_share = self._repeats(len(texts)) / max(len(texts), 1)
        repeats = round(repeated_share * sum(len(part_texts) for _, part_texts in services))
        return _total_estimate([part.estimate(part_texts) for part, part_texts in services], repeats)

    def _check_texts(self, texts: Iterable[str]) -> list[str]:
        parts = self._texts_of_parts_with(Precomputed, list(texts))
        return [note for part, part_texts in parts for note in part.check_texts(part_texts)]

    def _repeats(self, texts: int) -> int:
        return max((part.repeats(texts) for part in self._parts_with(NonDeterministic)), default=0)

    def _take_usage(self) -> Usage:
        return sum((part.take_usage() for part in self._parts_with(Metered)), Usage())

    def _common_prices(self) -> Prices | None:
        """The tokens give the cost of a message only where every part charges for them alike."""
        prices = {part.prices if isinstance(part, Metered) else None for part in self._parts.values()}
        return prices.pop() if len(prices) == 1 else None


def _total_estimate(estimates: Sequence[RemoteEstimate], repeats: int) -> RemoteEstimate:
    # A free service without a price adds nothing, but a paid one without a price makes the total unknown.
    costs = [estimate.dollars for estimate in estimates if estimate.dollars is not None or estimate.paid]
    tokens = [estimate.tokens for estimate in estimates if estimate.tokens is not None]
    return RemoteEstimate(
        destination=" and ".join(dict.fromkeys(estimate.destination for estimate in estimates)),
        requests=sum(estimate.requests for estimate in estimates),
        seconds=sum(estimate.seconds for estimate in estimates),
        dollars=_sum_if_all_known(costs) if costs else None,
        paid=any(estimate.paid for estimate in estimates),
        tokens=sum(tokens) if tokens else None,
        repeats=repeats,
    )


def _sum_if_all_known(amounts: Sequence[Any]) -> Any:
    return None if None in amounts else sum(amounts)
