"""The study of how well a masker finds names in long passages, name set by name set."""
