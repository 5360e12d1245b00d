"""Read tags that mark a span's end as well as its start: BIOES, BILOU and BMES.

The transformers pipeline knows only B and I, so it cuts "Ann Lee" (B, E) in two.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from piiaudit.maskers.export_runtime.tags import entity_type, role

# A token as the pipeline describes it, with `entity` (its tag), `start` and `end`.
Token = dict[str, Any]


class Viterbi:
    """The likeliest tags among those that make whole spans, as the card of openai/privacy-filter specifies."""

    def __init__(self, tags: Sequence[str], biases: Mapping[str, float]) -> None:
        self._first = np.array([0 if role(tag) in "OBS" else -np.inf for tag in tags])
        self._last = np.array([0 if role(tag) in "OES" else -np.inf for tag in tags])
        steps = [[_step(before, after) for after in tags] for before in tags]
        self._steps = np.array([[biases.get(step, 0.0) if step else -np.inf for step in row] for row in steps])

    def best(self, probabilities: np.ndarray) -> list[int]:
        """From a row for each token, the column of each one's tag."""
        if not len(probabilities):
            return []
        # A probability that was rounded to 0 must not rule out the last path.
        logs = np.log(np.maximum(probabilities.astype(np.float64), 1e-300))
        totals, came_from = self._first + logs[0], []
        for row in logs[1:]:
            ways = totals[:, None] + self._steps
            came_from.append(ways.argmax(axis=0))
            totals = ways.max(axis=0) + row
        path = [int((totals + self._last).argmax())]
        for earlier in reversed(came_from):
            path.append(int(earlier[path[-1]]))
        return path[::-1]


def _step(before: str, after: str) -> str:
    """The name of this step's bias; empty if no valid path takes it."""
    if role(before) in "BI":
        same = entity_type(before) == entity_type(after)
        return {"I": "inside_to_continue", "E": "inside_to_end"}.get(role(after), "") if same else ""
    if role(after) == "O":
        return "background_stay" if role(before) == "O" else "end_to_background"
    if role(after) in "BS":
        return "background_to_start" if role(before) == "O" else "end_to_start"
    return ""


def whole_spans(tokens: Sequence[Token], *, join_pieces: bool) -> list[list[Token]]:
    """The tokens of each span. With `join_pieces` none ends inside a word: many models give all its pieces one tag."""
    spans: list[list[Token]] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        tag = token["entity"]
        if role(tag) == "O":
            continue
        goes_on = (
            before is not None
            and entity_type(before["entity"]) == entity_type(tag)
            and (
                (role(before["entity"]) in "BI" and role(tag) in "IE")
                or (join_pieces and token["start"] <= before["end"])
            )
        )
        if goes_on:
            spans[-1].append(token)
        else:
            spans.append([token])
    return spans
