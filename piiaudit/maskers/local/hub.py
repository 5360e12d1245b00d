"""Find a Hugging Face model by name or folder, without importing transformers."""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from piiaudit.downloads import certificates
from piiaudit.errors import DownloadError, InputError
from piiaudit.maskers.export_runtime import gliner_base
from piiaudit.maskers.export_runtime.tags import ROLES, entity_type
from piiaudit.maskers.export_spec import ExportSpec, pinned_versions
from piiaudit.maskers.local.checks import fingerprint
from piiaudit.progress import Progress

# Configuration and tokenizer files. Code is never fetched.
_SUPPORT_SUFFIXES = (".json", ".txt", ".model")
_CARD = "README.md"
_CALIBRATION = "viterbi_calibration.json"
_TRANSITIONS = (
    "background_stay",
    "background_to_start",
    "inside_to_continue",
    "inside_to_end",
    "end_to_background",
    "end_to_start",
)


@dataclass(frozen=True)
class Family:
    """A family says which files the models of one library consist of."""

    name: str
    example: str
    config: str
    weights: tuple[str, ...]
    # What the config's architecture must say. Another would load with a random classifier, and seem to work.
    architecture: str = ""
    own_tokenizer: bool = False


TOKEN_CLASSIFIER = Family(
    "token classification model",
    "dslim/bert-base-NER",
    "config.json",
    ("model*.safetensors", "pytorch_model*.bin"),
    "TokenClassification",
    own_tokenizer=True,
)
ENCODER = Family(
    "text encoder", "google-bert/bert-base-cased", "config.json", TOKEN_CLASSIFIER.weights, own_tokenizer=True
)
GLINER = Family(
    "GLiNER model", "urchade/gliner_multi_pii-v1", "gliner_config.json", ("model.safetensors", "pytorch_model.bin")
)


@dataclass(frozen=True)
class HubModel:
    """This is what is known of a Hugging Face model on this machine from its files, before it is loaded."""

    name: str
    folder: Path
    version: str
    config: dict[str, Any]

    @property
    def tags(self) -> list[str]:
        """List the tags that it gives to tokens, such as B-PER."""
        return list(map(str, (self.config.get("id2label") or {}).values()))

    @property
    def labels(self) -> list[str]:
        """List its entity types, which are its tags without their prefixes."""
        return sorted(set(map(entity_type, self.tags)) - {"O"})

    @property
    def marks_ends(self) -> bool:
        """Say whether its tags mark a span's end, as BIOES and BILOU do."""
        return any(ROLES.get(tag[:2]) in ("E", "S") for tag in self.tags)

    @property
    def half_precision(self) -> bool:
        return (self.config.get("dtype") or self.config.get("torch_dtype")) in ("bfloat16", "float16")

    @property
    def wants_viterbi(self) -> bool:
        """Say whether it is OpenAI's privacy filter, or trained from that."""
        return self.config.get("model_type") == "openai_privacy_filter" or (self.folder / _CALIBRATION).is_file()

    @property
    def is_downloaded(self) -> bool:
        """Say whether it came from the Hub. Its folder is then named after its commit."""
        return self.folder.name.startswith(self.version) and self.name != self.folder.name

    def export_spec(self, loader: Callable[..., Any], arguments: dict[str, Any], *packages: str) -> ExportSpec:
        """Describe a loader's call for this model, at the same commit if it was downloaded."""
        requirements = pinned_versions("torch", "transformers", *packages)
        if self.is_downloaded:
            return ExportSpec(loader, {"name": self.name, "revision": self.folder.name} | arguments, requirements)
        return ExportSpec(
            loader,
            {"name": self.name, "revision": None} | arguments,
            requirements,
            lacking=(folder_phrase(self.name),),
            local_paths={self.name: self.folder},
        )

    def biases(self) -> dict[str, float]:
        """Return the Viterbi biases that are not 0, from the default operating point of its calibration file."""
        file = self.folder / _CALIBRATION
        if not file.is_file():
            return {}
        try:
            given = json.loads(file.read_bytes())["operating_points"]["default"]["biases"]
            biases = {step: float(given[f"transition_bias_{step}"]) for step in _TRANSITIONS}
            if not all(map(math.isfinite, biases.values())):
                raise ValueError("one is not finite")
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise InputError(
                f"{_CALIBRATION} of {self.name} cannot be read ({error}). It needs six numbers under "
                "operating_points.default.biases."
            ) from error
        return {step: bias for step, bias in biases.items() if bias}


def folder_phrase(name: str) -> str:
    """Refer to a model's folder among the things that an exported masker lacks."""
    return f"the model's folder {name}"


