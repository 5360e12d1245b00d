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
_TOKENIZER_CONFIG = "tokenizer_config.json"
# The base model's configuration and tokenizer, without its weights.
_BASE_FILES = ["*.json", "*.txt", "*.model"]


def has_own_tokenizer(folder: Path) -> bool:
    """Say whether the library will find a tokenizer in a model's folder."""
    return (folder / _TOKENIZER_CONFIG).is_file()


def fetch_model(name: str, revision: str) -> Path:
    """Return the folder of a GLiNER model from the Hub."""
    return _fetch(name, revision, [CONFIG], None)


def fetch_base(name: str, revision: str | None) -> Path:
    """Return the folder of a base model from the Hub, which is named after its commit."""
    return _fetch(name, revision, ["config.json", _TOKENIZER_CONFIG], _BASE_FILES)


def _fetch(name: str, revision: str | None, telling_files: list[str], patterns: list[str] | None) -> Path:
    """What was downloaded before is used without asking the Hub, so that it works offline."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    cached = [try_to_load_from_cache(name, file, revision=revision) for file in telling_files]
    if all(isinstance(file, str) for file in cached):
        return Path(str(cached[0])).parent
    return Path(snapshot_download(name, revision=revision, allow_patterns=patterns))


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
