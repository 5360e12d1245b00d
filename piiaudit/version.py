"""The release's number. Reports, audit files and hand-overs record it."""

__version__ = "0.2.0"
