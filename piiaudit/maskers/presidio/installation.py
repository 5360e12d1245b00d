"""Learn what an installed Presidio ships by reading its files, since importing it takes seconds."""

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
    """An installation is the `presidio_analyzer` package of this environment or of the user's."""

    folder: Path
    version: str

    def __str__(self) -> str:
        return f"Presidio {self.version}"

    def stock_file(self, name: str) -> dict[str, Any]:
        """Read one of the configuration files that it ships. One that it lacks is empty."""
        file = self.folder / "conf" / name
        return dict(yaml.safe_load(file.read_bytes())) if file.is_file() else {}

    def stock_recognisers(self) -> list[Any]:
        """List the entries of its default registry, on or off."""
        return list(self.stock_file("default_recognizers.yaml").get("recognizers", []))

    def classes(self, *folders: str) -> set[str]:
        """Return the names of the recognisers in these folders of its `predefined_recognizers`.

        Only recent versions say in their registry which recognisers are national, but they have a folder for them.
        """
        return {name for folder in folders for name in _classes(self.folder / "predefined_recognizers" / folder)}

    def reads(self, key: str) -> bool:
        """Say whether it takes notice of this key of an analyzer's configuration."""
        provider = self.folder / "analyzer_engine_provider.py"
        return provider.is_file() and key.encode() in provider.read_bytes()


@cache
def installed_presidio() -> PresidioInstallation:
    """Return the Presidio that is installed beside piiaudit."""
    return PresidioInstallation(Path(str(package_folder("presidio_analyzer"))), version("presidio-analyzer"))


@cache
def ships_recogniser(recogniser: str) -> bool:
    """Say whether our Presidio's stock registry lists this class, on or off."""
    return recogniser in map(class_of, installed_presidio().stock_recognisers())


def is_enabled(entry: Entry) -> bool:
    """Say whether an entry of a registry is switched on."""
    return isinstance(entry, str) or bool(entry.get("enabled", True))


def class_of(entry: Entry) -> str:
    """Return the name of the recogniser class that Presidio builds for an entry of a registry."""
    if isinstance(entry, str):
        return entry
    # With no type, Presidio goes by whether it holds patterns or a deny list.
    implied_type = "custom" if {"patterns", "deny_list"} & set(entry) else "predefined"
    if entry.get("type", implied_type) == "custom":
        return "PatternRecognizer"
    return str(entry.get("class_name") or entry["name"])


@cache
def _classes(folder: Path) -> frozenset[str]:
    sources = (file.read_text(encoding="utf-8") for file in folder.rglob("*.py"))
    return frozenset(name for source in sources for name in re.findall(r"^class (\w+)", source, re.MULTILINE))
