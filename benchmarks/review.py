"""Time the steps of a review, at the usual number of templates and at the largest.

    python -m benchmarks.review [COUNT…]

The messages are those of `benchmarks.messages`, and no model runs. The times are of the processor, without drawing.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import pandas as pd

from benchmarks.messages import made_up
from piiaudit import limits
from piiaudit.inputs.messages.record import Messages
from piiaudit.inputs.reading import Reading
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.review import ShownMessage, TemplateReview
from piiaudit.messages.sample import USUAL_SIZE, MessageSample, SampleOptions, sample_messages
from piiaudit.messages.word_decisions import WordDecision
from piiaudit.messages.word_queue import SampleWord


def sample_of(size: int) -> MessageSample:
    """Return a sample that gives this many templates."""
    senders, texts = zip(*made_up(3 * size), strict=True)
    columns = pd.DataFrame({"requester": senders})
    messages = Messages(list(texts), Reading(), other_columns=columns)
    return sample_messages(messages, MessageMetadata(columns, None), SampleOptions(maskers=[], size=size))


def _seconds(step: Callable[[], object]) -> float:
    start = time.process_time()
    step()
    return time.process_time() - start


def _decide(review: TemplateReview, word: SampleWord, decision: WordDecision) -> None:
    review.decide(word.word, decision)
    review.outcomes(word)


def _accept_next(review: TemplateReview) -> None:
    review.accept(ShownMessage.of(review.messages("open")[0]))
    review.messages("open", with_template=False)


def measure(sample: MessageSample) -> None:
    """Decide about every listed word, accept some messages and make the templates, and print what each step took."""
    review = TemplateReview(sample, [])
    templates = len(review.generated.table())
    decisions = [
        _seconds(partial(_decide, review, word, "keep" if position % 2 else "name"))
        for position, word in enumerate(review.listed_words)
    ]
    first, *others = (_seconds(partial(_accept_next, review)) for _ in range(10))
    print(
        f"{templates:,} templates. A decision: {statistics.median(decisions):.2f} s, at most {max(decisions):.2f} s. "
        f"The first message after {len(decisions)} decisions: {first:.2f} s, and each other: {max(others):.2f} s. "
        f"Making the templates again: {_seconds(lambda: review.generated.table()):.1f} s.",
        flush=True,
    )


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or (USUAL_SIZE, limits.TEMPLATES)):
        measure(sample_of(count))
