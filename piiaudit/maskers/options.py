"""Read typed values from a spec's options."""

import math

from piiaudit.errors import InputError
from piiaudit.maskers.spec import Spec


def number(spec: Spec, name: str, default: float, low: float, high: float = math.inf) -> float:
    if name not in spec.options:
        return default
    try:
        value = float(spec.options[name])
    except ValueError:
        value = math.nan
    if not (math.isfinite(value) and low <= value <= high):
        bounds = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"The option '{name}' must be a number {bounds}, not '{spec.options[name]}'.")
    return value


def choice(spec: Spec, name: str, choices: tuple[str, ...]) -> str:
    """The first choice is the default."""
    value = spec.options.get(name, choices[0])
    if value not in choices:
        raise InputError(f"The option '{name}' must be one of {', '.join(choices)}, not '{value}'.")
    return value


def labels(spec: Spec, name: str, default: tuple[str, ...]) -> tuple[str, ...]:
    """A comma-separated list."""
    return tuple(label.strip() for label in spec.options.get(name, "").split(",") if label.strip()) or default
