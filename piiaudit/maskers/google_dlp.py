"""The `gcp` masker, which calls `content.inspect` of Google Sensitive Data Protection (DLP)."""

import re
from collections.abc import Sequence
from typing import Any

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure, Identity, Result
from piiaudit.maskers.kind import Kind, Vocabulary, Widening
from piiaudit.maskers.offsets import Unit, checked_spans
from piiaudit.maskers.options import Choice, Number, Text, Words
from piiaudit.maskers.remote import addresses, service
from piiaudit.maskers.remote.sender import Cause, Pace, RequestFailed
from piiaudit.maskers.secrets import scrub
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress

TITLE = "Google DLP"
PRICE = 3.0  # dollars for a GiB
# 8 a second keeps within the 600 a minute that one region allows.
PACE = Pace(rate=8, concurrency=4, timeout=60)
PROJECT = Text(
    "project",
    variable="GOOGLE_CLOUD_PROJECT",
    label="Project",
    help="The Google Cloud project that pays.",
    placeholder="From your credentials",
)
LOCATION = Text("location", label="Location", help="Where the texts are processed.", placeholder="global")
LIKELIHOOD = Choice(
    "likelihood",
    "possible",
    words={
        level: level.replace("_", " ").capitalize()
        for level in ("very_unlikely", "unlikely", "possible", "likely", "very_likely")
    },
    label="Lowest likelihood that counts",
    help="Google's own default is “Possible”. Choose what your product uses.",
    visitor=True,
)
ENDPOINT = service.ENDPOINT.with_default("https://dlp.googleapis.com")
INFO_TYPES = Words("info_types", ("PERSON_NAME", "LOCATION"), help="What to look for.", visitor=True)
BATCH = Number("batch", 200, low=1, high=50_000, help="Texts in a request.")
_RANGE_FIELDS: dict[Unit, str] = {"codepoints": "codepoint_range", "bytes": "byte_range"}
_CREDENTIALS_ADVICE = (
    "Run `gcloud auth application-default login` or set GOOGLE_APPLICATION_CREDENTIALS, "
    "and check that the DLP API and billing are on for the project. A user's own login also needs the "
    "permission serviceusage.services.use there."
)


