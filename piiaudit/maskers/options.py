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


def choice(spec: Spec, name: str, allowed: tuple[str, ...]) -> str:
    """The value of an option that takes one of a few words. The first is the default."""
    value = spec.options.get(name, allowed[0]).strip().lower()
    if value not in allowed:
        raise InputError(f"The {spec.kind} masker's option '{name}' is '{value}'. Use one of: {', '.join(allowed)}.")
    return value


def labels(spec: Spec, name: str, default: tuple[str, ...]) -> tuple[str, ...]:
    """A comma-separated list."""
    return tuple(label.strip() for label in spec.options.get(name, "").split(",") if label.strip()) or default
