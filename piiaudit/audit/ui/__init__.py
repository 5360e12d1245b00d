"""The name audit's panels in the app."""
