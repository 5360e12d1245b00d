"""Running a masker in the user's own Python interpreter.

`server.py` and `presidio_engine.py` run in that interpreter. They import nothing of piiaudit's, and keep to Python 3.7.
"""
