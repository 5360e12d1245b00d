"""A meeting's decision, with the evidence that it rests on."""
