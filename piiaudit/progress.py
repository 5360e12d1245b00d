"""How slow work tells its caller where it stands."""

from collections.abc import Callable

# What is going on, and the fraction done where that is known.
Progress = Callable[[str, float | None], None]


def silent(message: str, fraction: float | None) -> None:
    """The progress callback for callers that do not watch."""
