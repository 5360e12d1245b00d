"""Real messages, from an export, from mail or from plain text."""
