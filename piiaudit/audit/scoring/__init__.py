"""Scores a name audit: from a masker's raw detections to the outcome of each case."""
