"""One OpenAI-compatible server, and which credentials it may be sent."""

import json
import os
from typing import Any
from urllib.parse import urlsplit

from piiaudit.errors import MaskerError
from piiaudit.maskers.remote import addresses, service
from piiaudit.maskers.remote.sender import Cause, RequestFailed
from piiaudit.maskers.secrets import scrub

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_KEY, OPENAI_ADDRESS = "OPENAI_API_KEY", "OPENAI_BASE_URL"
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}
# The SDK reads this one back from its own request.
_PLAIN_HEADERS.add("x-stainless-raw-response")
_FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")


class ContentFiltered(Exception):
    """The server's filter turned the text away. The message is what the server said."""


def takes_openai_variables(url: str) -> bool:
    """OPENAI_API_KEY and its like are meant for the address that the SDK would call by itself."""
    meant = os.environ.get(OPENAI_ADDRESS, "").strip() or OPENAI_URL
    # The path counts too: a gateway serves several providers under one host.
    return url.rstrip("/") == meant.rstrip("/")


def key_for(url: str, variable: str, title: str) -> str:
    """Empty where none is meant for this address."""
    name = variable or (OPENAI_KEY if takes_openai_variables(url) else "")
    key = os.environ.get(name, "").strip()
    if variable and not key:
        raise MaskerError(f"{title} needs its key in the environment variable {name}. Set it, and start again.")
    if not (key.isascii() and key.isprintable()):
        raise MaskerError(f"The key in {name} has a line break or an accent in it. Check its value.")
    return key


def limit_field(url: str) -> str:
    """OpenAI's newer models refuse the older name, which is the only one that many other servers know."""
    host = urlsplit(url).hostname or ""
    return "max_completion_tokens" if host.endswith((".openai.com", ".openai.azure.com")) else "max_tokens"


class Connection:
    def __init__(self, url: str, variable: str, timeout: float, title: str) -> None:
        import openai

        self._url, self._variable, self._timeout, self._title = url, variable, timeout, title
        self._key = key_for(url, variable, title)
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",  # it insists on one
            timeout=timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not addresses.is_loopback(url),  # texts for this machine do not go through a proxy
                event_hooks={"request": [self._keep_own_headers]},
            ),
        )

    def _keep_own_headers(self, request: Any) -> None:
        """The SDK adds an organisation, a project and any headers from the environment, whatever the address."""
        for name in set(request.headers) - _PLAIN_HEADERS:
            if name == "authorization" or not takes_openai_variables(self._url):
                del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def without_key(self, said: str) -> str:
        """A short key, such as the "none" that local servers take, is an ordinary word and no secret."""
        said = said.replace(self._key, "[hidden]") if len(self._key) >= 12 else said
        return said.encode(errors="replace").decode()  # JSON can hold half a character, which no file can

    def complete(self, **request: Any) -> Any:
        """The reply's JSON as it came, since compatible servers stray from the SDK's types."""
        import openai

        try:
            return json.loads(self._client.chat.completions.with_raw_response.create(**request).content)
        except openai.APIStatusError as error:
            raise self._explained(error) from None
        except openai.APIConnectionError as error:
            cause = type(error.__cause__).__name__
            if cause in ("ConnectError", "ConnectTimeout", "ProxyError"):
                detail = scrub(str(error.__cause__), [self._key])
                raise service.unreachable(self._title, addresses.origin(self._url), detail) from None
            if isinstance(error, openai.APITimeoutError):
                raise service.timed_out(self._title, self._timeout) from None
            raise service.unreadable(self._title, error.__cause__ or error) from None
        except (ValueError, RecursionError) as error:
            raise service.unreadable(self._title, error) from None

    def _explained(self, error: Any) -> Exception:
        status, body = error.status_code, error.body
        said = body.get("message") or body.get("detail") or body if isinstance(body, dict) else body
        # A refusal often quotes a part of the key, which scrubbing would not recognise.
        detail = "" if status in (401, 403, 407) else self.without_key(scrub(str(said or ""), [self._key]))
        if status == 400 and error.code in _FILTERED:
            return ContentFiltered(detail)
        if error.code == "insufficient_quota":
            return MaskerError(f"{self._title} has used up its quota. Add credit to the account, then resume.")
        if status in (404, 405):
            return MaskerError(
                f"{self._title} was not found at {self._url} (HTTP {status}: {detail.rstrip('.')}). Check the model's "
                "name, and the address, which usually ends in /v1."
            )
        if status == 400 and error.param in ("model", "temperature", "seed", limit_field(self._url)):
            return MaskerError(f"{self._title} does not take this {error.param}: {detail.rstrip('.')}. Change it.")
        advice = f"Check the environment variable {self._variable or OPENAI_KEY}."
        if not (self._variable or takes_openai_variables(self._url)):
            advice = (
                f"No key was sent, since {OPENAI_KEY} is meant for another address. Put this server's key in an "
                "environment variable, and give that variable's name (in a spec: key=NAME)."
            )
        return service.status_error(self._title, status, detail, advice, error.response.headers.get("Retry-After"))

    def no_completion(self, body: Any) -> RequestFailed:
        """Some gateways answer 200 with an error."""
        said = body.get("error") if isinstance(body, dict) else None
        detail = f": {self.without_key(scrub(str(said), [self._key]))}" if said else ""
        return RequestFailed(Cause.BROKEN, f"{self._title} gave an answer that is not a chat completion{detail}.")
