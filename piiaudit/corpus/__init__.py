"""The built-in names and templates, sampling, and WordNet."""
