"""Declare the `presidio:PIPELINE` masker, with its forms and the labels that it gives."""

from dataclasses import replace

from piiaudit.maskers.kind import Form, Kind, Vocabulary, Widening
from piiaudit.maskers.local.checks import FAST, PLAIN
from piiaudit.maskers.options import LABELS, Text
from piiaudit.maskers.presidio.adapter import PresidioMasker
from piiaudit.maskers.presidio.installation import ships_recogniser
from piiaudit.maskers.presidio.options import (
    ALLOW_LIST,
    ALLOW_LIST_MATCH,
    CONFIG,
    ENTITIES,
    LANGUAGE,
    RECOGNISERS,
)
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.maskers.spec import Spec
from piiaudit.maskers.subprocess_worker.interpreter import PYTHON, named_in

_LANGUAGES_IN_THE_APP = {"de": "German", "es": "Spanish", "fr": "French", "xx": "multilingual"}


def _is_unconfigured(spec: Spec) -> bool:
    """Say whether it is the Presidio that is installed here, as it comes, whose recognisers are known."""
    return CONFIG.name not in spec.options and not named_in(spec)


def _pipeline_name(spec: Spec) -> str | None:
    if spec.target:
        return spec.target
    return pipelines.SMALLEST.get(LANGUAGE.of(spec) or "en") if _is_unconfigured(spec) else None


def _english_form(model: str, size: str) -> Form:
    return Form(
        f"Presidio {size}",
        note=f"Microsoft Presidio with its default settings and the model {model}. It runs on this machine.",
        target=model,
        shown_options=(ENTITIES, FAST),
    )


def _language_form(code: str, language: str) -> Form:
    model = pipelines.SMALLEST[code]
    return Form(
        f"Presidio {language}",
        note=f"Microsoft Presidio with the model {model}, set up as its manual says. It runs on this machine. "
        "To test it, type a sentence in the language of your texts.",
        target=model,
        shown_options=(ENTITIES,),
    )


def _is_stock_english(spec: Spec) -> bool:
    return _is_unconfigured(spec) and (LANGUAGE.of(spec) or pipelines.language_of(spec.target)) in ("", "en")


_STOCK_LABELS = Vocabulary(
    {
        "PERSON": ["PERSON"],
        "DATE_OF_BIRTH": ["DATE_TIME"],
        "EMAIL_ADDRESS": ["EMAIL_ADDRESS"],
        "PHONE_NUMBER": ["PHONE_NUMBER"],
        "CREDIT_CARD": ["CREDIT_CARD"],
        "IBAN_CODE": ["IBAN_CODE"],
        "BANK_ACCOUNT": ["US_BANK_NUMBER"],
        "IP_ADDRESS": ["IP_ADDRESS"],
        "UK_NHS": ["UK_NHS"],
        "US_SSN": ["US_SSN"],
        "US_ITIN": ["US_ITIN"],
        "DATE": ["DATE_TIME"],
        "DATE_TIME": ["DATE_TIME"],
        "DOMAIN_NAME": ["URL"],
        "GPE": ["LOCATION"],
        "LOCATION": ["LOCATION"],
        "NRP": ["NRP"],
    },
    nearest={"STREET_ADDRESS": ["LOCATION"]},
    others=["CRYPTO", "MAC_ADDRESS", "MEDICAL_LICENSE", "URL", "US_DRIVER_LICENSE", "US_PASSPORT", "UUID"],
    when=_is_stock_english,
)
_SWITCHED_OFF_LABELS = Vocabulary(
    {
        "PHONE_NUMBER": ["PHONE_NUMBER", "ZA_MOBILE_NUMBER", "ZA_TELEPHONE_NUMBER"],
        "IN_AADHAAR": ["IN_AADHAAR"],
        "IN_PAN": ["IN_PAN"],
        "UK_NINO": ["UK_NINO"],
    },
    others=[
        "IN_GSTIN",
        "IN_PASSPORT",
        "IN_VEHICLE_REGISTRATION",
        "IN_VOTER",
        "UK_DRIVING_LICENCE",
        "UK_PASSPORT",
        "UK_POSTCODE",
        "UK_VEHICLE_REGISTRATION",
    ],
    when=lambda spec: _is_stock_english(spec) and RECOGNISERS.of(spec),
    remark="This run includes the recognisers that Presidio ships switched off. As it comes, Presidio does not look "
    "for Aadhaar, PAN, National Insurance or routing numbers.",
)
_RECENT_LABELS = Vocabulary(
    {"ROUTING_NUMBER": ["ABA_ROUTING_NUMBER"]},
    when=lambda spec: _SWITCHED_OFF_LABELS.when(spec) and ships_recogniser("AbaRoutingRecognizer"),
)
_ASK_FOR_SWITCHED_OFF = replace(
    RECOGNISERS,
    label="Also use the recognisers that Presidio ships switched off",
    help="They find Aadhaar, PAN, National Insurance and routing numbers, among others. Untick this to test "
    "Presidio as it comes. Either way, this study asks it for every type that it knows.",
)

KIND = Kind(
    name="presidio",
    title="Microsoft Presidio",
    build=PresidioMasker,
    about="Presidio as it comes, or with your own configuration. It runs on this machine.",
    example="presidio:en_core_web_lg",
    target=Text("PIPELINE", help="a spaCy pipeline or its folder"),
    options=(ENTITIES, RECOGNISERS, FAST, PLAIN, CONFIG, ALLOW_LIST, ALLOW_LIST_MATCH, LANGUAGE, LABELS, PYTHON),
    open_to_visitors=pipelines.is_stock,
    forms=(
        *(_english_form(model, size) for model, size in pipelines.STOCK.items()),
        *(_language_form(code, language) for code, language in _LANGUAGES_IN_THE_APP.items()),
        Form(
            "Presidio, your configuration",
            target="",
            shown_options=(replace(CONFIG, needed=True), ALLOW_LIST, LANGUAGE, ALLOW_LIST_MATCH, ENTITIES),
        ),
    ),
    vocabularies=(_STOCK_LABELS, _SWITCHED_OFF_LABELS, _RECENT_LABELS),
    widenings=(
        Widening(ENTITIES, "all"),
        Widening(RECOGNISERS, "all", when=_is_unconfigured, question=_ASK_FOR_SWITCHED_OFF),
    ),
    pipeline=_pipeline_name,
    rank=10,
)
