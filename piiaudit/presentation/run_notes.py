"""What a report says of the run itself, such as answers that were not asked afresh."""

from piiaudit.engine import codec, repeats
from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord
from piiaudit.presentation.costs import usage_note
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.sanitising import without_folders


def reuse_note(masker: MaskerRecord) -> str | None:
    reused = masker.reused
    if not reused.count:
        return None
    days = [f"{day.day} {day:%B %Y}" for day in dict.fromkeys((reused.first, reused.last)) if day]
    when = [" to ".join(days)] * bool(days) + ["a date that was not recorded"] * reused.undated
    answers = "1 answer was" if reused.count == 1 else f"{reused.count:,} answers were"
    return (
        f"{plain(masker.title)}: {answers} reused from {' and from '.join(when)}, not asked afresh. "
        "They say nothing about how it has behaved since."
    )


def run_notes(run: Run) -> list[str]:
    """What a report must repeat from the run: doubts about a masker, answers that are not fresh, and tokens."""
    notes = [*run.status().notes]
    for position, masker in enumerate(run.maskers()):
        notes += filter(None, [reuse_note(masker)])
        if said := " ".join(filter(None, [usage_note(masker), _second_answers(run, position, masker)])):
            notes.append(f"{masker.title}: {said}")
    return [plain(without_folders(note)) for note in notes]


def _second_answers(run: Run, position: int, masker: MaskerRecord) -> str | None:
    same = [
        first == second
        for number, first in repeats.first_answers(run, position).items()
        if (second := masker.second_answers[number]) and codec.is_answer(second)
    ]
    return f"Of {len(same):,} asked a second time, {same.count(False):,} got another answer." if same else None
