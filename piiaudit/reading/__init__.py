"""Users' files and public downloads, from bytes to text, tables and annotated text."""
