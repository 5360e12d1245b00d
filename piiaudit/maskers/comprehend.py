"""Amazon Comprehend's DetectPiiEntities: `aws`."""

import math
import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers import options
from piiaudit.maskers.base import Identity, Result
from piiaudit.maskers.offsets import checked_spans
from piiaudit.maskers.remote import addresses, service
from piiaudit.maskers.remote.sender import Cause, Pace, RequestFailed
from piiaudit.maskers.secrets import scrub
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress

TITLE = "Amazon Comprehend"
PRICE = 0.0001  # dollars for 100 characters
_ADVICE = "Run `aws configure` or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; allow comprehend:DetectPiiEntities."
# AWS sends both of these kinds with status 400.
_THROTTLED = {"ThrottlingException", "TooManyRequestsException"}
_REJECTED = {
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
    def __init__(self, spec: Spec) -> None:
        service.check_cloud_spec(spec, {"region", "profile", "language"})
        super().__init__(spec, title=TITLE, pace=Pace(rate=20), per_request=1, price=PRICE)
        self._language = options.choice(spec, "language", ("en", "es"))
        self._region, self._profile = spec.options.get("region"), spec.options.get("profile")
        self._endpoint = addresses.cloud_endpoint(spec.options["endpoint"]) if "endpoint" in spec.options else None

    def prepare(self, progress: Progress) -> Identity:
        settings = {"endpoint": self.destination(), "language": self._language}
        return Identity("aws", "DetectPiiEntities", self.version, settings)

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
            found = [(e["BeginOffset"], e["EndOffset"], e["Type"], e["Score"]) for e in entities]
        except exceptions.ClientError as error:
            raise _explained(error.response) from None
        except exceptions.ReadTimeoutError:
            raise service.timed_out(TITLE, self.pace.timeout) from None
        except exceptions.ConnectionError as error:
            where = addresses.origin(self._client.meta.endpoint_url)
            raise service.unreachable(TITLE, where, type(error).__name__) from None
        except (exceptions.HTTPClientError, parsers.ResponseParserError, KeyError, TypeError, AttributeError) as error:
            raise service.unreadable(TITLE, error) from None
        except exceptions.BotoCoreError as error:
            raise MaskerError(f"{TITLE} has no usable credentials ({scrub(str(error))}). {_ADVICE}") from None
        return [checked_spans(batch[0], found)]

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
            region = self._region or os.environ.get("AWS_REGION")
            session = boto3.Session(profile_name=self._profile, region_name=region)
            return session.client("comprehend", endpoint_url=self._endpoint, config=settings)
        except exceptions.NoRegionError:
            raise InputError(f"{TITLE} needs a region, such as us-east-1. Give it one, or set AWS_REGION.") from None
        except (exceptions.BotoCoreError, ValueError) as error:
            raise MaskerError(f"{TITLE} cannot be set up: {scrub(str(error))}. Check the AWS settings.") from None


def _explained(response: dict[str, Any]) -> Exception:
    code, about = response["Error"].get("Code", ""), response["ResponseMetadata"]
    status = about["HTTPStatusCode"]
    # The message of a signature error quotes the signed request, session token included.
    if code in _REJECTED or status in (401, 403):
        return MaskerError(f"{TITLE} rejected the credentials ({scrub(code)}). {_ADVICE}")
    if code in _THROTTLED:
        return RequestFailed(Cause.THROTTLED, f"{TITLE} answered {code}.")
    detail = scrub(f"{code}. {response['Error'].get('Message', '')}")
    return service.status_error(TITLE, status, detail, _ADVICE, about["HTTPHeaders"].get("retry-after"))


def build(spec: Spec) -> Comprehend:
    return Comprehend(spec)
