"""The engine runs maskers over texts, caches their answers and saves each run, whichever study it belongs to."""
