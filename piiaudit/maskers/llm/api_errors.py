"""Reads the error of an OpenAI-compatible server, and sorts it by what the user must do about it.

Servers agree on little here. The same status can mean a flagged text at one and a bad key at another, so the words of
the message count too.
"""

import json
import re
from typing import Any, Literal, NamedTuple

# "flagged" affects only one text. "unclear" may be the fault of the text or of the set-up. "other" may pass.
Cause = Literal["flagged", "key", "credit", "address", "setting", "unclear", "other"]

_FLAGGED = re.compile(r"content.?(filter|policy|management)|invalid_prompt|\bflagged|moderation", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient.(quota|credit|balance|funds)|credit balance|budget.*exceeded", re.IGNORECASE)
_BAD_KEY = re.compile(r"(invalid|incorrect|valid|missing).{0,12}api.?key|api.?key.{0,12}(valid|expired)", re.IGNORECASE)
_REQUEST_STATUSES = (400, 422)
# Each field of a request, with the option that mends it.
_REMEDIES = {
    "temperature": "Leave the temperature out, with temperature=none.",
    "seed": "Leave the seed out, with seed=none.",
    "max_tokens": "Lower max_tokens, or send it under its newer name, with max_tokens_field=max_completion_tokens.",
    "max_completion_tokens": "Lower max_tokens, or send it under its older name, with max_tokens_field=max_tokens.",
    "model": "Check the model's name.",
}


class ApiError(NamedTuple):
    """What a server said about a request that it did not answer."""

    status: int
    message: str
    code: str = ""
    # The field of the request that the server objects to.
    parameter: str = ""

    @property
    def cause(self) -> Cause:
        """A message about a bad request may quote the text, so only its code is believed about a key or credit."""
        if self.status in (*_REQUEST_STATUSES, 403) and _FLAGGED.search(f"{self.code} {self.message}"):
            return "flagged"
        if self.status == 402 or _NO_CREDIT.search(self.code):
            return "credit"
        if self.status in _REQUEST_STATUSES:
            return "unclear"
        if _NO_CREDIT.search(self.message):
            return "credit"
        if self.status in (401, 403, 407):
            return "key"
        return "address" if self.status in (404, 405) else "other"

    @property
    def cause_for_any_text(self) -> Cause:
        """The cause, where the server has also refused a text that is beyond suspicion."""
        if self.cause != "unclear":
            return self.cause
        if _NO_CREDIT.search(self.message):
            return "credit"
        return "key" if _BAD_KEY.search(self.message) else "setting"

    def remedy(self, request: dict[str, Any]) -> str:
        """Name the option that mends a rejected setting of this request."""
        sent = [field for field in _REMEDIES if field in request]
        named = [field for field in sent if field == self.parameter]
        mentioned = [field for field in sent if re.search(rf"\b{field}\b", self.message, re.IGNORECASE)]
        fields = named or mentioned
        return _REMEDIES[fields[0]] if fields else "Check the model's name and the masker's options."


def read_error(status: int, content: bytes) -> ApiError:
    """Read the body of a response that is no success."""
    try:
        return error_in(status, json.loads(content))
    except (ValueError, RecursionError):
        return ApiError(status, content.decode(errors="replace"))


def error_in(status: int, body: Any) -> ApiError:
    """OpenAI sends `{"error": {"message": …}}`. Others send that in a list, the inner object, a `detail`, or text."""
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error", error)
    if not isinstance(error, dict):
        return ApiError(status, str(error or ""))
    code = str(error.get("code") or "")
    if status == 200 and re.fullmatch(r"4\d\d", code):  # a gateway that had already begun its reply
        status = int(code)
    message = error.get("message") or error.get("detail") or error or ""
    return ApiError(status, str(message), code, str(error.get("param") or ""))
