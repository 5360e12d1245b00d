"""The name audit's wording, charts, tables and report."""
