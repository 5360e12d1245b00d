"""Finding the names, counts and groups in a user's table."""
