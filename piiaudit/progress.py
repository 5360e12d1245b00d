"""How slow work tells its caller where it stands."""

from collections.abc import Callable

# What is going on, and the fraction done where that is known.
Progress = Callable[[str, float | None], None]


def silent(message: str, fraction: float | None) -> None:
    """The progress callback for callers that do not watch."""


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(1, round(seconds))} s"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"
