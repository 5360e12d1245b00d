"""The wording and charts of a search for a recipe."""
