"""How well a masker finds names in long passages, name set by name set."""
