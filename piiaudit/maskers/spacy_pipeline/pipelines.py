"""Find a spaCy pipeline by name or folder, without importing spaCy."""

import json
import re
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from piiaudit.downloads import spacy_pipelines
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Traits
from piiaudit.maskers.export_spec import ExportSpec, pinned_versions
from piiaudit.maskers.local.checks import (
    TRANSFORMER_BATCH_CHARACTERS,
    fingerprint,
    require_extra,
    transformer_megabytes,
)
from piiaudit.maskers.local.fast_path import Model, ModelRunner
from piiaudit.maskers.spacy_pipeline import loading
from piiaudit.maskers.spec import Spec
from piiaudit.maskers.subprocess_worker.server import package_folder
from piiaudit.name_labels import is_person
from piiaudit.progress import Progress

# spaCy's English pipelines, with what the app calls them.
STOCK = {
    "en_core_web_sm": "small",
    "en_core_web_md": "medium",
    "en_core_web_lg": "large",
    "en_core_web_trf": "transformer",
}
_MEDIUM_ONLY = "ca da el es fi fr hr it ja ko lt mk nb nl pl pt ro sl sv"
# For each language, the smallest pipeline that conda-forge has. spaCy's code for any language is xx.
SMALLEST = {
    "en": "en_core_web_sm",
    "de": "de_core_news_sm",
    "xx": "xx_ent_wiki_sm",
    "zh": "zh_core_web_sm",
} | {code: f"{code}_core_news_md" for code in _MEDIUM_ONLY.split()}
_TRANSFORMER_PLUGINS = ("spacy-curated-transformers.", "spacy-transformers.")
# Components that are nothing but weights and rules, which a folder's hash covers.
_BUILT_IN_COMPONENTS = re.compile(
    r"tok2vec|(curated_)?transformer|tagger|morphologizer|(beam_)?(parser|ner)|senter|sentencizer"
    r"|(attribute|entity|span)_ruler|(trainable_)?lemmatizer|spancat|textcat(_multilabel)?"
)
# On one core, from docs/measurements/speed.md.
_PER_SECOND = {"en_core_web_sm": 900, "en_core_web_md": 750, "en_core_web_lg": 650, "en_core_web_trf": 45}
_WORKER_MEGABYTES = {"en_core_web_sm": 500, "en_core_web_md": 800, "en_core_web_lg": 1300}


@dataclass(frozen=True)
class Pipeline:
    """A pipeline here is what is known of a spaCy model on this machine from its files, before it is loaded."""

    name: str
    # What `spacy.load` takes: an installed package's name, since it may register its own components, or a folder.
    source: str
    folder: Path
    version: str
    # One of spaCy's own English pipelines, whose architecture the fast paths know.
    stock: bool
    transformer: bool
    language: str
    # Every label that its components give, as its meta.json lists them.
    labels: frozenset[str]
    # Asked for by the name of one of spaCy's own.
    published: bool = False

    def export_spec(
        self, loader: Callable[..., Any], arguments: dict[str, Any], requirements: dict[str, str]
    ) -> ExportSpec:
        """Describe a loader's call, with what it takes to have this pipeline elsewhere under its `name`."""
        local_paths = {self.name: self.folder}
        if not spacy_pipelines.PUBLISHED.fullmatch(self.name):
            lacking = (f"the spaCy pipeline {self.name}",)
            return ExportSpec(loader, arguments, requirements, lacking=lacking, local_paths=local_paths)
        if self.transformer:
            requirements = requirements | pinned_versions("torch", "spacy-curated-transformers")
        command = f"python -m spacy download {self.name}-{self.version.partition('+')[0]} --direct"
        return ExportSpec(loader, arguments, requirements, commands=(command,), local_paths=local_paths)

    def require_label(self, wanted: Collection[str]) -> None:
        """Refuse a pipeline that gives none of these labels, since every name would count as missed.

        One that lists no labels passes, as a custom component may not list its own.
        """
        if self.labels and not any(is_person(label, wanted) for label in self.labels):
            raise InputError(
                f"The spaCy pipeline {self.name} gives none of the name labels {', '.join(wanted)}. Choose one that "
                "finds names, or say which of its labels mark them, as in spacy:PIPELINE?labels=A,B."
            )


def transformer_can_be_installed() -> bool:
    """Say whether this Python has the plug-in that spaCy's transformer pipelines need. pyproject.toml says so too."""
    return sys.version_info < (3, 14)


def find(target: str, progress: Progress) -> Pipeline:
    """Find a pipeline among the installed ones, or else as a folder. spaCy's own are downloaded if need be."""
    if spacy_pipelines.PUBLISHED.fullmatch(target) and target.endswith("_trf"):
        if not transformer_can_be_installed() and package_folder("spacy_curated_transformers") is None:
            raise MaskerError(
                f"{target} needs spacy-curated-transformers, which does not install on this Python. Use Python 3.13 "
                "or earlier, or a Hugging Face model such as hf:dslim/bert-base-NER."
            )
        require_extra("transformers", target, "torch", "spacy_curated_transformers")
    return find_in_environment(target, package_folder(target), progress)


