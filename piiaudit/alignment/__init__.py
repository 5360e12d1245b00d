"""From redacted text to the spans that it hides."""
