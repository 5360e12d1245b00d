"""Find a Hugging Face model by name or folder, without importing transformers."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from piiaudit.errors import DownloadError, InputError
from piiaudit.maskers.local.checks import fingerprint
from piiaudit.progress import Progress

# Configuration and tokenizer files. Code is never fetched.
_SUPPORT_SUFFIXES = (".json", ".txt", ".model")
_CARD = "README.md"
_WEIGHT_PATTERNS = ("model*.safetensors", "pytorch_model*.bin")


@dataclass(frozen=True)
class HubModel:
    name: str
    folder: Path
    version: str
    # Entity types, without their B- or I- prefix.
    labels: tuple[str, ...]


def find(target: str, revision: str | None, progress: Progress) -> HubModel:
    """A model that was downloaded before is used as it is, so that an audit works offline and stays repeatable."""
    folder = Path(target).expanduser()
    if folder.is_dir():
        folder = folder.resolve()
        labels = _labels(target, folder)
        files = [file for file in folder.iterdir() if file.suffix in _SUPPORT_SUFFIXES] + _weights(folder)
        return HubModel(folder.name, folder, fingerprint(folder, files), labels)
    folder = _downloaded(target, revision) or _download(target, revision, progress)
    return HubModel(target, folder, folder.name[:12], _labels(target, folder))


def languages(target: str, revision: str | None) -> tuple[str, ...]:
    """Those that the model's card lists, if the card is on this machine. Empty for any, or unknown."""
    with suppress(ImportError, OSError, ValueError, TypeError, LookupError, yaml.YAMLError):
        card = Path(target).expanduser() / _CARD
        if not card.parent.is_dir():
            from huggingface_hub import try_to_load_from_cache

            card = Path(try_to_load_from_cache(target, _CARD, revision=revision))  # type: ignore[arg-type]
        # The usual loader would read Norwegian, `no`, as false.
        listed = yaml.load(card.read_text(encoding="utf-8").split("---")[1], yaml.BaseLoader)["language"]
        codes = [code.lower().partition("-")[0] for code in ([listed] if isinstance(listed, str) else map(str, listed))]
        if all(re.fullmatch("[a-z]{2}", code) for code in codes):
            return tuple(dict.fromkeys(codes))
    return ()


def entity_type(label: str) -> str:
    """B-PER, I-PER and the BILOU and BIOES forms are all PER."""
    return label[2:] if label[:2] in ("B-", "I-", "E-", "S-", "L-", "U-") else label


def _weights(folder: Path) -> list[Path]:
    return next((files for pattern in _WEIGHT_PATTERNS if (files := list(folder.glob(pattern)))), [])


def _downloaded(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError as error:
        raise InputError(f"'{name}' is not a folder, nor a model's name such as dslim/bert-base-NER.") from error
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    weights = {file.name for file in _weights(folder)}
    for index in folder.glob("*.index.json"):
        if weights and weights < set(json.loads(index.read_bytes())["weight_map"].values()):
            return None
    # Another program may have fetched the model alone.
    has_tokenizer = any(folder.glob("tokenizer*")) or any(folder.glob("vocab*"))
    return folder if weights and has_tokenizer else None


def _download(name: str, revision: str | None, progress: Progress) -> Path:
    from huggingface_hub import snapshot_download

    def fetch(patterns: list[str]) -> Path:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*"]))

    progress(f"Downloading {name}", None)
    try:
        # Weights come last: having them marks a download as whole, and a model of the wrong kind is refused first.
        folder = fetch([_CARD, *(f"*{suffix}" for suffix in _SUPPORT_SUFFIXES)])
        _config(name, folder)
        for pattern in _WEIGHT_PATTERNS:
            progress(f"Downloading the weights of {name}", None)
            if _weights(folder := fetch([pattern])):
                break
    except InputError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise DownloadError(
            f"The model {name} could not be downloaded from Hugging Face ({reason}). Check its name, the connection, "
            "and HF_TOKEN for a private model; or give the folder of a saved model."
        ) from error
    return folder


def _config(name: str, folder: Path) -> dict[str, Any]:
    try:
        config = dict(json.loads((folder / "config.json").read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{name} has no readable config.json. Give a model saved with save_pretrained.") from error
    # Another kind of model would load with a random classifier, and seem to work.
    if not any("TokenClassification" in str(kind) for kind in config.get("architectures") or []):
        raise InputError(f"{name} is not a token classification model. Choose one that is, like dslim/bert-base-NER.")
    return config


def _labels(name: str, folder: Path) -> tuple[str, ...]:
    labels = _config(name, folder).get("id2label") or {}
    if not _weights(folder):
        raise InputError(f"{name} has no PyTorch weights (model.safetensors or pytorch_model.bin).")
    return tuple(sorted({entity_type(str(label)) for label in labels.values()} - {"O"}))
