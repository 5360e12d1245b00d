"""The ways of finding people's names in a message."""
