"""Parse and write specs, the texts that name a masker: `KIND[:TARGET][?option=value&…]`."""

from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlencode

DEFAULT_MASKER = "presidio:en_core_web_sm"


@dataclass(frozen=True)
class Spec:
    """A spec names a masker and its options, as in `presidio:en_core_web_lg?entities=all`. `str` writes it out."""

    kind: str
    target: str = ""
    options: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "Spec":
        """Split a spec into its parts. Nothing is checked, since a finished audit may name a kind that is gone."""
        head, _, query = text.strip().partition("?")
        kind, _, target = head.partition(":")
        return cls(kind, target, dict(parse_qsl(query, keep_blank_values=True)))

    def __str__(self) -> str:
        head = f"{self.kind}:{self.target}" if self.target else self.kind
        return f"{head}?{urlencode(self.options, safe='/:,')}" if self.options else head

    def with_defaults(self, **options: str) -> "Spec":
        """Add these options, unless the spec has them already."""
        return replace(self, options=options | self.options)
