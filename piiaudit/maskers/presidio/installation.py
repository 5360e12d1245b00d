"""What an installed Presidio ships, read from its files without importing it."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from piiaudit.maskers.subprocess_worker.server import package_folder

# An entry of a registry: a class's name, or a table.
Entry = str | dict[str, Any]


@dataclass(frozen=True)
class PresidioInstallation:
    folder: Path
    version: str

    def __str__(self) -> str:
        return f"Presidio {self.version}"

    def stock_file(self, name: str) -> dict[str, Any]:
        file = self.folder / "conf" / name
        return dict(yaml.safe_load(file.read_bytes())) if file.is_file() else {}

    def stock_recognisers(self) -> list[Any]:
        return list(self.stock_file("default_recognizers.yaml").get("recognizers", []))

    def classes(self, *folders: str) -> set[str]:
        """Only recent versions say in their registry which recognisers are national, but they have a folder."""
        return {name for folder in folders for name in _classes(self.folder / "predefined_recognizers" / folder)}

    def reads(self, key: str) -> bool:
        """Whether it takes notice of this key of an analyzer's configuration."""
        provider = self.folder / "analyzer_engine_provider.py"
        return provider.is_file() and key.encode() in provider.read_bytes()


@cache
def ours() -> PresidioInstallation:
    return PresidioInstallation(Path(str(package_folder("presidio_analyzer"))), version("presidio-analyzer"))


@cache
def ships(recogniser: str) -> bool:
    """Whether our Presidio's stock registry lists this class, on or off."""
    return recogniser in map(class_of, ours().stock_recognisers())


def enabled(entry: Entry) -> bool:
    return isinstance(entry, str) or bool(entry.get("enabled", True))


def class_of(entry: Entry) -> str:
    if isinstance(entry, str):
        return entry
    # With no type, Presidio goes by whether it holds patterns or a deny list.
    own = entry.get("type", "custom" if {"patterns", "deny_list"} & set(entry) else "predefined") == "custom"
    return "PatternRecognizer" if own else str(entry.get("class_name") or entry["name"])


@cache
def _classes(folder: Path) -> frozenset[str]:
    sources = (file.read_text(encoding="utf-8") for file in folder.rglob("*.py"))
    return frozenset(name for source in sources for name in re.findall(r"^class (\w+)", source, re.MULTILINE))
