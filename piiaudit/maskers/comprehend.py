"""The `aws` masker, which calls Amazon Comprehend's DetectPiiEntities."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Identity, Result
from piiaudit.maskers.kind import Kind, Vocabulary
from piiaudit.maskers.languages import AUTOMATIC, chosen_language
from piiaudit.maskers.offsets import checked_spans
from piiaudit.maskers.options import Choice, Text
from piiaudit.maskers.remote import addresses, service
from piiaudit.maskers.remote.sender import Cause, Pace, RequestFailed
from piiaudit.maskers.secrets import scrub
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress

TITLE = "Amazon Comprehend"
PRICE = 0.0001  # dollars for 100 characters
PACE = Pace(rate=20)
REGION = Text(
    "region",
    variable="AWS_REGION",
    label="Region",
    help="Where the texts are processed.",
    placeholder="From your AWS settings, or such as us-east-1",
)
PROFILE = Text("profile", label="Profile", help="A profile in your AWS settings.", placeholder="The default one")
LANGUAGES = {"en": "English", "es": "Spanish"}
LANGUAGE = Choice(
    "language",
    AUTOMATIC,
    words={AUTOMATIC: "Each text's own", **LANGUAGES},
    label="Language",
    help="The service is told each text's language. Choose one to send every text as that.",
    visitor=True,
)
_CREDENTIALS_ADVICE = (
    "Run `aws configure` or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; allow comprehend:DetectPiiEntities."
)
# AWS sends both of these kinds with status 400.
_THROTTLING_CODES = {"ThrottlingException", "TooManyRequestsException"}
_CREDENTIALS_CODES = {
    "AccessDeniedException",
    "ExpiredTokenException",
    "IncompleteSignatureException",
    "InvalidClientTokenId",
    "InvalidSignatureException",
    "MissingAuthenticationTokenException",
    "NotAuthorizedException",
    "SubscriptionRequiredException",
    "UnrecognizedClientException",
}


class Comprehend(service.Service):
    """A masker that sends texts to Amazon Comprehend, one in a request."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec, title=TITLE, pace=PACE, per_request=1, price=PRICE)
        self._language = chosen_language(spec).lower() or "en"
        self._region = REGION.of(spec) or None
        self._profile = PROFILE.of(spec) or None
        self._endpoint = addresses.cloud_endpoint(spec.options["endpoint"]) if "endpoint" in spec.options else None

    def prepare(self, progress: Progress) -> Identity:
        settings = {"endpoint": self.destination(), "language": self._language}
        return Identity("aws", "DetectPiiEntities", self.version, settings)

    def languages(self) -> tuple[str, ...]:
        return (self._language,)

    def offers(self) -> tuple[str, ...]:
        return tuple(LANGUAGES)

    def destination(self) -> str:
        return self._origin

    def units(self, batch: Sequence[str]) -> float:
        return max(3, math.ceil(len(batch[0]) / 100))

    def connect(self) -> None:
        self._client = self._new_client(signed=True)

    def send(self, batch: Sequence[str]) -> list[Result]:
        from botocore import exceptions, parsers

        try:
            entities = self._client.detect_pii_entities(Text=batch[0], LanguageCode=self._language)["Entities"]
            rows = [
                (entity["BeginOffset"], entity["EndOffset"], entity["Type"], entity["Score"]) for entity in entities
            ]
        except exceptions.ClientError as error:
            raise _client_error(error.response) from None
        except exceptions.ReadTimeoutError:
            raise service.timed_out(TITLE, self.pace.timeout) from None
        except exceptions.ConnectionError as error:
            destination = addresses.origin(self._client.meta.endpoint_url)
            raise service.unreachable(TITLE, destination, type(error).__name__) from None
        except (exceptions.HTTPClientError, parsers.ResponseParserError, KeyError, TypeError, AttributeError) as error:
            raise service.unreadable(TITLE, error) from None
        except exceptions.BotoCoreError as error:
            raise MaskerError(
                f"{TITLE} has no usable credentials ({scrub(str(error))}). {_CREDENTIALS_ADVICE}"
            ) from None
        return [checked_spans(batch[0], rows)]

    @cached_property
    def _origin(self) -> str:
        """The SDK also reads endpoints from the environment and the profile, so only it knows the answer."""
        return addresses.origin(self._new_client(signed=False).meta.endpoint_url)

    def _new_client(self, *, signed: bool) -> Any:
        """An unsigned client looks for no credentials."""
        service.require_extra(TITLE, "aws", "boto3")
        import boto3
        from botocore import UNSIGNED, config, exceptions

        settings = config.Config(
            retries={"mode": "standard", "total_max_attempts": 1},
            connect_timeout=self.pace.timeout,
            read_timeout=self.pace.timeout,
            max_pool_connections=self.pace.concurrency,
            signature_version=None if signed else UNSIGNED,
        )
        try:
            session = boto3.Session(profile_name=self._profile, region_name=self._region)
            return session.client("comprehend", endpoint_url=self._endpoint, config=settings)
        except exceptions.NoRegionError:
            raise InputError(f"{TITLE} needs a region, such as us-east-1. Give it one, or set AWS_REGION.") from None
        except (exceptions.BotoCoreError, ValueError) as error:
            raise MaskerError(f"{TITLE} cannot be set up: {scrub(str(error))}. Check the AWS settings.") from None


