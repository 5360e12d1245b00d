"""Decide which of the environment's keys and headers a language model's server may be sent."""

import os

from piiaudit.errors import MaskerError

OPENAI_URL = "https://api.openai.com/v1"
KEY_VARIABLE = "OPENAI_API_KEY"
URL_VARIABLE = "OPENAI_BASE_URL"
_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


def takes_openai_variables(url: str) -> bool:
    """Say whether this is the address that OpenAI's own tools would call, for which the OPENAI_ variables are meant."""
    default_url = os.environ.get(URL_VARIABLE, "").strip() or OPENAI_URL
    # The path counts too: a gateway serves several providers under one host.
    return url.rstrip("/") == default_url.rstrip("/")


def key_for(url: str, variable: str, title: str) -> str:
    """Return the key in the `variable` that the user named, or else OpenAI's if it is meant for `url`, or else ""."""
    if not variable and not takes_openai_variables(url):
        return ""
    name = variable or KEY_VARIABLE
    key = os.environ.get(name, "").strip()
    if variable and not key:
        raise MaskerError(f"{title} needs its key in the environment variable {name}. Set it, and start again.")
    if not (key.isascii() and key.isprintable()):
        raise MaskerError(f"The key in {name} has a line break or an accent in it. Check its value.")
    return key


def headers_for(url: str, key: str) -> dict[str, str]:
    """Return the headers that tell the server at `url` who is calling."""
    headers = _openai_headers() if takes_openai_variables(url) else {}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    return headers


def rejection_advice(url: str, variable: str) -> str:
    """Say what the user should do when the server rejects the credentials."""
    if variable or takes_openai_variables(url):
        return f"Check the environment variable {variable or KEY_VARIABLE}."
    return (
        f"No key was sent, since {KEY_VARIABLE} is meant for another address. Put this server's key in an "
        "environment variable, and give that variable's name (in a spec: key=NAME)."
    )


def _openai_headers() -> dict[str, str]:
    """Read the organisation, the project, and OPENAI_CUSTOM_HEADERS, which has a `Name: value` on each line."""
    headers = {}
    for name, variable in _ACCOUNT_HEADERS.items():
        if value := os.environ.get(variable, "").strip():
            headers[name] = value
    for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n"):
        name, colon, value = line.partition(":")
        # Only `key_for` chooses the key.
        if colon and name.strip().lower() != "authorization":
            headers[name.strip()] = value.strip()
    return headers
