"""Describe how a masker is run without piiaudit, for the code that a fix hands over."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from piiaudit.maskers.base import Masker
from piiaudit.progress import Progress


@dataclass(frozen=True)
class ExportSpec:
    """An export spec describes a call of a function in `export_runtime.loaders`, and what that call needs.

    An argument may itself be an export spec, or a dict of them.
    """

    loader: Callable[..., Any]
    arguments: Mapping[str, Any]
    # Each package with its version.
    requirements: Mapping[str, str] = field(default_factory=dict)
    # Shell commands that bring its models.
    commands: tuple[str, ...] = ()
    # Further files of the hand-over, by name.
    files: Mapping[str, bytes] = field(default_factory=dict)
    # What it needs and the hand-over cannot hold, such as a model's folder.
    lacking: tuple[str, ...] = ()
    # Where this machine has the models and data that the engineers install or supply, by the name that the code uses.
    local_paths: Mapping[str, Path] = field(default_factory=dict)


@runtime_checkable
class Exportable(Protocol):
    """A masker that can be written out as code."""

    def export_spec(self, labels: Collection[str], progress: Progress) -> ExportSpec | None:
        """Describe how to find these `labels` without piiaudit, or return None if its options rule that out."""


def export_spec_of(masker: Masker, labels: Collection[str], progress: Progress) -> ExportSpec | None:
    """Return any masker's export spec, or None if it cannot be written out as code."""
    return masker.export_spec(labels, progress) if isinstance(masker, Exportable) else None


def pinned_versions(*packages: str) -> dict[str, str]:
    """Return the packages' installed versions, without a local part such as +cpu, which no index has."""
    return {package: version(package).partition("+")[0] for package in packages}