def _client_error(response: dict[str, Any]) -> Exception:
    code = response["Error"].get("Code", "")
    metadata = response["ResponseMetadata"]
    status = metadata["HTTPStatusCode"]
    # The message of a signature error quotes the signed request, session token included.
    if code in _CREDENTIALS_CODES or status in (401, 403):
        return MaskerError(f"{TITLE} rejected the credentials ({scrub(code)}). {_CREDENTIALS_ADVICE}")
    if code in _THROTTLING_CODES:
        return RequestFailed(Cause.THROTTLED, f"{TITLE} answered {code}.")
    detail = scrub(f"{code}. {response['Error'].get('Message', '')}")
    return service.status_error(TITLE, status, detail, _CREDENTIALS_ADVICE, metadata["HTTPHeaders"].get("retry-after"))


_LABELS = Vocabulary(
    {
        "PERSON": ["NAME"],
        "DATE_OF_BIRTH": ["DATE_TIME"],
        "EMAIL_ADDRESS": ["EMAIL"],
        "PHONE_NUMBER": ["PHONE"],
        "STREET_ADDRESS": ["ADDRESS"],
        "CREDIT_CARD": ["CREDIT_DEBIT_NUMBER"],
        "IBAN_CODE": ["INTERNATIONAL_BANK_ACCOUNT_NUMBER"],
        "BANK_ACCOUNT": ["BANK_ACCOUNT_NUMBER"],
        "ROUTING_NUMBER": ["BANK_ROUTING"],
        "IP_ADDRESS": ["IP_ADDRESS"],
        "IN_AADHAAR": ["IN_AADHAAR"],
        "IN_PAN": ["IN_PERMANENT_ACCOUNT_NUMBER"],
        "UK_NINO": ["UK_NATIONAL_INSURANCE_NUMBER"],
        "UK_NHS": ["UK_NATIONAL_HEALTH_SERVICE_NUMBER"],
        "US_SSN": ["SSN"],
        "US_ITIN": ["US_INDIVIDUAL_TAX_IDENTIFICATION_NUMBER"],
        "DATE": ["DATE_TIME"],
        "DATE_TIME": ["DATE_TIME"],
        "DOMAIN_NAME": ["URL"],
        "US_DRIVER_LICENSE": ["DRIVER_ID"],
    },
    nearest={"GPE": ["ADDRESS"], "LOCATION": ["ADDRESS"], "ZIP_CODE": ["ADDRESS"]},
    others=[
        "AGE",
        "DRIVER_ID",
        "LICENSE_PLATE",
        "MAC_ADDRESS",
        "PASSPORT_NUMBER",
        "PASSWORD",
        "PIN",
        "SWIFT_CODE",
        "URL",
        "USERNAME",
    ],
)

KIND = Kind(
    name="aws",
    title=TITLE,
    build=Comprehend,
    about="Uses this machine's usual AWS credentials. Nothing secret is typed here.",
    example="aws?region=us-east-1",
    options=(REGION, PROFILE, service.ENDPOINT, LANGUAGE, *service.cloud_options(PACE, PRICE, "100 characters")),
    languages=tuple(LANGUAGES),
    remote=True,
    paid=True,
    vocabularies=(_LABELS,),
    rank=60,
)
