"""Load a spaCy pipeline."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from piiaudit.errors import MaskerError
from piiaudit.maskers.local.pipelines import Pipeline

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Reader = Callable[[Sequence[str]], "list[Doc]"]


def load(pipeline: Pipeline, *, entities_only: bool, fast: bool = False) -> "tuple[Language, Reader]":
    """The pipeline, and the quickest way to run it. With `entities_only`, docs may lack tags, lemmas and a parse."""
    import spacy

    skipped = ["tagger", "attribute_ruler", "lemmatizer", "senter"] if entities_only and pipeline.stock else []
    try:
        nlp = spacy.load(pipeline.source, exclude=skipped)
    except Exception as error:
        raise MaskerError(f"The spaCy pipeline {pipeline.name} cannot be loaded: {error}") from error
    return nlp, lambda texts: list(nlp.pipe(texts))
