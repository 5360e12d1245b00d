"""Ask an OpenAI-compatible server for a chat completion, and act on its errors."""

import json
import re
import time
from typing import Any
from urllib.parse import urlsplit

from piiaudit.errors import MaskerError
from piiaudit.maskers.llm import credentials
from piiaudit.maskers.llm.api_errors import ApiError, Cause, error_in, read_error
from piiaudit.maskers.remote import sender, service
from piiaudit.maskers.remote.sender import RequestFailed
from piiaudit.maskers.secrets import scrub

# A shorter key, such as the "none" that local servers take, is an ordinary word and no secret.
_SHORTEST_SECRET_KEY = 12
# Servers quote as little as the last four characters of a key.
_SHORTEST_QUOTED_PART = 4
_OPENAI_HOSTS = (
    ".openai.com",
    ".openai.azure.com",
    ".openai.azure.us",
    ".services.ai.azure.com",
    ".cognitiveservices.azure.com",
)
_HARMLESS_TEXT = "Hello."
# For so long after the harmless text was answered, a refusal is put down to its own text.
_TRUST_SECONDS = 30


class ContentFiltered(Exception):
    """The server's filter turned the text away. The message is what the server said."""


def usual_max_tokens_field(url: str) -> str:
    """Name the request's field for the limit of tokens.

    OpenAI's newer models refuse the older name, which is the only one that many other servers know.
    """
    host = urlsplit(url).hostname or ""
    return "max_completion_tokens" if host.endswith(_OPENAI_HOSTS) else "max_tokens"


class Connection:
    """A client of one server's chat-completions API, with the credentials that are meant for that server."""

    def __init__(self, url: str, *, key_variable: str, timeout: float, title: str) -> None:
        from piiaudit.maskers.remote.http_client import JsonClient  # httpx is slow to import

        self._url = url
        self._key_variable = key_variable
        self._title = title
        self._key = credentials.key_for(url, key_variable, title)
        own_headers = credentials.headers_for(url, self._key)
        self._secrets = [value.removeprefix("Bearer ") for value in own_headers.values()]
        headers = {"Accept": "application/json"} | own_headers
        self._client = JsonClient(f"{url}/chat/completions", headers, title=title, timeout=timeout, secrets=[self._key])
        self._set_up_trusted_until = 0.0

    def complete(self, request: dict[str, Any]) -> Any:
        """Send one request, and return the reply's JSON as it came."""
        response = self._client.post(request)
        if not response.is_success:
            raise self._exception(read_error(response.status, response.content), request, response.retry_after)
        try:
            return json.loads(response.content)
        except (ValueError, RecursionError) as error:
            raise service.unreadable(self._title, error) from None

    def without_key(self, text: str) -> str:
        """Make a text from the server fit to be saved."""
        if len(self._key) >= _SHORTEST_SECRET_KEY:
            text = text.replace(self._key, "[hidden]")
        return text.encode(errors="replace").decode()  # JSON can hold half a character, which no file can

    def no_completion_error(self, body: Any, request: dict[str, Any]) -> Exception:
        """Describe a successful response that holds no completion, as from a gateway that answers 200 with an error."""
        detail = ""
        if isinstance(body, dict) and body.get("error"):
            error = error_in(200, body)
            if error.status != 200:
                return self._exception(error, request, None)
            detail = f": {self._reason(error)}"
        message = f"{self._title} gave an answer that is not a chat completion{detail}."
        return RequestFailed(sender.Cause.BROKEN, message)

    def _exception(self, error: ApiError, request: dict[str, Any], retry_after: str | None) -> Exception:
        """Return what leaves one text unscored, what has it tried again, or what stops the run."""
        cause = error.cause
        if cause == "flagged":
            return ContentFiltered(self.without_key(scrub(error.message, [self._key])))
        if cause == "unclear" and (lasting := self._error_for_any_text(request)):
            error, cause = lasting, lasting.cause_for_any_text
        if cause in ("unclear", "other"):
            return service.status_error(self._title, error.status, self._reason(error), "", retry_after)
        problem, remedy = self._problem_and_remedy(cause, error, request)
        reason = self._reason(error, may_quote_key=cause == "key")
        answer = f"HTTP {error.status}: {reason}" if reason else f"HTTP {error.status}"
        return MaskerError(f"{self._title} {problem} ({answer}). {remedy}")

    def _error_for_any_text(self, request: dict[str, Any]) -> ApiError | None:
        """Send the request with a harmless text, to tell a fault of the set-up from a text that the server refuses."""
        if time.monotonic() < self._set_up_trusted_until:
            return None
        instructions, _ = request["messages"]
        response = self._client.post(
            request | {"messages": [instructions, {"role": "user", "content": _HARMLESS_TEXT}]}
        )
        if response.is_success:
            self._set_up_trusted_until = time.monotonic() + _TRUST_SECONDS
            return None
        error = read_error(response.status, response.content)
        return None if error.cause in ("flagged", "other") else error

    def _problem_and_remedy(self, cause: Cause, error: ApiError, request: dict[str, Any]) -> tuple[str, str]:
        match cause:
            case "key":
                return "rejected the credentials", credentials.rejection_advice(self._url, self._key_variable)
            case "credit":
                return "has used up its quota", "Add credit to the account, then resume."
            case "address":
                remedy = "Check the model's name, and the address, which usually ends in /v1."
                return f"was not found at {self._url}", remedy
        return "rejects the request, whatever the text", error.remedy(request)

    def _reason(self, error: ApiError, *, may_quote_key: bool = False) -> str:
        """Return the server's own words, without any secret."""
        reason = self.without_key(scrub(error.message, [self._key]))
        if may_quote_key:
            reason = re.sub(r"\S+", lambda word: "[hidden]" if self._may_be_of_a_key(word[0]) else word[0], reason)
        return reason.rstrip(".")

    def _may_be_of_a_key(self, word: str) -> bool:
        is_shortened = bool(re.search(r"\*\*|\.\.\.|…", word))
        starts = range(len(word) - _SHORTEST_QUOTED_PART + 1)
        parts = [word[start : start + _SHORTEST_QUOTED_PART] for start in starts]
        return is_shortened or any(part in secret for part in parts for secret in self._secrets)
