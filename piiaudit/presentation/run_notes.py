"""Words what a report says of the run itself, such as answers that were not asked afresh."""

from piiaudit.engine import codec, repeats
from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord, ReusedAnswers
from piiaudit.maskers.local_paths import without_folders
from piiaudit.presentation.costs import usage_note
from piiaudit.presentation.masker_names import plain_masker_names


def reuse_note(masker: MaskerRecord) -> str | None:
    """Say how many of a masker's answers came from the cache, and from when. Return None if none did."""
    reused = masker.reused
    if not reused.count:
        return None
    answers = "1 answer was" if reused.count == 1 else f"{reused.count:,} answers were"
    return (
        f"{plain_masker_names(masker.title)}: {answers} reused from {_when_answered(reused)}, not asked afresh. "
        "They say nothing about how it has behaved since."
    )


def _when_answered(reused: ReusedAnswers) -> str:
    days = [day for day in dict.fromkeys((reused.first, reused.last)) if day is not None]
    periods = []
    if days:
        periods.append(" to ".join(f"{day.day} {day:%B %Y}" for day in days))
    if reused.undated:
        periods.append("a date that was not recorded")
    return " and from ".join(periods)


def run_notes(run: Run) -> list[str]:
    """Return what a report must repeat from the run: warnings about a masker, reused answers, and tokens."""
    notes = list(run.status().notes)
    for position, masker in enumerate(run.maskers()):
        reuse = reuse_note(masker)
        if reuse:
            notes.append(reuse)
        about_replies = [note for note in (usage_note(masker), _consistency_note(run, position, masker)) if note]
        if about_replies:
            notes.append(f"{masker.title}: {' '.join(about_replies)}")
    return [plain_masker_names(without_folders(note)) for note in notes]


def _consistency_note(run: Run, position: int, masker: MaskerRecord) -> str | None:
    """Say how many texts got another answer when they were asked again. Return None if none was answered twice."""
    answered_twice = 0
    changed = 0
    for number, first in repeats.first_answers(run, position).items():
        second = masker.second_answers[number]
        if not second or not codec.is_answer(second):
            continue
        answered_twice += 1
        if second != first:
            changed += 1
    if not answered_twice:
        return None
    return f"Of {answered_twice:,} asked a second time, {changed:,} got another answer."
