"""Passages, retraining and PII types."""
