"""Where the product's own files and the user's stored files are."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries app.py, pages/, .streamlit/ and data/ inside the package; a clone has them beside it.
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
BUILT_IN = APP_ROOT / "data"


def home(*parts: str) -> Path:
    """A folder under everything that the product stores, made if need be."""
    root = os.environ.get("PIIAUDIT_HOME") or platformdirs.user_data_dir("piiaudit", appauthor=False)
    folder = Path(root).expanduser().resolve().joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def models() -> Path:
    """Where downloaded pipelines and WordNet go. `PIIAUDIT_MODELS` lets several homes share them."""
    shared = os.environ.get("PIIAUDIT_MODELS")
    if not shared:
        return home("models")
    folder = Path(shared).expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".part-") as folder:
        scratch = Path(folder) / path.name
        yield scratch
        scratch.replace(path)
