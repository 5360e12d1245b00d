"""Declare the `http:FILE.toml` masker, for any service that takes JSON over HTTP."""

from piiaudit.maskers.base import Masker
from piiaudit.maskers.kind import Form, Kind
from piiaudit.maskers.languages import LANGUAGE
from piiaudit.maskers.offsets import TOP_SCORE
from piiaudit.maskers.options import LABELS, File
from piiaudit.maskers.remote import service
from piiaudit.maskers.spec import Spec


def _build(spec: Spec) -> Masker:
    from piiaudit.maskers.http_service.client import HttpService  # httpx and pydantic are slow to import

    return HttpService(spec)


KIND = Kind(
    name="http",
    title="Your own web service",
    build=_build,
    about="Any service that takes JSON by POST. Its file holds the defaults of these options.",
    example="http:our-masker.toml",
    target=File(
        "FILE.toml",
        types=("toml",),
        label="The service's TOML file",
        help="the TOML file that describes the service",
        needed=True,
    ),
    options=(
        service.VERSION,
        service.RATE,
        service.TIMEOUT,
        service.PRICE,
        service.CONCURRENCY,
        service.RETRIES,
        LANGUAGE,
        TOP_SCORE,
        LABELS,
    ),
    remote=True,
    forms=(Form("Your own web service", drawn_by="http_form"),),
    rank=70,
)
