"""This package works out confidence intervals and significance tests from plain arrays."""
