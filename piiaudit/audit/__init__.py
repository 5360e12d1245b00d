"""The name audit: whose names a masker misses in sentence templates."""