class GoogleDlp(service.Service):
    """A masker that sends texts to Google DLP as the rows of a table."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec, title=TITLE, pace=PACE, per_request=int(BATCH.of(spec)), price=PRICE)
        self._info_types = INFO_TYPES.of(spec)
        self._likelihood = LIKELIHOOD.of(spec).upper()
        self._endpoint = addresses.cloud_endpoint(ENDPOINT.of(spec))
        self._project = PROJECT.of(spec)
        self._location = LOCATION.of(spec)
        if not re.fullmatch(r"[\w.:-]*", self._project + self._location):
            raise InputError("A Google project or location has only letters, digits and hyphens. Check both.")

    def prepare(self, progress: Progress) -> Identity:
        service.require_extra(TITLE, "gcp", "google.cloud.dlp_v2")
        settings = {
            "endpoint": self.destination(),
            "info_types": ",".join(sorted(self._info_types)),
            "likelihood": self._likelihood,
            # Nothing promises that the rows of one table leave each other alone.
            "batch": str(self.per_request),
        }
        return Identity("gcp", "content.inspect", self.version, settings)

    def destination(self) -> str:
        return f"{self._endpoint} ({self._location})" if self._location else self._endpoint

    def units(self, batch: Sequence[str]) -> float:
        return max(1024, sum(len(text.encode(errors="replace")) for text in batch)) / 2**30

    def connect(self) -> None:
        service.require_extra(TITLE, "gcp", "google.cloud.dlp_v2")
        from google.cloud import dlp_v2
        from google.oauth2.credentials import Credentials as UserCredentials

        credentials, default_project = self._credentials()
        project = self._project or default_project
        if not project:
            raise InputError(f"{TITLE} needs a project. Give it one, or set GOOGLE_CLOUD_PROJECT.")
        # A user's own login is refused unless it names a project whose quota it uses. A service account has its own.
        if isinstance(credentials, UserCredentials) and not credentials.quota_project_id:
            credentials = credentials.with_quota_project(project)
        self._parent = f"projects/{project}"
        if self._location:
            self._parent += f"/locations/{self._location}"
        self._client = dlp_v2.DlpServiceClient(
            transport="rest", credentials=credentials, client_options={"api_endpoint": self._endpoint}
        )

    def send(self, batch: Sequence[str]) -> list[Result]:
        result = self._inspect(batch)
        # Truncated findings are an arbitrary subset, in which the rest would look like missed names.
        if result.findings_truncated:
            raise RequestFailed(Cause.REFUSED, f"{TITLE} returned only some of its findings for this text.")
        by_row: list[list[Any]] = [[] for _ in batch]
        try:
            for finding in result.findings:
                by_row[finding.location.content_locations[0].record_location.table_location.row_index].append(finding)
        except IndexError as error:
            raise service.unreadable(TITLE, error) from None
        return [_spans(text, findings) for text, findings in zip(batch, by_row, strict=True)]

    def _request(self, batch: Sequence[str]) -> dict[str, Any]:
        rows = [{"values": [{"string_value": text}]} for text in batch]
        return {
            "parent": self._parent,
            "inspect_config": {
                "info_types": [{"name": name} for name in self._info_types],
                "min_likelihood": self._likelihood,
                "include_quote": True,
            },
            # The service takes a heading as a hint, so "name" would flatter it.
            "item": {"table": {"headers": [{"name": "text"}], "rows": rows}},
        }

    def _inspect(self, batch: Sequence[str]) -> Any:
        from google.api_core.exceptions import GoogleAPICallError
        from google.auth.exceptions import GoogleAuthError, TransportError
        from google.protobuf.json_format import ParseError
        from requests import exceptions

        request = self._request(batch)
        try:
            response = self._client.inspect_content(request=request, retry=None, timeout=self.pace.timeout)
        except GoogleAPICallError as error:
            retry_after = error.response.headers.get("Retry-After") if error.response is not None else None
            detail = scrub(re.sub(r"^POST \S+ ", "", error.message))
            raise service.status_error(
                TITLE, int(error.code or 500), detail, _CREDENTIALS_ADVICE, retry_after
            ) from None
        except (exceptions.ConnectTimeout, TransportError) as error:
            raise service.unreachable(TITLE, self._endpoint, type(error).__name__) from None
        except exceptions.Timeout:
            raise service.timed_out(TITLE, self.pace.timeout) from None
        except exceptions.ConnectionError as error:
            raise service.unreachable(TITLE, self._endpoint, type(error).__name__) from None
        except GoogleAuthError as error:
            raise MaskerError(
                f"{TITLE} rejected the credentials ({type(error).__name__}). {_CREDENTIALS_ADVICE}"
            ) from None
        except (exceptions.RequestException, ParseError, ValueError) as error:
            raise service.unreadable(TITLE, error) from None
        # The SDK reads any JSON at all, a proxy's too, as a reply without findings.
        if "result" not in response:
            raise service.unreadable(TITLE, KeyError("result"))
        return response.result

    def _credentials(self) -> tuple[Any, str | None]:
        import google.auth
        from google.auth.credentials import AnonymousCredentials
        from google.auth.exceptions import GoogleAuthError

        # A token opens the user's whole cloud account, so it never travels in the clear.
        if self._endpoint.startswith("http://"):
            return AnonymousCredentials(), None
        try:
            credentials, project = google.auth.default(scopes=["https://www.googleapis.com/auth/cloud-platform"])
        except GoogleAuthError:
            raise MaskerError(f"{TITLE} found no usable credentials. {_CREDENTIALS_ADVICE}") from None
        return credentials, project


def _spans(text: str, findings: Sequence[Any]) -> Result:
    """Each finding quotes its text, which shows whether the offsets were read rightly."""
    for unit, field in _RANGE_FIELDS.items():
        rows = []
        for finding in findings:
            offsets = getattr(finding.location, field)
            # Likelihood is a rank from 1 to 5, not a probability.
            rows.append((offsets.start, offsets.end, finding.info_type.name, finding.likelihood / 5))
        spans = checked_spans(text, rows, unit)
        if isinstance(spans, Failure) or len(spans) != len(findings):
            continue
        pairs = zip(spans, findings, strict=True)
        if all(finding.quote in ("", text[span.start : span.end]) for span, finding in pairs):
            return list(spans)
    return Failure(f"{TITLE} gave offsets that do not match the text that it quoted.")


_LABELS = Vocabulary(
    {
        "PERSON": ["PERSON_NAME"],
        "DATE_OF_BIRTH": ["DATE_OF_BIRTH", "DATE"],
        "EMAIL_ADDRESS": ["EMAIL_ADDRESS"],
        "PHONE_NUMBER": ["PHONE_NUMBER"],
        "STREET_ADDRESS": ["STREET_ADDRESS", "LOCATION"],
        "CREDIT_CARD": ["CREDIT_CARD_NUMBER"],
        "IBAN_CODE": ["IBAN_CODE"],
        "BANK_ACCOUNT": ["FINANCIAL_ACCOUNT_NUMBER"],
        "ROUTING_NUMBER": ["US_BANK_ROUTING_MICR"],
        "IP_ADDRESS": ["IP_ADDRESS"],
        "IN_AADHAAR": ["INDIA_AADHAAR_INDIVIDUAL"],
        "IN_PAN": ["INDIA_PAN_INDIVIDUAL"],
        "UK_NINO": ["UK_NATIONAL_INSURANCE_NUMBER"],
        "UK_NHS": ["UK_NATIONAL_HEALTH_SERVICE_NUMBER"],
        "US_SSN": ["US_SOCIAL_SECURITY_NUMBER"],
        "US_ITIN": ["US_INDIVIDUAL_TAXPAYER_IDENTIFICATION_NUMBER"],
        "DATE": ["DATE", "DATE_OF_BIRTH"],
        "DATE_TIME": ["DATE", "DATE_OF_BIRTH"],
        "DOMAIN_NAME": ["DOMAIN_NAME", "URL"],
        "GPE": ["LOCATION"],
        "LOCATION": ["LOCATION"],
        "ORGANIZATION": ["ORGANIZATION_NAME"],
        "US_DRIVER_LICENSE": ["US_DRIVERS_LICENSE_NUMBER"],
    },
    others=["AGE", "URL"],
)

KIND = Kind(
    name="gcp",
    title=TITLE,
    build=GoogleDlp,
    about="Uses this machine's Google application default credentials. Nothing secret is typed here.",
    example="gcp?project=my-project",
    options=(PROJECT, LOCATION, LIKELIHOOD, ENDPOINT, INFO_TYPES, BATCH, *service.cloud_options(PACE, PRICE, "a GiB")),
    remote=True,
    paid=True,
    vocabularies=(_LABELS,),
    widenings=(Widening(INFO_TYPES, ",".join(sorted(_LABELS.offered))),),
    rank=61,
)
