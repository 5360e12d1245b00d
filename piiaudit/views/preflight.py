"""A remote run's estimate in words."""

from piiaudit.maskers.base import Estimate
from piiaudit.progress import duration
from piiaudit.views.wording import count


def describe(title: str, estimate: Estimate) -> str:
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
