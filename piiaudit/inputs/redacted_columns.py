"""Finds the columns that could hold redacted output, so that they can be offered to the user."""

from collections.abc import Sequence

from piiaudit.inputs.messages.record import THREAD, Messages

_ROWS_COMPARED = 100
_CHARACTERS_COMPARED = 500
_RUN = 5
# A short message that is mostly names still shares about this much with its redaction.
_ALIKE = 0.35


def headings_beside_text(messages: Messages) -> list[str]:
    """List the headings of the file's other columns."""
    return [str(heading) for heading in messages.other_columns if heading != THREAD]


def likely_output_column(messages: Messages) -> str | None:
    """Return the column whose cells most often are the messages with some changes, if at least half of them are."""
    rows = _sampled_rows(messages.texts)
    texts = [messages.texts[row] for row in rows]
    alike_rows = {}
    for heading in headings_beside_text(messages):
        cells = [str(cell) for cell in messages.other_columns[heading].iloc[rows]]
        if cells != texts:
            alike_rows[heading] = sum(map(_are_alike, texts, cells))
    best = max(alike_rows, key=lambda heading: alike_rows[heading], default=None)
    return best if best is not None and 2 * alike_rows[best] >= len(rows) else None


def _sampled_rows(texts: Sequence[str]) -> list[int]:
    return list(range(0, len(texts), max(1, len(texts) // _ROWS_COMPARED)))


def _are_alike(text: str, other: str) -> bool:
    """Compare two texts by their runs of characters, since some scripts have no spaces between words."""
    runs, other_runs = _runs(text[:_CHARACTERS_COMPARED]), _runs(other[:_CHARACTERS_COMPARED])
    return 2 * len(runs & other_runs) > _ALIKE * (len(runs) + len(other_runs))


def _runs(text: str) -> set[str]:
    return {text[start : start + _RUN] for start in range(len(text) - _RUN + 1)}
