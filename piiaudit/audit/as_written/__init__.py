"""Plans an audit of real messages as they were written, from a list of people and perhaps a redacted release."""
