"""A masker's one plain name. Its title, with the model's id, is stored and stays as it is in files for programs."""

import re

from piiaudit.maskers.spacy_pipeline.pipelines import SMALLEST, STOCK

_MODELS = {"bert-base-NER": "BERT", "privacy-filter": "Privacy filter"}
_PIPELINE = re.compile(r"\b(Presidio|spaCy) \((\w+)(?:\)|(, ))")
# On its own, and not as the detail of another masker, as in "Presidio (bert-base-NER)".
_MODEL = re.compile(rf"(?<![\w/.-])(?<!Presidio \()({'|'.join(_MODELS)})(?![\w/-]|\.\w)")


def plain(text: str) -> str:
    """For a title, or a sentence of ours with titles in it."""
    return _MODEL.sub(lambda found: _MODELS[found[1]], _PIPELINE.sub(_pipeline, text))


def _pipeline(found: re.Match[str]) -> str:
    library, model, more = found.groups()
    code = model.partition("_")[0]
    if model in STOCK:
        name = STOCK[model]
    elif SMALLEST.get(code) == model:
        from piiaudit.corpus.languages import title

        name = "many languages" if code == "xx" else title(code)
    else:
        return found[0]
    return f"{library}, {name}{' (' if more else ''}"
