"""Reading users' files: text, tables, lists of names, annotated text and messages."""
