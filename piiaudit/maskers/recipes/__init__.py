"""A recipe's file, and the same recipe as code or as Presidio's configuration."""
