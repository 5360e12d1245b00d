"""Gives each masker the one short name that people see, unless the user has chosen another.

Its title, with the model's id, is stored and stays as it is in files for programs.
"""

import re
from collections.abc import Mapping, Sequence

from piiaudit.engine import stored
from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord
from piiaudit.maskers.spacy_pipeline.pipelines import SMALLEST, STOCK

LONGEST_NAME = 40
# A longer name does without its details, where it still tells the masker from the others.
_SHORT = 30
_DETAILS = re.compile(r" \(.*\)|: .*")
_MODELS = {"bert-base-NER": "BERT", "privacy-filter": "Privacy filter"}
_PIPELINE = re.compile(r"\b(Presidio|spaCy) \((\w+)(?:\)|(, ))")
# The form in which audits of format 2 and decisions of format 1 have stored these names.
_WITH_COMMA = re.compile(r"\b(Presidio|spaCy), (?:(small|medium|large) model|(transformer))")
# On its own, and not as the detail of another masker, as in "Presidio (bert-base-NER)".
_MODEL = re.compile(rf"(?<![\w/.-])(?<!Presidio \()({'|'.join(_MODELS)})(?![\w/-]|\.\w)")


def plain_masker_names(text: str) -> str:
    """Replace the model ids in a masker's title, or in a sentence of ours that has titles in it, with plain names."""
    with_plain_pipelines = _PIPELINE.sub(_plain_pipeline, _WITH_COMMA.sub(r"\1 \2\3", text))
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
        return f"{library} {name} ("
    return f"{library} {name}"


def _language_name(code: str) -> str:
    from piiaudit.corpus.languages import title  # slow, since it loads pandas and the language detector

    return "multilingual" if code == "xx" else title(code)


def short_names(records: Sequence[MaskerRecord], chosen: Mapping[int, str]) -> list[str]:
    """Return a different name for each of a run's maskers. `chosen` has the user's own, by the masker's position."""
    plain = [plain_masker_names(record.title) for record in records]
    shortened = [_DETAILS.sub("", name) if len(name) > _SHORT else name for name in plain]
    names: list[str] = []
    for position, (whole, short) in enumerate(zip(plain, shortened, strict=True)):
        name = chosen.get(position) or (short if short and shortened.count(short) == 1 else whole)
        while name in names:
            name += f" #{position + 1}"
        names.append(name)
    return names


def names_in_run(run: Run) -> list[str]:
    """Return the short names of a saved run's maskers."""
    return short_names(run.maskers(), run.get(stored.MASKER_NAMES))


def with_short_names(text: str, records: Sequence[MaskerRecord], names: Sequence[str]) -> str:
    """Put each masker's short name in place of its title, in a sentence of ours."""
    by_title = {plain_masker_names(record.title): name for record, name in zip(records, names, strict=True)}
    titles = "|".join(map(re.escape, sorted(by_title, key=len, reverse=True)))
    # A title can be an ordinary word, so only one that opens a sentence is replaced.
    return re.sub(rf"(?:^|(?<=\. ))(?:{titles})(?!\w)", lambda match: by_title[match[0]], plain_masker_names(text))
