"""Walks JSON of any shape into dotted paths, and finds the table or the texts in it."""
