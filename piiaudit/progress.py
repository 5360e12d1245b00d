"""Slow work tells its caller how far it has come through a progress callback."""

from collections.abc import Callable

# What is going on, and the fraction done where that is known.
Progress = Callable[[str, float | None], None]
# Told the fraction done of one step. It may raise to stop the work.
Tick = Callable[[float], None]


def silent(message: str, fraction: float | None) -> None:
    """Ignore the progress. This is the callback for callers that do not watch."""


def format_duration(seconds: float) -> str:
    """Put a length of time in rough words, such as "about 3 min"."""
    if seconds < 90:
        return f"about {max(1, round(seconds))} s"
    if seconds < 90 * 60:
        return f"about {seconds / 60:.0f} min"
    return f"about {seconds / 3600:.1f} h"
