"""These panels take a user's real messages and let them review the templates."""
