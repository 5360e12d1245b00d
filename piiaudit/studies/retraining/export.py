"""This module exports a retraining's data and models, as files that other tools read."""

import io
import json
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from piiaudit import paths
from piiaudit.engine.store import Run
from piiaudit.studies.passages.model import FilledPassage

if TYPE_CHECKING:
    from spacy.tokens import Doc

FOLDER = "export"
MODELS = {"with": "model", "without": "model-without-synthetic"}
DATA = ("train.jsonl", "train.spacy", "test.jsonl")


def write_data(
    folder: Path, train: Sequence[FilledPassage], docs: "Sequence[Doc]", test: Sequence[FilledPassage]
) -> None:
    """Write the training and test texts as JSON Lines, and the training texts in spaCy's own format too."""
    from spacy.tokens import DocBin

    for name, cases in (("train.jsonl", train), ("test.jsonl", test)):
        with paths.replacing(folder / name) as scratch:
            scratch.write_text("".join(map(_json_line, cases)), encoding="utf-8")
    with paths.replacing(folder / "train.spacy") as scratch:
        DocBin(docs=docs).to_disk(scratch)


def _json_line(case: FilledPassage) -> str:
    spans = [{"start": start, "end": end, "label": "PERSON"} for start, end, _ in case.entities]
    record = {"format": 1, "text": case.text, "spans": spans, "document": case.document, "name_set": case.group}
    return json.dumps(record, ensure_ascii=False) + "\n"


def copy_to(run: Run, out: Path) -> None:
    """Copy the export into a folder, without the home's permissions, which would keep it from the user's colleagues."""
    root = run.folder / FOLDER
    for path in filter(Path.is_file, root.rglob("*")):
        target = out / path.relative_to(root)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)


def as_zip(run: Run, names: Sequence[str]) -> bytes:
    """Return the named files and folders of the export as a zip file."""
    root = run.folder / FOLDER
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            for path in (root / name, *sorted((root / name).rglob("*"))):
                archive.write(path, path.relative_to(root))
    return content.getvalue()
