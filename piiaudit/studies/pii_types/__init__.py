"""The study of how well a masker finds and labels each type of PII, after Singh and Narayanan (2025)."""
