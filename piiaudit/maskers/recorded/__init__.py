"""The `recorded` masker: sentences are exported, masked by another system, and read back as a file."""
