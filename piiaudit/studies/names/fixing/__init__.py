"""From a failed audit to a recipe, its proof on fresh names, and its hand-over."""
