"""This package records a meeting's decision with the evidence that it rests on, and verifies such records."""
