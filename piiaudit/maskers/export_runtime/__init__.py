"""Code that is copied into a recipe's hand-over, and so imports nothing of piiaudit's from outside this folder."""
