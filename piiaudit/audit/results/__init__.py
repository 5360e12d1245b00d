"""This package works out an audit's figures: rates, tests, verdicts and comparisons."""
