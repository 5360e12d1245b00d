"""Find out whose names a PII masker misses."""

__version__ = "0.1.0"
