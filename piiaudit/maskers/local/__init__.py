"""What the maskers that run a model on this machine share."""
