"""Downloading models and public data, and checking them against their hashes."""
