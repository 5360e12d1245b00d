"""From raw detections to the outcome of each case."""
