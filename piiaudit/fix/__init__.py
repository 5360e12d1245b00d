"""Fix leads from a failed audit to a recipe, its validation on held-out names, and its hand-over."""
