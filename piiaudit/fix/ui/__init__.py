"""The panels of the Fix page."""
