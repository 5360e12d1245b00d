"""These modules put a search for a recipe into words and charts."""
