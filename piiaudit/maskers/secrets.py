"""Keep credentials out of messages, which are shown, logged and saved with audits."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

_SECRET_NAME = re.compile(r"key|token|secret|passw|credential|auth|signature", re.IGNORECASE)
_URL_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_URL_QUERY = re.compile(r"(https?://[^\s?]*)\?\S+")
# Shorter values ("1", "true") are switches, and hiding them would garble the message.
_SHORTEST_SECRET = 8
_LONGEST_MESSAGE = 300


def scrub(message: str, secrets: Iterable[str] = ()) -> str:
    """Return one short line without `secrets`, secret-looking environment variables, or a URL's login and query."""
    from_environment = [
        value for name, value in os.environ.items() if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name)
    ]
    for secret in sorted({*secrets, *from_environment} - {""}, key=len, reverse=True):
        for spelling in (secret, quote(secret, safe=""), quote_plus(secret), secret.replace("/", "\\/")):
            message = message.replace(spelling, "[hidden]")
    message = " ".join(_URL_QUERY.sub(r"\1", _URL_LOGIN.sub("", message)).split())
    return message if len(message) <= _LONGEST_MESSAGE else message[:_LONGEST_MESSAGE] + "…"