def find(target: str, revision: str | None, progress: Progress, family: Family = TOKEN_CLASSIFIER) -> HubModel:
    """Find a model as a folder, or else by its name on the Hub.

    One that was downloaded before is used as it is, so that an audit works offline and stays repeatable.
    """
    folder = Path(target).expanduser()
    is_local_folder = folder.is_dir()
    if is_local_folder:
        folder = folder.resolve()
    else:
        folder = _find_in_cache(target, revision, family) or _download(target, revision, progress, family)
    config = _read_config(target, folder, family)
    weights = _weight_files(folder, family)
    if not weights:
        raise InputError(f"{target} has no PyTorch weights (model.safetensors or pytorch_model.bin).")
    if not is_local_folder:
        return HubModel(target, folder, folder.name[:12], config)
    files = [file for file in folder.iterdir() if file.suffix in _SUPPORT_SUFFIXES] + weights
    return HubModel(folder.name, folder, fingerprint(folder, files), config)


def languages(target: str, revision: str | None) -> tuple[str, ...]:
    """Return the languages that the model's card lists, if that is on this machine. Empty means any, or unknown."""
    with suppress(ImportError, OSError, ValueError, TypeError, LookupError, yaml.YAMLError):
        card = _find_card(target, revision)
        if card is None:
            return ()
        front_matter = card.read_text(encoding="utf-8").split("---")[1]
        # The usual loader would read Norwegian, `no`, as false.
        listed = yaml.load(front_matter, yaml.BaseLoader)["language"]
        if isinstance(listed, str):
            listed = [listed]
        codes = [str(code).lower().partition("-")[0] for code in listed]
        if all(re.fullmatch("[a-z]{2}", code) for code in codes):
            return tuple(dict.fromkeys(codes))
    return ()


def _find_card(target: str, revision: str | None) -> Path | None:
    folder = Path(target).expanduser()
    if folder.is_dir():
        return folder / _CARD
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(target, _CARD, revision=revision)
    return Path(cached) if isinstance(cached, str) else None


def _weight_files(folder: Path, family: Family) -> list[Path]:
    """Return the weight files of the first of the family's formats that the folder has."""
    for pattern in family.weights:
        if files := list(folder.glob(pattern)):
            return files
    return []


def _find_in_cache(name: str, revision: str | None, family: Family) -> Path | None:
    """Return the model's folder in Hugging Face's cache, if all its files are there."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, family.config, revision=revision)
    except ValueError as error:
        raise InputError(f"'{name}' is not a folder, nor a model's name such as {family.example}.") from error
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    weights = {file.name for file in _weight_files(folder, family)}
    for index in folder.glob("*.index.json"):
        if weights and weights < set(json.loads(index.read_bytes())["weight_map"].values()):
            return None
    # Another program may have fetched the model alone.
    has_tokenizer = any(folder.glob("tokenizer*")) or any(folder.glob("vocab*"))
    return folder if weights and (has_tokenizer or not family.own_tokenizer) else None


def _download(name: str, revision: str | None, progress: Progress, family: Family) -> Path:
    from huggingface_hub import snapshot_download

    def fetch(patterns: list[str], ignored: str = "*/*") -> Path:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, ignore_patterns=[ignored]))

    progress(f"Downloading {name}", None)
    try:
        # Weights come last: having them marks a download as whole, and a model of the wrong kind is refused first.
        folder = fetch([_CARD, *(f"*{suffix}" for suffix in _SUPPORT_SUFFIXES)])
        _read_config(name, folder, family)
        if family is GLINER:
            fetch(["*_tokenizer/*"], "*.py")
        for pattern in family.weights:
            progress(f"Downloading the weights of {name}", None)
            folder = fetch([pattern])
            if _weight_files(folder, family):
                break
    except InputError:
        raise
    except Exception as error:
        raise _download_error(name, error) from error
    return folder


def _download_error(name: str, error: Exception) -> DownloadError:
    if certificates.is_untrusted(error):
        return DownloadError(f"The model {name} could not be downloaded from Hugging Face: {certificates.UNTRUSTED}.")
    reason = str(error).strip().partition("\n")[0]
    return DownloadError(
        f"The model {name} could not be downloaded from Hugging Face ({reason}). Check its name, the connection, "
        "and HF_TOKEN for a private model; or give the folder of a saved model."
    )


def find_base_of_gliner(model: HubModel) -> Path | None:
    """Return the downloaded base model whose tokenizer a GLiNER model borrows, or None if it needs no download."""
    base = str(model.config.get("model_name") or "")
    if not base or gliner_base.has_own_tokenizer(model.folder) or Path(base).is_dir():
        return None
    try:
        return gliner_base.fetch_base(base, None)
    except Exception as error:
        raise _download_error(base, error) from error


def _read_config(name: str, folder: Path, family: Family) -> dict[str, Any]:
    if family is not GLINER and (folder / GLINER.config).is_file():
        raise InputError(f"{name} is a GLiNER model. Audit it as gliner:{name}.")
    try:
        config = dict(json.loads((folder / family.config).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"{name} has no readable {family.config}. Give a {family.name} saved with save_pretrained."
        ) from error
    if family.architecture not in str(config.get("architectures")):
        raise InputError(f"{name} is not a {family.name}. Choose one that is, like {family.example}.")
    return config
