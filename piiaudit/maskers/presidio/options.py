"""Declare the `presidio` masker's options, and read the files and the pipeline that they name."""

from typing import Any

from piiaudit.errors import InputError
from piiaudit.maskers.options import Choice, File, Switch, Text
from piiaudit.maskers.presidio.config import Configuration, read_configuration
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.maskers.spec import Spec

# What Presidio loads when a configuration names no model.
_PRESIDIO_DEFAULT = {"en": "en_core_web_lg"}

ENTITIES = Switch(
    "entities",
    words=("names", "all"),
    label="Look for every kind of personal detail",
    help="Also phone numbers, email addresses and so on. It is slower, and changes how much other text is hidden.",
    visitor=True,
)
RECOGNISERS = Switch(
    "recognisers",
    words=("stock", "all"),
    help="Also use the recognisers of national identifiers that Presidio ships switched off.",
    visitor=True,
)
CONFIG = File(
    "config",
    types=("yaml", "yml"),
    label="Presidio's YAML configuration",
    help="Your own analyzer, NLP-engine or recognizer-registry file.",
)
LANGUAGE = Text(
    "language",
    label="Language",
    help="The code of the language that Presidio is told to read, such as de. Leave it out for the language of "
    "the pipeline or the configuration.",
    placeholder="Such as de",
    visitor=True,
)
ALLOW_LIST = File(
    "allow_list",
    types=("txt",),
    label="Allow list, if your product has one",
    help="What Presidio is told never to report, one entry a line.",
)
ALLOW_LIST_MATCH = Choice(
    "allow_list_match",
    "exact",
    words={"exact": "Exact texts", "regex": "Regular expressions"},
    label="The allow list holds",
    help="Whether the allow list's entries are exact texts or regular expressions.",
    when=lambda spec: ALLOW_LIST.name in spec.options,
)


def configuration_of(spec: Spec, chosen_language: str, pipeline_language: str) -> Configuration:
    """Return the user's configuration, or the stock one, with the language in which it will be audited."""
    file = CONFIG.of(spec)
    if file is None:
        return Configuration({}, chosen_language or pipeline_language or "en")
    preferred = pipeline_language if pipelines.as_languages(pipeline_language) else ""
    return read_configuration(file, chosen_language, preferred)


def pipeline_of(spec: Spec, config: Configuration) -> str:
    """Return the name or folder of the spaCy pipeline to run, or "" for an engine that runs none."""
    if not config.runs_pipeline:
        if spec.target:
            raise InputError(f"Presidio's '{config.engine}' engine runs no spaCy pipeline. Leave out {spec.target}.")
        return ""
    defaults = pipelines.SMALLEST | _PRESIDIO_DEFAULT if config.path else pipelines.SMALLEST
    if "nlp_configuration" in config.analyzer:
        # If the file names none, Presidio refuses it in its own words.
        return spec.target or config.model
    if target := spec.target or defaults.get(config.language):
        return target
    raise InputError(
        f"Name a spaCy pipeline for the language '{config.language}', as in presidio:PIPELINE?language=CODE. "
        "xx_ent_wiki_sm reads many languages."
    )


def allow_list_of(spec: Spec) -> dict[str, Any]:
    """Return the allow list as keyword arguments: Presidio takes it with each call, not from its configuration."""
    file = ALLOW_LIST.of(spec)
    if file is None:
        return {}
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, ValueError) as error:
        raise InputError(f"The allow list {file} cannot be read ({error}). Give a text file in UTF-8.") from error
    entries = [line.strip() for line in lines if line.strip()]
    if ALLOW_LIST_MATCH.of(spec) == "exact":
        return {"allow_list": entries}
    import regex

    try:
        regex.compile("|".join(entries))
    except regex.error as error:
        raise InputError(f"An entry of the allow list {file.name} is no regular expression: {error}") from error
    return {"allow_list": entries, "allow_list_match": "regex"}
