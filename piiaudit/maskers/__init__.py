"""The masker protocol, spec parsing and one module a masker."""
