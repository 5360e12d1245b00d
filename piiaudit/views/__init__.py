"""Charts, plain-language wording and the report."""
