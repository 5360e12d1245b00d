"""The panels that record a decision and list the earlier ones."""
