"""Defines what every reader of annotated text returns."""

from collections.abc import Sequence
from typing import NamedTuple

from piiaudit.inputs.reading import Control

# Half-open code points, with the file's own label.
LabelledRange = tuple[int, int, str]


class AnnotatedText(NamedTuple):
    """One text with its labelled spans, and the number of the document that it belongs to."""

    text: str
    spans: Sequence[LabelledRange]
    document: int


class Annotations(NamedTuple):
    """All the annotated texts of a file, with how the file was read."""

    records: list[AnnotatedText]
    # What the file was read as, to follow those words.
    layout: str
    notes: tuple[str, ...]
    controls: tuple[Control, ...]
