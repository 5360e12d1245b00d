"""A masker's speed, price, destination and tokens in words."""

from piiaudit.engine.costs import Costs
from piiaudit.engine.stored import MaskerRecord
from piiaudit.maskers.base import RemoteEstimate
from piiaudit.maskers.remote.addresses import is_loopback
from piiaudit.presentation.sanitising import without_folders
from piiaudit.presentation.wording import count, listed
from piiaudit.progress import duration

NOT_MEASURED = "Not measured"
_PLACES = {
    "here": "Stays on the machine",
    "cluster": "Your cluster",
    "service": "A service",
    "elsewhere": "Wherever it was run",
    "own code": "Wherever your code or configuration sends it",
    "unknown": "Not recorded",
}


def speed(costs: Costs) -> str:
    """Two figures, since a second run would not repeat the third."""
    return NOT_MEASURED if costs.per_second is None else f"{float(f'{costs.per_second:.2g}'):,.10g}"


def price(costs: Costs) -> str:
    if (amount := costs.dollars_a_million) is None:
        return "No price given" if costs.destination else "Not known"
    if not amount:
        return "No fee"
    rounded = float(f"{amount:.2g}")
    return f"About ${rounded:,.0f}" if rounded >= 10 else "Under $0.01" if amount < 0.01 else f"About ${rounded:.2f}"


def place(costs: Costs) -> str:
    if not costs.destination:
        return _PLACES[costs.place]
    try:
        near = is_loopback(costs.destination)
    except ValueError:  # an audit file may hold anything
        near = False
    return f"A server on the machine, {costs.destination}" if near else costs.destination


def served_models(masker: MaskerRecord) -> list[str]:
    return list(map(without_folders, masker.costs.usage.models))


def usage_note(masker: MaskerRecord) -> str | None:
    usage, models = masker.costs.usage, served_models(masker)
    if not usage.replies:
        return None
    which = listed(f"“{model}”" for model in models) if models else ""
    said = f"The server says that it used {which}." if which else "The server does not say which model it used."
    if not usage.counted:
        return f"{said} It did not count tokens."
    replies = "1 reply" if usage.replies == 1 else f"{usage.replies:,} replies"
    replies = f"{usage.counted:,} of {replies}" if usage.counted < usage.replies else replies
    spent = f": {dollars(masker.costs.spent)} at the price given" if masker.costs.spent else ""
    return f"{said} For {replies} it counted {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out{spent}."


def describe(title: str, estimate: RemoteEstimate) -> str:
    if estimate.dollars is None:
        cost = "Its cost is not known" if estimate.paid else "No price is set for it"
    else:
        cost = f"Estimated cost: {dollars(estimate.dollars)}"
    tokens = "" if estimate.tokens is None else f"about {float(f'{estimate.tokens:.2g}'):,.0f} tokens, "
    more = ""
    if estimate.tokens is not None:
        more = " A model that thinks before it replies takes many more tokens."
    if estimate.repeats:
        share = estimate.repeats / estimate.requests
        price = f", for {dollars(estimate.dollars * share)} more" if estimate.dollars else ""
        more += f" An audit also asks {estimate.repeats:,} of the texts a second time{price}."
    return (
        f"{title} will send the texts to {estimate.destination}: {count(estimate.requests, 'request')}, "
        f"{tokens}{duration(estimate.seconds)}. {cost}.{more} Texts that are already cached are not sent again."
    )


def dollars(amount: float) -> str:
    return "under $0.01" if 0 < amount < 0.01 else f"${amount:,.2f}"
