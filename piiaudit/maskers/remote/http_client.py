"""Post JSON to a service, with the limits and error messages that the `http` and `llm` maskers share."""

import json
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import httpx

from piiaudit import limits
from piiaudit.downloads import certificates
from piiaudit.errors import MaskerError
from piiaudit.maskers.remote import addresses, service
from piiaudit.maskers.remote.sender import Cause, RequestFailed
from piiaudit.maskers.secrets import scrub

# httpx logs each request's whole URL, where a key may be.
logging.getLogger("httpx").setLevel(logging.WARNING)


@dataclass(frozen=True)
class HttpResponse:
    """A service's response to one request, read to its end."""

    status: int
    headers: Mapping[str, str]
    content: bytes
    encoding: str

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def refuses_credentials(self) -> bool:
        """Such a response often quotes a part of the key, which scrubbing would not recognise, so it is never shown."""
        return self.status in (401, 403, 407)

    @property
    def retry_after(self) -> str | None:
        return self.headers.get("Retry-After")


class JsonClient:
    """Posts JSON to one address. It neither retries nor follows redirects, and its errors hold none of `secrets`."""

    def __init__(
        self, url: str, headers: Mapping[str, str], *, title: str, timeout: float, secrets: Sequence[str]
    ) -> None:
        self._url = url
        self._title = title
        self._timeout = timeout
        self._secrets = secrets
        uses_environment = not addresses.is_loopback(url)  # texts for this machine do not go through a proxy
        self._client = httpx.Client(
            headers=_checked_headers(headers),
            timeout=timeout,
            follow_redirects=False,
            trust_env=uses_environment,
            verify=certificates.trusted(),
        )

    def post(self, body: Any) -> HttpResponse:
        """Return the response, whatever its status. Raises `RequestFailed` if no whole response comes."""
        deadline = time.monotonic() + self._timeout
        try:
            with self._client.stream("POST", self._url, content=json.dumps(body)) as response:
                content = self._read_content(response, deadline)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            if certificates.is_untrusted(error):
                where = addresses.origin(self._url)
                raise MaskerError(f"{self._title} was reached at {where}, but {certificates.UNTRUSTED}.") from None
            detail = scrub(str(error), self._secrets)
            raise service.unreachable(self._title, addresses.origin(self._url), detail) from None
        except httpx.TimeoutException:
            raise service.timed_out(self._title, self._timeout) from None
        except httpx.InvalidURL:
            raise MaskerError(f"The address of {self._title} is not a valid URL. Correct it.") from None
        except httpx.HTTPError as error:
            raise service.unreadable(self._title, error) from None
        return HttpResponse(response.status_code, response.headers, content, response.charset_encoding or "utf-8")

    def _read_content(self, response: httpx.Response, deadline: float) -> bytes:
        """httpx's time-out is for each read, so a reply that trickles or never ends needs limits of its own."""
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if time.monotonic() > deadline:
                raise service.timed_out(self._title, self._timeout)
            if len(content) > limits.FILE_BYTES:
                raise RequestFailed(Cause.REFUSED, f"{self._title} gave an answer that is far too long.")
        return bytes(content)


def _checked_headers(headers: Mapping[str, str]) -> httpx.Headers:
    """Of two headers whose names differ only in case, the later one is sent."""
    checked = httpx.Headers({"Content-Type": "application/json"})
    for name, value in headers.items():
        line = name + value
        if not (line.isascii() and line.isprintable()):
            raise MaskerError(f"The header {name} has a line break or an accent in it. Check its value.")
        checked[name] = value
    return checked
