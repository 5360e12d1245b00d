"""Gives each masker the one plain name that people see.

Its title, with the model's id, is stored and stays as it is in files for programs.
"""

import re

from piiaudit.maskers.spacy_pipeline.pipelines import SMALLEST, STOCK

_MODELS = {"bert-base-NER": "BERT", "privacy-filter": "Privacy filter"}
_PIPELINE = re.compile(r"\b(Presidio|spaCy) \((\w+)(?:\)|(, ))")
# On its own, and not as the detail of another masker, as in "Presidio (bert-base-NER)".
_MODEL = re.compile(rf"(?<![\w/.-])(?<!Presidio \()({'|'.join(_MODELS)})(?![\w/-]|\.\w)")


def plain_masker_names(text: str) -> str:
    """Replace the model ids in a masker's title, or in a sentence of ours that has titles in it, with plain names."""
    with_plain_pipelines = _PIPELINE.sub(_plain_pipeline, text)
    return _MODEL.sub(lambda match: _MODELS[match[1]], with_plain_pipelines)


def _plain_pipeline(match: re.Match[str]) -> str:
    library, model, comma_before_details = match.groups()
    language = model.partition("_")[0]
    if model in STOCK:
        name = STOCK[model]
    elif SMALLEST.get(language) == model:
        name = _language_name(language)
    else:
        return match[0]
    if comma_before_details:
        # The details stay in brackets, and the closing one is still in the text.
        return f"{library}, {name} ("
    return f"{library}, {name}"


def _language_name(code: str) -> str:
    from piiaudit.corpus.languages import title  # slow, since it loads pandas and the language detector

    return "many languages" if code == "xx" else title(code)
