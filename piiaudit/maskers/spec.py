"""Masker specs: `KIND[:TARGET][?option=value&…]`."""

import importlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlencode

from piiaudit.errors import InputError
from piiaudit.maskers.base import Masker

DEFAULT_MASKER = "presidio:en_core_web_sm"

# Each module has `build(spec: Spec) -> Masker`.
_MODULES = {
    "presidio": "presidio",
    "spacy": "spacy_pipeline",
    "hf": "hugging_face",
    "aws": "comprehend",
    "gcp": "google_dlp",
    "azure": "azure_language",
    "http": "http_service",
    "recorded": "recorded",
    "python": "python_function",
}


@dataclass(frozen=True)
class Spec:
    kind: str
    target: str = ""
    options: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "Spec":
        head, _, query = text.strip().partition("?")
        kind, _, target = head.partition(":")
        if kind not in _MODULES:
            raise InputError(
                f"'{head}' is not a masker. A spec starts with one of {', '.join(_MODULES)}, as in {DEFAULT_MASKER}."
            )
        return cls(kind, target, dict(parse_qsl(query, keep_blank_values=True)))

    def __str__(self) -> str:
        head = f"{self.kind}:{self.target}" if self.target else self.kind
        return f"{head}?{urlencode(self.options, safe='/:,')}" if self.options else head

    def with_defaults(self, **options: str) -> "Spec":
        return replace(self, options=options | self.options)

    def check_options(self, known: Collection[str]) -> None:
        if unknown := sorted(set(self.options) - set(known)):
            raise InputError(
                f"The {self.kind} masker has no option '{unknown[0]}'. It takes: {', '.join(sorted(known)) or 'none'}."
            )


def build_masker(spec: str) -> Masker:
    parsed = Spec.parse(spec)
    masker: Masker = importlib.import_module(f"piiaudit.maskers.{_MODULES[parsed.kind]}").build(parsed)
    return masker
