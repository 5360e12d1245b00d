"""This package turns real messages into templates that hold no real person."""
