"""NLTK's WordNet reader, made to read an index entry when it is asked for. All at once take two seconds and 60 MB."""

import io
import warnings
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import nltk.data
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from piiaudit.downloads.wordnet_files import PARTS_OF_SPEECH


class _Index(dict[str, Any]):
    def __init__(self, lines: list[str], parse: Callable[[list[str]], None]) -> None:
        self._lines, self._parse = sorted(lines), parse

    def _entries(self, word: object) -> list[str]:
        # A line starts with its word and a space, and "!" sorts next after a space.
        return self._lines[bisect_left(self._lines, f"{word} ") : bisect_left(self._lines, f"{word}!")]

    def __contains__(self, word: object) -> bool:
        return bool(word and self._entries(word))

    def __missing__(self, word: str) -> Any:
        self[word] = {}
        self._parse(self._entries(word))
        return self[word]


class _Reader(WordNetCorpusReader):
    _asked: list[str] | None = None

    def map_wn(self, version: str = "wordnet") -> None:
        """The map between versions serves other languages, and needs NLTK's own download."""

    def _load_lemma_pos_offset_map(self) -> None:
        files = (Path(self.root.path, f"index.{part}") for part in PARTS_OF_SPEECH)
        lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
        self._lemma_pos_offset_map = _Index(lines, self._parse)

    def _parse(self, lines: list[str]) -> None:
        self._asked = lines
        try:
            super()._load_lemma_pos_offset_map()
        finally:
            self._asked = None

    def forget(self) -> None:
        """NLTK keeps every entry that it has read, which is 45 MB after a long list of names."""
        self._lemma_pos_offset_map.clear()
        self._synset_offset_cache.clear()

    def open(self, file: str) -> Any:
        if self._asked is None:
            return super().open(file)
        # Each line says its own part of speech, so the first file can have them all.
        lines, self._asked = self._asked, []
        return io.StringIO("\n".join(lines))


@cache
def reader_of(folder: Path) -> WordNetCorpusReader:
    # NLTK reads only under its data folders.
    nltk.data.path.append(str(folder))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return _Reader(str(folder), None)
