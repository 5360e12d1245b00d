"""This package has the options and steps that commands share, and the commands that belong to no feature."""
