"""How a masker is run without piiaudit."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, Protocol, runtime_checkable

from piiaudit.progress import Progress


@dataclass(frozen=True)
class ExportSpec:
    """A call of a function in `portable.loaders`. An argument may be another port, or a table of them."""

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


@runtime_checkable
class Exportable(Protocol):
    def export_spec(self, labels: Collection[str], progress: Progress) -> ExportSpec | None:
        """`labels` are those that will be used. None where, as it is set up, it has none."""


def pins(*packages: str) -> dict[str, str]:
    """Without a local part such as +cpu, which no index has."""
    return {package: version(package).partition("+")[0] for package in packages}
