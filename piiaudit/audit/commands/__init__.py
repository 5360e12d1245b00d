"""The name audit's commands."""
