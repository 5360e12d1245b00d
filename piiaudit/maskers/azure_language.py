"""The `azure` masker, which calls Azure AI Language's PII detection."""

import math
import os
from collections.abc import Sequence
from typing import Any

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure, Identity, Result
from piiaudit.maskers.kind import Kind, Vocabulary, Widening
from piiaudit.maskers.languages import LANGUAGE, chosen_language
from piiaudit.maskers.offsets import checked_spans
from piiaudit.maskers.options import Text, Words
from piiaudit.maskers.remote import addresses, service
from piiaudit.maskers.remote.sender import Pace
from piiaudit.maskers.secrets import scrub
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress

TITLE = "Azure Language"
PRICE = 1.0  # dollars for 1,000 records of 1,000 characters
# Tier S allows 1,000 requests a minute, of 5 documents each.
PACE = Pace(rate=15)
KEY_VARIABLE = "AZURE_LANGUAGE_KEY"
ENDPOINT = Text(
    "endpoint",
    variable="AZURE_LANGUAGE_ENDPOINT",
    label="Your Language resource's endpoint",
    help="The address under “Keys and Endpoint” in the Azure portal.",
    placeholder="https://…",
    needed=True,
)
# From Microsoft's "PII detection language support" of June 2025.
_LANGUAGES = (
    "af am ar as az bg bn bs ca cs cy da de el en es et eu fa fi fr ga gl gu he hi hr hu hy id it ja ka kk km kn ko ku "
    "ky lo lt lv mg mk ml mn mr ms my nb ne nl no or pa pl ps pt ro ru sk sl so sq sr ss sv sw ta te th tr ug uk ur uz "
    "vi zh"
)
CATEGORIES = Words("categories", ("Person", "Organization", "Address"), help="What to look for.", visitor=True)
MODEL = Text("model", "latest", help="The version of Azure's model.")
_CREDENTIALS_ADVICE = f"Set {KEY_VARIABLE} to a key of this Language resource, and check that its quota is not used up."


