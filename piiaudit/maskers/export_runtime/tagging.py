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
    """Finds the likeliest tags among those that make whole spans, as the card of openai/privacy-filter says."""

    def __init__(self, tags: Sequence[str], biases: Mapping[str, float]) -> None:
        self._first = np.array([0 if role(tag) in "OBS" else -np.inf for tag in tags])
        self._last = np.array([0 if role(tag) in "OES" else -np.inf for tag in tags])
        steps = [[_transition(before, after) for after in tags] for before in tags]
        self._transitions = np.array([[biases.get(step, 0.0) if step else -np.inf for step in row] for row in steps])

    def best(self, probabilities: np.ndarray) -> list[int]:
        """Return the column of each token's tag, given a row of probabilities for each token."""
        if not len(probabilities):
            return []
        # A probability that was rounded to 0 must not rule out the last path.
        logs = np.log(np.maximum(probabilities.astype(np.float64), 1e-300))
        totals = self._first + logs[0]
        came_from = []
        for row in logs[1:]:
            candidates = totals[:, None] + self._transitions
            came_from.append(candidates.argmax(axis=0))
            totals = candidates.max(axis=0) + row
        path = [int((totals + self._last).argmax())]
        for earlier in reversed(came_from):
            path.append(int(earlier[path[-1]]))
        return path[::-1]


def _transition(before: str, after: str) -> str:
    """Name the transition between two tags as the biases do, or return "" if no valid path takes it."""
    if role(before) in "BI":
        same = entity_type(before) == entity_type(after)
        return {"I": "inside_to_continue", "E": "inside_to_end"}.get(role(after), "") if same else ""
    if role(after) == "O":
        return "background_stay" if role(before) == "O" else "end_to_background"
    if role(after) in "BS":
        return "background_to_start" if role(before) == "O" else "end_to_start"
    return ""


def whole_spans(tokens: Sequence[Token], *, join_pieces: bool) -> list[list[Token]]:
    """Group tokens into spans. With `join_pieces` none ends inside a word: many models give all its pieces one tag."""
    spans: list[list[Token]] = []
    for index, token in enumerate(tokens):
        if role(token["entity"]) == "O":
            continue
        if index > 0 and _continues(tokens[index - 1], token, join_pieces):
            spans[-1].append(token)
        else:
            spans.append([token])
    return spans


def _continues(before: Token, token: Token, join_pieces: bool) -> bool:
    if entity_type(before["entity"]) != entity_type(token["entity"]):
        return False
    if role(before["entity"]) in "BI" and role(token["entity"]) in "IE":
        return True
    return join_pieces and token["start"] <= before["end"]
