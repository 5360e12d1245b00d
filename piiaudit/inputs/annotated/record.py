"""What every reader of annotated text gives."""

from collections.abc import Sequence
from typing import NamedTuple

from piiaudit.inputs.texts import Control

# Half-open code points, with the file's own label.
Span = tuple[int, int, str]


class AnnotatedText(NamedTuple):
    text: str
    spans: Sequence[Span]
    document: int


class Annotations(NamedTuple):
    records: list[AnnotatedText]
    # What the file was read as, to follow those words.
    layout: str
    notes: tuple[str, ...]
    controls: tuple[Control, ...]
