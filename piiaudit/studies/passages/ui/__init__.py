"""The passage study's panels in the app."""
