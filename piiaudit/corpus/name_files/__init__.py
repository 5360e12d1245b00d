"""A user's table as a name set."""
