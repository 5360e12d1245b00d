"""Export sentences with ids, for a masker that is run elsewhere."""

import csv
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from piiaudit import paths
from piiaudit.errors import InputError, StorageError


def sentence_id(text: str) -> str:
    """Return a text's id, which is the same in any audit. Its letter keeps spreadsheets from reading a number."""
    return "s" + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def export_sentences(texts: Iterable[str], path: Path) -> int:
    """Write each distinct text once, exactly as the masker must see it. Returns how many."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".jsonl"):
        raise InputError(f"Sentences are exported as .csv or .jsonl. Give {path.name} one of those endings.")
    distinct = dict.fromkeys(texts)
    try:
        with paths.replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            if suffix == ".csv":
                file.write("id,text\r\n")
                csv.writer(file, quoting=csv.QUOTE_ALL).writerows((sentence_id(text), text) for text in distinct)
            else:
                file.writelines(json.dumps({"id": sentence_id(text), "text": text}) + "\n" for text in distinct)
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
    return len(distinct)


def is_export(path: Path) -> bool:
    """Say whether a file holds nothing but exported sentences, each still under its own id."""
    try:
        with path.open(encoding="utf-8", newline="") as file:
            rows = csv.DictReader(file) if path.suffix.lower() == ".csv" else map(json.loads, file)
            unchanged = [row == {"id": sentence_id(row["text"]), "text": row["text"]} for row in rows]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, csv.Error):
        return False
    return bool(unchanged) and all(unchanged)
