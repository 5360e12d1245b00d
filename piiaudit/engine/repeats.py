"""The sample of a run's texts that a masker whose answers may vary is asked a second time."""

import random

from piiaudit.engine import codec
from piiaudit.engine.store import Run


def draw(texts: int, size: int) -> dict[int, str | None]:
    """Before any answer is seen, and the same for every masker of a run."""
    return dict.fromkeys(sorted(random.Random(0).sample(range(texts), size)))


def first_answers(run: Run, masker: int) -> dict[int, str]:
    """Of the texts in the sample that have one."""
    sample = run.maskers()[masker].second_answers
    results = enumerate(run.encoded_results(masker)) if sample else ()
    return {number: result for number, result in results if number in sample and result and codec.is_answer(result)}


def due(run: Run, masker: int) -> list[tuple[int, str]]:
    sample = run.maskers()[masker].second_answers
    wanted = {number for number in first_answers(run, masker) if sample[number] is None}
    return [(number, text) for number, text in enumerate(run.texts()) if number in wanted] if wanted else []
