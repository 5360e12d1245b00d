"""The `recipe` masker: several maskers joined, its file, and its export as code."""
