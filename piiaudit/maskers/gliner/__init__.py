"""The `gliner` masker: a model that is told in words what to look for."""
