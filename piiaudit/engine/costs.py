"""A run records what each masker costs: its speed, its price, and where the texts go."""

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
    """This is what a run has learnt about one masker's speed and price, and where it sends the texts."""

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
        """Return how many texts one worker answers in a second, or None if nothing was timed."""
        if self.timed_texts > 0 and self.seconds > 0:
            return self.timed_texts / self.seconds
        return None

    @property
    def dollars_spent(self) -> float | None:
        """Return the dollars for the tokens that the server counted, or None without a count or prices."""
        if not self.prices or not self.usage.counted:
            return None
        return self.prices.dollars(self.usage.input_tokens, self.usage.output_tokens)

    @property
    def dollars_a_million(self) -> float | None:
        """Return a service's fee for a million texts. A local model has none: its machine is not priced."""
        if self.place in ("here", "cluster"):
            return 0.0
        return self.estimated_dollars if self.dollars_spent is None else self.dollars_spent / self.usage.counted * 1e6

    def plus(self, texts: int, seconds: float | None, usage: Usage) -> "Costs":
        """Return these costs with one more batch added. `seconds` is None for a batch that was not timed."""
        total = replace(self, usage=self.usage + usage)
        if seconds is None:
            return total
        return replace(total, timed_texts=self.timed_texts + texts, seconds=self.seconds + seconds)


def before_running(so_far: Costs, masker: Masker, texts: Iterable[str], on_cluster: bool) -> Costs:
    """Fill in what is known before the masker is asked. What an earlier part of the run has measured stays."""
    if isinstance(masker, Remote):
        return _with_service_estimate(so_far, masker, texts)
    if isinstance(masker, Precomputed):
        return replace(so_far, place="elsewhere")
    if not masker.traits.pinned:
        return replace(so_far, place="own code")
    if on_cluster or so_far.place == "cluster":
        return replace(so_far, place="cluster")
    return replace(so_far, place="here")


def _with_service_estimate(so_far: Costs, masker: Remote, texts: Iterable[str]) -> Costs:
    if so_far.place == "service":  # the few texts that are left for a resumed run would make a worse estimate
        return so_far
    sample = list(islice(texts, _PRICED_TEXTS))
    if not sample:
        return so_far
    estimate = masker.estimate(sample)
    return replace(
        so_far,
        place="service",
        destination=estimate.destination,
        estimated_dollars=None if estimate.dollars is None else estimate.dollars / len(sample) * 1e6,
        prices=masker.prices if isinstance(masker, Metered) else None,
    )


def with_inferred_place(costs: Costs, spec: str) -> Costs:
    """Fill in where the texts went, for an audit that did not record it, as far as the spec tells.

    The masker is not built, so it need not be installed.
    """
    parsed = Spec.parse(spec)
    kind = kinds().get(parsed.kind)
    if costs.place != "unknown" or kind is None:
        return costs
    if kind.remote:
        return replace(costs, place="service")
    if kind.precomputed:
        return replace(costs, place="elsewhere")
    if kind.runs_code:
        return replace(costs, place="own code")
    if "config" in parsed.options or kind.takes_languages:  # a configuration, or a part, may call a service
        return costs
    return replace(costs, place="here")
