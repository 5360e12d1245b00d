"""Answers that were not asked afresh, in words."""

from piiaudit.engine.stored import MaskerRecord


def reuse_note(masker: MaskerRecord) -> str | None:
    reused = masker.reused
    if not reused.count:
        return None
    days = [f"{day.day} {day:%B %Y}" for day in dict.fromkeys((reused.first, reused.last)) if day]
    when = [" to ".join(days)] * bool(days) + ["a date that was not recorded"] * reused.undated
    answers = "1 answer was" if reused.count == 1 else f"{reused.count:,} answers were"
    return (
        f"{masker.title}: {answers} reused from {' and from '.join(when)}, not asked afresh. "
        "They say nothing about how it has behaved since."
    )
