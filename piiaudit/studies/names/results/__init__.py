"""An audit's figures: rates, tests, verdicts, comparisons and remedies."""
