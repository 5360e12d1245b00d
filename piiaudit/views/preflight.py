"""A remote run's estimate in words."""

from piiaudit.maskers.base import Estimate
from piiaudit.progress import duration
from piiaudit.views.wording import count


def describe(title: str, estimate: Estimate) -> str:
    if estimate.dollars is None:
        cost = "Its cost is not known" if estimate.paid else "No price is set for it"
    else:
        cost = "Estimated cost: " + ("under $0.01" if 0 < estimate.dollars < 0.01 else f"${estimate.dollars:,.2f}")
    return (
        f"{title} will send the texts to {estimate.destination}: {count(estimate.requests, 'request')}, "
        f"{duration(estimate.seconds)}. {cost}. Texts that are already cached are not sent again."
    )
