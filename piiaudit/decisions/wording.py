"""A decision in words."""

from piiaudit.decisions.model import Choice, Decision

CHOICES: dict[Choice, str] = {
    "accept": "Accept",
    "accept with conditions": "Accept with conditions",
    "reject": "Reject",
}
_DONE = {"accept": "accepted", "accept with conditions": "accepted with conditions", "reject": "rejected"}
NO_SIGNATURE = (
    "The fingerprint is a checksum, not a digital signature. Anyone who alters a record can also work out a new one, "
    "so compare it with the filed copy. It does not show who made the record."
)


def headline(decision: Decision) -> str:
    resolution, subject = decision.resolution, decision.subject
    against = f", against the verdict “{subject.verdict}”" * resolution.goes_against(subject.verdict)
    return f"{subject.title} was {_DONE[resolution.choice]} on {decision.created:%d %B %Y}{against}."


def spaced(fingerprint: str) -> str:
    """For comparing by eye."""
    return " ".join(fingerprint[start : start + 8] for start in range(0, len(fingerprint), 8))


def facts(decision: Decision) -> list[tuple[str, str]]:
    resolution, subject = decision.resolution, decision.subject
    return [
        ("Decision", CHOICES[resolution.choice]),
        ("For", subject.title),
        ("Verdict", subject.verdict.capitalize()),
        *[("Conditions", resolution.conditions)] * bool(resolution.conditions),
        ("Why", resolution.why or "No reason was given. The decision follows the verdict."),
        ("Decided by", f"{resolution.by} ({'signed in' if resolution.signed_in else 'as typed'})"),
        ("When", f"{decision.created:%d %B %Y, %H:%M} UTC"),
        ("To be reviewed by", f"{resolution.review_on:%d %B %Y}"),
        ("Fingerprint", spaced(subject.fingerprint)),
    ]
