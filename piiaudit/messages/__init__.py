"""From real messages to templates that hold no real person."""
