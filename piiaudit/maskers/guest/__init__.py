"""Code that also runs in the user's own interpreter. It imports nothing of ours, and keeps to Python 3.7."""
