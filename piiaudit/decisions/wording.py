"""Puts a decision into words, for the app, the record and the terminal alike."""

from piiaudit.decisions.model import Choice, Decision

CHOICES: dict[Choice, str] = {
    "accept": "Accept",
    "accept with conditions": "Accept with conditions",
    "reject": "Reject",
}
_PAST_TENSE = {"accept": "accepted", "accept with conditions": "accepted with conditions", "reject": "rejected"}
NO_SIGNATURE = (
    "The fingerprint is a code that changes if the results change. It is not a digital signature, and does not show "
    "who made the record. Somebody who alters a record can give it a new fingerprint, so compare it with that of the "
    "filed copy."
)


def headline(decision: Decision) -> str:
    """Say in one sentence what was decided, and when."""
    subject = decision.subject
    sentence = f"{subject.title} was {_PAST_TENSE[decision.resolution.choice]} on {decision.created:%d %B %Y}"
    if decision.resolution.goes_against(subject.verdict):
        sentence += f", against the verdict “{subject.verdict}”"
    return f"{sentence}."


def in_blocks(fingerprint: str) -> str:
    """Break a fingerprint into blocks of eight characters, so that it can be compared by eye."""
    return " ".join(fingerprint[start : start + 8] for start in range(0, len(fingerprint), 8))


def facts(decision: Decision) -> list[tuple[str, str]]:
    """Return the facts of a decision as labels and values, for a table."""
    resolution = decision.resolution
    subject = decision.subject
    rows = [("Decision", CHOICES[resolution.choice]), ("For", subject.title), ("Verdict", subject.verdict.capitalize())]
    if resolution.conditions:
        rows.append(("Conditions", resolution.conditions))
    identified = "signed in" if resolution.signed_in else "as typed"
    return [
        *rows,
        ("Why", resolution.why or "No reason was given. The decision follows the verdict."),
        ("Decided by", f"{resolution.by} ({identified})"),
        ("When", f"{decision.created:%d %B %Y, %H:%M} UTC"),
        ("To be reviewed by", f"{resolution.review_on:%d %B %Y}"),
        ("Fingerprint", in_blocks(subject.fingerprint)),
    ]
