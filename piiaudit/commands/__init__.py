"""One module a group of command-line commands."""
