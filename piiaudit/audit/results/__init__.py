"""An audit's figures: rates, tests, verdicts and comparisons."""
