"""What every study's scoring shares: how a result becomes spans, what counts as covered, and the diagnostics."""
