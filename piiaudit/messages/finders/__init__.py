"""Each finder marks the people's names in a message in its own way."""
