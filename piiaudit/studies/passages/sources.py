"""Where passages come from: the built-in set, WikiGold, or the user's file."""

import re
from pathlib import Path

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.paths import BUILT_IN
from piiaudit.progress import Progress, silent
from piiaudit.reading import downloads
from piiaudit.reading.annotated.conll import parse_conll
from piiaudit.reading.annotated.span_json import parse_span_json
from piiaudit.reading.files import read_text
from piiaudit.studies.passages.annotated import to_passages
from piiaudit.studies.passages.model import Passage, PassageSet
from piiaudit.studies.passages.slots import SLOT, parse_slots

PASSAGE_SETS = {"policy": "Policy passages (model-written)", "wikigold": "WikiGold (real text from Wikipedia)"}

# A CoNLL file may start with a bracket too, but then a tag follows it.
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[\[{"\]])')


def load_passages(source: str, progress: Progress = silent) -> PassageSet:
    """`source` is a key of `PASSAGE_SETS` or a path."""
    if source == "policy":
        return read_passages(BUILT_IN / "passages" / "policy.txt", PASSAGE_SETS[source])
    if source == "wikigold":
        key = "wikigold/wikigold.conll.txt"
        credit = f"WikiGold: {downloads.FILES[key].citation}"
        return read_passages(downloads.fetch(key, progress), PASSAGE_SETS[source], (credit,))
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"'{source}' is not a file, nor one of the passage sets: {', '.join(PASSAGE_SETS)}.")
    return read_passages(path, path.name)


def read_passages(path: Path, title: str, notes: tuple[str, ...] = ()) -> PassageSet:
    text = read_text(path)
    is_json = path.suffix.lower() in {".json", ".jsonl"} or bool(_JSON_START.match(text))
    annotated = is_json or not SLOT.search(text)
    if annotated:
        passages = to_passages((parse_span_json if is_json else parse_conll)(text, path.name), path.name)
    else:
        passages = parse_slots(text, path.name)
    for passage in passages:
        if len(passage.text) > limits.TEXT_CHARACTERS:
            raise InputError(
                f"{path.name}: the passage that starts '{passage.text[:40]}' has {len(passage.text):,} characters. "
                f"Split it into passages of at most {limits.TEXT_CHARACTERS:,}."
            )
    distinct: dict[str, Passage] = {}
    for passage in passages:
        distinct.setdefault(passage.text, passage)
    if repeats := len(passages) - len(distinct):
        notes += (f"Passages left out because they repeat an earlier one: {repeats:,}.",)
    return PassageSet(title, tuple(passage for passage in distinct.values() if passage.text.strip()), annotated, notes)
