"""Gives a GLiNER model that has no tokenizer of its own that of one fixed version of its base model.

Left to itself, the library fetches whichever version is newest, which could change the answers unseen.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CONFIG = "gliner_config.json"
# The base model's configuration and tokenizer, without its weights.
BASE_FILES = ["*.json", "*.txt", "*.model"]


@contextmanager
def with_base(folder: str | Path, base_folder: str | Path | None) -> Iterator[str]:
    """Yield a folder from which the library loads this model with the base model in `base_folder`, if one is given."""
    if base_folder is None:
        yield str(folder)
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for file in Path(folder).iterdir():
            place = Path(scratch, file.name)
            if file.name == CONFIG:
                config = json.loads(file.read_bytes()) | {"model_name": str(base_folder)}
                place.write_text(json.dumps(config), encoding="utf-8")
            elif sys.platform != "win32":  # where a link takes a privilege
                place.symlink_to(file.resolve())
            else:
                (shutil.copytree if file.is_dir() else shutil.copy)(file, place)
        yield scratch
