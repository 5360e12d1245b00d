"""The release's number. Reports, audit files and hand-overs record it."""

__version__ = "0.1.0"
