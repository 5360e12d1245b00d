"""Name sets, sampling, templates, cases and users' files."""
