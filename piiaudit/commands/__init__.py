"""The options and steps that several commands share, and the commands that belong to no feature."""
