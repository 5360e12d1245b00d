"""Answers that were not asked afresh, in words."""

from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord
from piiaudit.views.filing import without_folders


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


def run_notes(run: Run) -> list[str]:
    """What a report must repeat from the run: doubts about a masker, and answers that are not fresh."""
    return [without_folders(note) for note in (*run.status().notes, *map(reuse_note, run.maskers())) if note]
