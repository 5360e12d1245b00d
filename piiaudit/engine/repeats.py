"""A masker whose answers may vary is asked a sample of the run's texts a second time."""

import random

from piiaudit.engine import codec
from piiaudit.engine.store import Run


def draw_sample(texts: int, size: int) -> dict[int, str | None]:
    """Draw the numbers of the texts to ask twice, each with no second answer yet.

    The sample is fixed before any answer is seen, and is the same for every masker of a run.
    """
    return dict.fromkeys(sorted(random.Random(0).sample(range(texts), size)))


def first_answers(run: Run, masker: int) -> dict[int, str]:
    """Return the first answer, as encoded, of each text in the sample that has one."""
    sample = run.maskers()[masker].second_answers
    if not sample:
        return {}
    results = enumerate(run.encoded_results(masker))
    return {number: result for number, result in results if number in sample and result and codec.is_answer(result)}


def unrepeated_texts(run: Run, masker: int) -> list[tuple[int, str]]:
    """Return the numbered texts of the sample that have a first answer and still lack a second."""
    sample = run.maskers()[masker].second_answers
    wanted = {number for number in first_answers(run, masker) if sample[number] is None}
    if not wanted:
        return []
    return [(number, text) for number, text in enumerate(run.texts()) if number in wanted]
