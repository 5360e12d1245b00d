"""These are the panels of the Fix page."""
