"""The earlier names of what is now in `reading`, `sources` and `questions`, until their last callers have moved."""

from collections.abc import Mapping

from piiaudit.errors import Question
from piiaudit.inputs import questions
from piiaudit.inputs.reading import Control, Reading, control_for
from piiaudit.inputs.sources import DecodedFile, decode_file

__all__ = ["Control", "DecodedFile", "TextReading", "control_for", "decode_file", "question"]


class TextReading(Reading):
    """A `Reading` whose sentence is a property."""

    def __init__(
        self, sentence: str, controls: tuple[Control, ...] = (), other_labels: tuple[tuple[str, int], ...] = ()
    ) -> None:
        super().__init__(summary=sentence, controls=controls, other_labels=other_labels)

    @property
    def sentence(self) -> str:  # type: ignore[override]
        return self.summary


def question(file: str, text: str, field: str, answers: Mapping[str, str], flag: str = "") -> Question:
    """Make a question, as `questions.question` does."""
    return questions.question(file, text, field, answers, flag=flag)
