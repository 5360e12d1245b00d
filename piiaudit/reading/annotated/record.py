"""What every reader of annotated text gives."""

from collections.abc import Sequence
from typing import NamedTuple


class Annotated(NamedTuple):
    text: str
    # Half-open code points, with the file's own labels.
    spans: Sequence[tuple[int, int, str]]
    document: int
