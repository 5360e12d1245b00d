"""Puts a masker's speed, price, destination and tokens into words."""

from piiaudit.engine.costs import Costs
from piiaudit.engine.stored import MaskerRecord
from piiaudit.maskers.base import RemoteEstimate, Usage
from piiaudit.maskers.local_paths import without_folders
from piiaudit.maskers.remote.addresses import is_loopback
from piiaudit.presentation.wording import count, listed_in_quotes
from piiaudit.progress import format_duration

_PLACES = {
    "here": "Stays on the machine",
    "cluster": "Your cluster",
    "service": "A service",
    "elsewhere": "Wherever it was run",
    "own code": "Wherever your code or configuration sends it",
    "unknown": "Not recorded",
}


def speed(costs: Costs) -> str:
    """Return how many texts the masker answers in a second, to two figures: a second run would not repeat a third."""
    if costs.per_second is None:
        return "Not measured"
    return f"{_round_to_two_figures(costs.per_second):,.10g}"


def price(costs: Costs) -> str:
    """Return the fee for a million texts, or why there is none to give."""
    amount = costs.dollars_a_million
    if amount is None:
        return "No price given" if costs.destination else "Not known"
    if amount == 0:
        return "No fee"
    if amount < 0.01:
        return "Under $0.01"
    rounded = _round_to_two_figures(amount)
    return f"About ${rounded:,.0f}" if rounded >= 10 else f"About ${rounded:.2f}"


def describe_destination(costs: Costs) -> str:
    """Say where the texts go when the masker runs."""
    if not costs.destination:
        return _PLACES[costs.place]
    try:
        is_local = is_loopback(costs.destination)
    except ValueError:  # an audit file may hold anything
        is_local = False
    return f"A server on the machine, {costs.destination}" if is_local else costs.destination


def served_models(masker: MaskerRecord) -> list[str]:
    """Return the models that the server said it used, without any folder in their names."""
    return [without_folders(model) for model in masker.costs.usage.models]


def usage_note(masker: MaskerRecord) -> str | None:
    """Say which model the server used and how many tokens it counted. Return None if no server replied."""
    usage = masker.costs.usage
    if not usage.replies:
        return None
    return f"{_models_sentence(served_models(masker))} {_tokens_sentence(usage, masker.costs.dollars_spent)}"


def _models_sentence(models: list[str]) -> str:
    if not models:
        return "The server does not say which model it used."
    quoted = listed_in_quotes(models)
    return f"The server says that it used {quoted}."


def _tokens_sentence(usage: Usage, spent: float | None) -> str:
    if not usage.counted:
        return "It did not count tokens."
    replies = "1 reply" if usage.replies == 1 else f"{usage.replies:,} replies"
    if usage.counted < usage.replies:
        replies = f"{usage.counted:,} of {replies}"
    sentence = f"For {replies} it counted {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    if spent:
        sentence += f": {dollars(spent)} at the price given"
    return f"{sentence}."


def describe_remote_estimate(title: str, estimate: RemoteEstimate) -> str:
    """Tell the user, before a run, where a remote masker will send the texts and what that will take."""
    amounts = [count(estimate.requests, "request")]
    if estimate.tokens is not None:
        amounts.append(f"about {_round_to_two_figures(estimate.tokens):,.0f} tokens")
    amounts.append(format_duration(estimate.seconds))

    sentences = [
        f"{title} will send the texts to {estimate.destination}: {', '.join(amounts)}.",
        _cost_sentence(estimate),
    ]
    if estimate.tokens is not None:
        sentences.append("A model that thinks before it replies takes many more tokens.")
    if estimate.repeats:
        sentences.append(_repeats_sentence(estimate))
    sentences.append("Texts that an earlier audit has sent are sent again, unless you choose to reuse its answers.")
    return " ".join(sentences)


def _cost_sentence(estimate: RemoteEstimate) -> str:
    if estimate.dollars is not None:
        return f"Estimated cost: {dollars(estimate.dollars)}."
    return "Its cost is not known." if estimate.paid else "No price is set for it."


def _repeats_sentence(estimate: RemoteEstimate) -> str:
    sentence = f"An audit also asks {estimate.repeats:,} of the texts a second time"
    if estimate.dollars:
        share = estimate.repeats / estimate.requests
        sentence += f", for {dollars(estimate.dollars * share)} more"
    return f"{sentence}."


def dollars(amount: float) -> str:
    """Format an amount to the cent, without rounding a small fee to nothing."""
    return "under $0.01" if 0 < amount < 0.01 else f"${amount:,.2f}"


def _round_to_two_figures(number: float) -> float:
    return float(f"{number:.2g}")
