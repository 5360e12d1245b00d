"""Holds the wording, charts and documents that several features share."""
