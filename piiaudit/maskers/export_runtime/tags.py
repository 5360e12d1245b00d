"""Split a token's tag, such as B-PER, into its role and its entity type."""

# BILOU and BMES are BIOES in other letters.
ROLES = {"B-": "B", "I-": "I", "M-": "I", "E-": "E", "L-": "E", "S-": "S", "U-": "S"}


def entity_type(tag: str) -> str:
    """Return a tag without its prefix: B-PER, I-PER and the BILOU and BIOES forms are all PER."""
    return tag[2:] if tag[:2] in ROLES else tag


def role(tag: str) -> str:
    """Return B (begin), I (inside), O (outside), E (end) or S (single). A tag with no prefix is a span by itself."""
    return "O" if tag == "O" else ROLES.get(tag[:2], "S")
