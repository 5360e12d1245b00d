"""Scoring, rates, tests, verdicts and explanations."""