class AzureLanguage(service.Service):
    """A masker that sends texts to an Azure Language resource, five in a request."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec, title=TITLE, pace=PACE, per_request=5, price=PRICE)
        self._language = chosen_language(spec) or "en"
        self._categories = CATEGORIES.of(spec)
        self._model = MODEL.of(spec)
        endpoint = ENDPOINT.of(spec)
        self._endpoint = addresses.cloud_endpoint(endpoint) if endpoint else ""

    def prepare(self, progress: Progress) -> Identity:
        service.require_extra(TITLE, "azure", "azure.ai.textanalytics")
        settings = {
            "endpoint": self.destination(),
            "language": self._language,
            "categories": ",".join(sorted(self._categories)),
        }
        return Identity("azure", f"PiiEntityRecognition {self._model}", self.version, settings)

    def languages(self) -> tuple[str, ...]:
        return (self._language,)

    def offers(self) -> tuple[str, ...]:
        return tuple(_LANGUAGES.split())

    def destination(self) -> str:
        if not self._endpoint:
            raise InputError(
                f"{TITLE} needs your resource's endpoint. Give azure?endpoint=URL or set {ENDPOINT.variable}."
            )
        return self._endpoint

    def units(self, batch: Sequence[str]) -> float:
        return sum(math.ceil(len(text) / 1000) for text in batch) / 1000

    def connect(self) -> None:
        service.require_extra(TITLE, "azure", "azure.ai.textanalytics")
        from azure.ai.textanalytics import TextAnalyticsClient
        from azure.core.credentials import AzureKeyCredential

        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key and self._key.isascii() and self._key.isprintable()):
            raise MaskerError(f"{TITLE} has no usable credentials. {_CREDENTIALS_ADVICE}")
        self._client = TextAnalyticsClient(
            self.destination(),
            AzureKeyCredential(self._key),
            retry_total=0,
            permit_redirects=False,  # the key would go along
            connection_timeout=self.pace.timeout,
            read_timeout=self.pace.timeout,
        )

    def send(self, batch: Sequence[str]) -> list[Result]:
        from azure.core import exceptions

        try:
            documents = self._client.recognize_pii_entities(
                list(batch),
                language=self._language,
                categories_filter=list(self._categories),
                model_version=self._model,
                string_index_type="UnicodeCodePoint",
                disable_service_logs=True,
            )
            by_id = {document.id: document for document in documents}
            return [self._result(text, by_id[str(index)]) for index, text in enumerate(batch)]
        except exceptions.ServiceRequestError as error:
            raise service.unreachable(TITLE, self._endpoint, type(error).__name__) from None
        except exceptions.ServiceResponseTimeoutError:
            raise service.timed_out(TITLE, self.pace.timeout) from None
        except exceptions.HttpResponseError as error:
            if error.response is None or not error.status_code or error.status_code < 300:
                raise service.unreadable(TITLE, error) from None
            detail = scrub(str(error.message).partition("\n")[0], [self._key])
            retry_after = getattr(error.response, "headers", {}).get("Retry-After")
            raise service.status_error(TITLE, error.status_code, detail, _CREDENTIALS_ADVICE, retry_after) from None
        except (exceptions.AzureError, AttributeError, KeyError, TypeError, ValueError) as error:
            raise service.unreadable(TITLE, error) from None

    def _result(self, text: str, document: Any) -> Result:
        """A document can fail alone inside a successful reply, which is not the same as nothing found."""
        if document.is_error:
            return Failure(scrub(f"{TITLE} refused this text: {document.error.message}", [self._key]))
        if any(warning.code == "DocumentTruncated" for warning in document.warnings):
            return Failure(f"{TITLE} read only the start of this text.")
        return checked_spans(text, [dict(entity) for entity in document.entities])


_LABELS = Vocabulary(
    {
        "PERSON": ["Person"],
        "DATE_OF_BIRTH": ["Date", "DateTime"],
        "EMAIL_ADDRESS": ["Email"],
        "PHONE_NUMBER": ["PhoneNumber"],
        "STREET_ADDRESS": ["Address"],
        "CREDIT_CARD": ["CreditCardNumber"],
        "IBAN_CODE": ["InternationalBankingAccountNumber"],
        "BANK_ACCOUNT": ["USBankAccountNumber"],
        "ROUTING_NUMBER": ["ABARoutingNumber"],
        "IP_ADDRESS": ["IPAddress"],
        "IN_AADHAAR": ["INUniqueIdentificationNumber"],
        "IN_PAN": ["INPermanentAccount"],
        "UK_NINO": ["UKNationalInsuranceNumber"],
        "UK_NHS": ["UKNationalHealthNumber"],
        "US_SSN": ["USSocialSecurityNumber"],
        "US_ITIN": ["USIndividualTaxpayerIdentification"],
        "DATE": ["Date", "DateTime"],
        "DATE_TIME": ["Date", "DateTime"],
        "DOMAIN_NAME": ["URL"],
        "ORGANIZATION": ["Organization"],
        "URL": ["URL"],
        "US_DRIVER_LICENSE": ["USDriversLicenseNumber"],
    },
    others=["Age"],
)

KIND = Kind(
    name="azure",
    title=TITLE,
    build=AzureLanguage,
    about=f"The key is read from the environment variable {KEY_VARIABLE}, and is not typed here.",
    example="azure?endpoint=https://NAME.cognitiveservices.azure.com",
    options=(ENDPOINT, LANGUAGE, CATEGORIES, MODEL, *service.cloud_options(PACE, PRICE, "1,000 texts")),
    remote=True,
    paid=True,
    vocabularies=(_LABELS,),
    # Azure answers with DateTime, but has no filter of that name.
    widenings=(Widening(CATEGORIES, ",".join(sorted(_LABELS.offered - {"DateTime"}))),),
    rank=62,
)
