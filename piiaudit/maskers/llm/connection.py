"""Ask an OpenAI-compatible server for a chat completion, and explain its errors."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from piiaudit.errors import MaskerError
from piiaudit.maskers.llm import credentials
from piiaudit.maskers.remote import service
from piiaudit.maskers.remote.sender import Cause, RequestFailed
from piiaudit.maskers.secrets import scrub

if TYPE_CHECKING:
    from piiaudit.maskers.remote.http_client import HttpResponse

_FILTER_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")
# A shorter key, such as the "none" that local servers take, is an ordinary word and no secret.
_SHORTEST_SECRET_KEY = 12


class ContentFiltered(Exception):
    """The server's filter turned the text away. The message is what the server said."""


class _ApiError(NamedTuple):
    message: str
    code: str = ""
    # The field of the request that the server objects to.
    parameter: str = ""


def max_tokens_field(url: str) -> str:
    """Name the request's field for the limit of tokens.

    OpenAI's newer models refuse the older name, which is the only one that many other servers know.
    """
    host = urlsplit(url).hostname or ""
    return "max_completion_tokens" if host.endswith((".openai.com", ".openai.azure.com")) else "max_tokens"


class Connection:
    """A client of one server's chat-completions API, with the credentials that are meant for that server."""

    def __init__(self, url: str, *, key_variable: str, timeout: float, title: str) -> None:
        from piiaudit.maskers.remote.http_client import JsonClient  # httpx is slow to import

        self._url = url
        self._key_variable = key_variable
        self._title = title
        self._key = credentials.key_for(url, key_variable, title)
        headers = {"Accept": "application/json"} | credentials.headers_for(url, self._key)
        self._client = JsonClient(f"{url}/chat/completions", headers, title=title, timeout=timeout, secrets=[self._key])

    def complete(self, request: dict[str, Any]) -> Any:
        """Send one request, and return the reply's JSON as it came."""
        response = self._client.post(request)
        if not response.is_success:
            raise self._status_error(response)
        try:
            return json.loads(response.content)
        except (ValueError, RecursionError) as error:
            raise service.unreadable(self._title, error) from None

    def without_key(self, text: str) -> str:
        """Make a text from the server fit to be saved."""
        if len(self._key) >= _SHORTEST_SECRET_KEY:
            text = text.replace(self._key, "[hidden]")
        return text.encode(errors="replace").decode()  # JSON can hold half a character, which no file can

    def no_completion_error(self, body: Any) -> RequestFailed:
        """Describe a successful response that holds no completion, as from a gateway that answers 200 with an error."""
        detail = ""
        if isinstance(body, dict) and body.get("error"):
            detail = f": {self._scrub(str(body['error']))}"
        return RequestFailed(Cause.BROKEN, f"{self._title} gave an answer that is not a chat completion{detail}.")

    def _status_error(self, response: "HttpResponse") -> Exception:
        status = response.status
        error = _read_error(response)
        detail = "" if response.refuses_credentials else self._scrub(error.message)
        if status == 400 and error.code in _FILTER_CODES:
            return ContentFiltered(detail)
        if error.code == "insufficient_quota":
            return MaskerError(f"{self._title} has used up its quota. Add credit to the account, then resume.")
        if status in (404, 405):
            return MaskerError(
                f"{self._title} was not found at {self._url} (HTTP {status}: {detail.rstrip('.')}). Check the model's "
                "name, and the address, which usually ends in /v1."
            )
        if status == 400 and error.parameter in ("model", "temperature", "seed", max_tokens_field(self._url)):
            return MaskerError(f"{self._title} does not take this {error.parameter}: {detail.rstrip('.')}. Change it.")
        advice = credentials.rejection_advice(self._url, self._key_variable)
        return service.status_error(self._title, status, detail, advice, response.retry_after)

    def _scrub(self, message: str) -> str:
        return self.without_key(scrub(message, [self._key]))


def _read_error(response: "HttpResponse") -> _ApiError:
    """OpenAI sends `{"error": {"message": …}}`. Other servers send the inner object, a `detail`, or plain text."""
    try:
        error = json.loads(response.content)
    except (ValueError, RecursionError):
        return _ApiError(response.content.decode(errors="replace"))
    if isinstance(error, dict):
        error = error.get("error", error)
    if not isinstance(error, dict):
        return _ApiError(str(error or ""))
    message = error.get("message") or error.get("detail") or error or ""
    return _ApiError(str(message), str(error.get("code") or ""), str(error.get("param") or ""))
