"""The `spacy` masker, and the loading of spaCy pipelines that the Presidio masker shares."""
