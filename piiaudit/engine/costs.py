"""What it takes to run a masker: its speed, its price, and where the texts go."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

from piiaudit.maskers.base import Masker, Metered, Precomputed, Prices, Remote, Usage
from piiaudit.maskers.registry import kinds
from piiaudit.maskers.spec import Spec

# "own code" may send a text anywhere. "unknown" is for audits from before this was recorded.
Place = Literal["here", "cluster", "service", "elsewhere", "own code", "unknown"]
_PRICED_TEXTS = 10_000


@dataclass(frozen=True)
class Costs:
    place: Place = "unknown"
    # A service's address.
    destination: str = ""
    # For a million texts like the run's, from the price alone.
    estimated_dollars: float | None = None
    # One worker's time for the texts that it answered afresh, without loading.
    timed_texts: int = 0
    seconds: float = 0.0
    # Only for a masker that counts tokens.
    prices: Prices | None = None
    usage: Usage = field(default_factory=Usage)

    @property
    def per_second(self) -> float | None:
        return self.timed_texts / self.seconds if self.timed_texts > 0 < self.seconds else None

    @property
    def spent(self) -> float | None:
        """Dollars for the tokens that the server counted."""
        usage = self.usage
        return self.prices.dollars(usage.input_tokens, usage.output_tokens) if self.prices and usage.counted else None

    @property
    def dollars_a_million(self) -> float | None:
        """A service's fee. A local model has none, and the machine that it runs on is not priced."""
        if self.place in ("here", "cluster"):
            return 0.0
        return self.estimated_dollars if self.spent is None else self.spent / self.usage.counted * 1e6

    def plus(self, texts: int, seconds: float | None, usage: Usage) -> "Costs":
        timed = self.timed_texts + texts * (seconds is not None)
        return replace(self, timed_texts=timed, seconds=self.seconds + (seconds or 0), usage=self.usage + usage)


def before_running(so_far: Costs, masker: Masker, texts: Iterable[str], on_cluster: bool) -> Costs:
    """What is known without asking the masker. What an earlier part of the run has measured stays."""
    if isinstance(masker, Remote):
        # The few texts that are left for a resumed run would make a worse estimate.
        if so_far.place == "service" or not (sample := list(islice(texts, _PRICED_TEXTS))):
            return so_far
        estimate = masker.estimate(sample)
        return replace(
            so_far,
            place="service",
            destination=estimate.destination,
            estimated_dollars=estimate.dollars and estimate.dollars / len(sample) * 1e6,
            prices=masker.prices if isinstance(masker, Metered) else None,
        )
    if isinstance(masker, Precomputed):
        return replace(so_far, place="elsewhere")
    if not masker.traits.pinned:
        return replace(so_far, place="own code")
    return replace(so_far, place="cluster" if on_cluster or so_far.place == "cluster" else "here")


def with_place(costs: Costs, spec: str) -> Costs:
    """For an older audit, as far as the spec tells it. The masker is not built, so it need not be installed."""
    parsed = Spec.parse(spec)
    if costs.place != "unknown" or (kind := kinds().get(parsed.kind)) is None:
        return costs
    if kind.remote or kind.precomputed or kind.runs_code:
        return replace(costs, place="service" if kind.remote else "elsewhere" if kind.precomputed else "own code")
    # A configuration, or a part, may call a service.
    return costs if "config" in parsed.options or kind.takes_languages else replace(costs, place="here")
