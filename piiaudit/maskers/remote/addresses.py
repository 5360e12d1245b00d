"""Check a service's address, and show it without what may be secret."""

import ipaddress
from urllib.parse import urlsplit

from piiaudit.errors import InputError


def origin(url: str) -> str:
    """Check an address, and return its scheme, host and port.

    A key may be in the login, the path or the query, so errors never repeat the URL.
    """
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or any(character.isspace() for character in url):
        raise InputError("The service's address must start with https:// or http://, name a host, and have no spaces.")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def cloud_endpoint(url: str) -> str:
    """Check an address that is saved with the audit, and so must be one that can be shown."""
    origin(url)
    if any(mark in url for mark in "@?#"):
        raise InputError("An endpoint must not hold a login or a query. Credentials are read from the environment.")
    return url.rstrip("/")


def is_loopback(url: str) -> bool:
    """Say whether an address is on this machine."""
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
