"""Trains a small model on the searched part of an audit, as one more masker for the search."""