def find_in_environment(target: str, package: str | None, progress: Progress) -> Pipeline:
    """Like `find`, for any environment. `package` is the folder of its package of that name, if it has one."""
    if folder := _pipeline_in_package(package):
        return _read_pipeline(target, target, folder)
    if spacy_pipelines.PUBLISHED.fullmatch(target):
        folder = spacy_pipelines.download(target, progress)
        return _read_pipeline(target, str(folder), folder)
    folder = Path(target).expanduser().resolve()
    if not _holds_pipeline(folder):
        raise InputError(
            f"'{target}' is not an installed spaCy pipeline, nor a folder that holds one (config.cfg and meta.json). "
            "Give such a folder, or the name of one of spaCy's own, such as en_core_web_sm or de_core_news_sm."
        )
    return _read_pipeline(folder.name, str(folder), folder, by_name=False)


def language_of(target: str) -> str:
    """Return a pipeline's language without a download, or "" if there is no such pipeline, which `find` reports."""
    if published := spacy_pipelines.PUBLISHED.fullmatch(target):
        return published[1]
    try:
        return str(json.loads((_local_folder(target) / "meta.json").read_bytes())["lang"])
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def as_languages(language: str) -> tuple[str, ...]:
    """Turn a pipeline's language into a masker's `languages`, which is empty for any language or an unknown one."""
    return () if language in ("", "xx") else (language,)


def traits(title: str, target: str, person_labels: tuple[str, ...], *, pinned: bool = True) -> Traits:
    """Return the traits of a masker that runs this pipeline. It is `pinned` only if the pipeline has no custom code."""
    transformer = target.endswith("_trf")
    return Traits(
        title=title,
        person_labels=person_labels,
        batch_size=256 if transformer else 512,
        worker_megabytes=transformer_megabytes(3000) if transformer else _WORKER_MEGABYTES.get(target, 2500),
        pinned=pinned and (not target or _runs_only_spacy(target)),
        per_second=_PER_SECOND.get(target),
        batch_characters=TRANSFORMER_BATCH_CHARACTERS if transformer else Traits.batch_characters,
    )


def runner(title: str, pipeline: Pipeline, mode: str, load: Callable[[], Model]) -> ModelRunner:
    """Return a runner that uses the shortcuts which are safe for this pipeline: light imports, the fast path."""
    # spaCy's own small pipelines need no plug-in, in any language. The user's may need any.
    has_known_imports = pipeline.stock or (pipeline.published and not pipeline.transformer)
    if mode == "plain" or not has_known_imports:
        return ModelRunner(title, load, optimise=False)
    importing = partial(loading.light_imports, transformer=pipeline.transformer)
    return ModelRunner(title, load, optimise=pipeline.stock, exact=mode != "fast", importing=importing)


def is_stock(spec: Spec, uploads: Path) -> bool:
    """Say whether a spec asks only for one of spaCy's own pipelines. Any other may be a folder on the server."""
    return not spec.options and (not spec.target or bool(spacy_pipelines.PUBLISHED.fullmatch(spec.target)))


def _runs_only_spacy(target: str) -> bool:
    """A custom component's code, or the service that it calls, can change while the pipeline's files do not."""
    if spacy_pipelines.PUBLISHED.fullmatch(target):
        return True
    try:
        config = (_local_folder(target) / "config.cfg").read_text(encoding="utf-8")
    except (OSError, ValueError):
        return False
    # What follows serves training.
    config = config.partition("\n[corpora")[0]
    factories = re.findall(r'^factory *= *"(.*)"', config, re.MULTILINE)
    functions = re.findall(r'@\w+"? *[=:] *"(.*?)"', config)
    built_in_components = all(_BUILT_IN_COMPONENTS.fullmatch(factory) for factory in factories)
    return built_in_components and all(name.startswith(("spacy.", "spacy-")) for name in functions)


def _holds_pipeline(folder: Path) -> bool:
    return (folder / "config.cfg").is_file() and (folder / "meta.json").is_file()


def _local_folder(target: str) -> Path:
    return _pipeline_in_package(package_folder(target)) or Path(target).expanduser()


def _pipeline_in_package(package: str | None) -> Path | None:
    folders = Path(package).glob(f"{Path(package).name}-*") if package else ()
    return next(filter(_holds_pipeline, folders), None)


def _read_pipeline(name: str, source: str, folder: Path, *, by_name: bool = True) -> Pipeline:
    try:
        meta = json.loads((folder / "meta.json").read_bytes())
        version = str(meta["version"])
        labels = frozenset(label for component_labels in meta.get("labels", {}).values() for label in component_labels)
        config = (folder / "config.cfg").read_text(encoding="utf-8")
        stock = by_name and name in STOCK and version == spacy_pipelines.VERSION
        if not stock:
            # Retraining keeps a pipeline's name and version.
            version += "+" + fingerprint(folder, (file for file in folder.rglob("*") if file.is_file()))
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise MaskerError(
            f"The spaCy pipeline in {folder} cannot be read ({error}). Delete it, and download or save it again."
        ) from error
    transformer = any(prefix in config for prefix in _TRANSFORMER_PLUGINS)
    return Pipeline(
        name=name,
        source=source,
        folder=folder,
        version=version,
        stock=stock,
        transformer=transformer,
        language=str(meta.get("lang", "xx")),
        labels=labels,
        published=by_name and bool(spacy_pipelines.PUBLISHED.fullmatch(name)),
    )
