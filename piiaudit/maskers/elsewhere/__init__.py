"""Sentences out and results in, for a masker that is run elsewhere."""
