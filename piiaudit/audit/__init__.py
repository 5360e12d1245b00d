"""This package is the name audit, which finds whose names a masker misses in sentence templates."""
