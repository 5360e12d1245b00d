"""Running maskers, the detection cache and saved audits."""
