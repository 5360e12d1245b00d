"""Gives messages back the line ends that they have in their file, since decoding turns every one into a line feed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")


@dataclass(frozen=True)
class LineEnds:
    """How each line of a text file ends. It is empty for a file that has only line feeds."""

    ends: Sequence[str] = ()

    @classmethod
    def of(cls, content: bytes, encoding: str) -> "LineEnds":
        """Find the line ends of a file that is known to be in this encoding."""
        return cls(_LINE_END.findall(content.decode(encoding))) if b"\r" in content else cls()

    def restored_in_pieces(self, text: str, pieces: list[str]) -> list[str]:
        """Restore the pieces of a decoded text, which are given in their order."""
        if not self.ends:
            return pieces
        restored = []
        position = line = 0
        for piece in pieces:
            start = text.index(piece, position)
            line += text.count("\n", position, start)
            restored.append(self._restored(piece, line))
            line += piece.count("\n")
            position = start + len(piece)
        return restored

    def restored_in_table(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Restore the cells of a table whose index is the number, from 1, of each row's first line."""
        if not self.ends:
            return frame
        frame = frame.copy()
        lines = frame.index.to_numpy() - 1
        for column in frame:
            breaks = frame[column].str.count("\n").to_numpy()
            if breaks.any():
                frame[column] = list(map(self._restored, frame[column].tolist(), lines.tolist()))
                lines = lines + breaks
        return frame

    def _restored(self, text: str, first_line: int) -> str:
        *lines, last = text.split("\n")
        ends = self.ends[first_line : first_line + len(lines)]
        return "".join(line + end for line, end in zip(lines, ends, strict=True)) + last
