"""The login that secrets.toml sets up. Streamlit takes a file that it cannot read for none, which would let all in."""

import difflib
import importlib.util
import logging
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.ui import private_streamlit
from piiaudit.ui.widgets import escape

_DEFAULT_PROVIDER = "default"  # Streamlit's name for a provider whose keys stand in [auth] itself
_GENERAL_KEYS = ("redirect_uri", "cookie_secret")
_CLIENT_KEYS = ("client_id", "client_secret")
_METADATA_KEY = "server_metadata_url"
_SETTINGS_TABLES = ("client_kwargs", "logout_params")  # the tables in [auth] that are no providers
_PROVIDER_KEYS = (*_CLIENT_KEYS, _METADATA_KEY)
_LOOKALIKES = ("auth", "authentication", "authorization", "oauth2", "oidc", "openid", "login", "sso")
_MISNAMED = re.compile(r"secrets?(\.toml)?(\.txt|\.toml)", re.IGNORECASE)

# The lists of secrets files in which this process has seen a login.
_had_login: set[tuple[str, ...]] = set()


class LoginConfigError(Exception):
    """The login is set up wrongly, so nobody is let in.

    Visitors read the `reason`, so it never holds a value from the file. Only the operator reads `places`.
    """

    def __init__(self, reason: str, *places: Path | str) -> None:
        self.reason = reason
        self.places = ", ".join(map(str, places))


def providers() -> list[str]:
    """List the identity providers, or none where no login is set up. Where that cannot be told, the page ends here."""
    try:
        return _read_providers(tuple(st.get_option("secrets.files")))
    except LoginConfigError as error:
        _log_once(error.reason, error.places)
        st.title("piiaudit is locked", anchor=False)
        st.write("Its login is not set up correctly, so nobody is let in. Please tell whoever runs this server.")
        st.error(escape(error.reason))
        st.caption("The app's terminal says where the file is. Reload this page once it is mended.")
        st.stop()


def require_user(offered: list[str]) -> str:
    """Return who has signed in. For anybody else the page ends here, with a button for each provider."""
    signed_in = st.user.get("is_logged_in") and st.user.get("provider", offered[0]) in offered
    if signed_in and st.user.get("sub"):
        return f"user {st.user.get('iss')} {st.user.get('sub')}"
    st.title("piiaudit", anchor=False)
    st.write("Sign in to see your audits.")
    if signed_in:
        st.error("The identity provider did not say who you are. It must give an ID token, with the scope openid.")
    for provider in offered:
        label = "Sign in" if len(offered) == 1 or provider == _DEFAULT_PROVIDER else f"Sign in with {escape(provider)}"
        st.button(label, on_click=st.login, args=(provider,), type="primary")
    st.stop()


@cache
def _log_once(reason: str, places: str) -> None:
    logging.getLogger("piiaudit").error("The app is locked. %s (%s)", reason, places)


def _read_providers(places: tuple[str, ...]) -> list[str]:
    # Read afresh, since Streamlit keeps what it read first and may miss a change.
    files = {place: _read_secrets_file(Path(place)) for place in places if place.endswith(".toml")}
    present = [place for place in places if os.path.lexists(place)]
    if not present and private_streamlit.operator_named_secrets_files():
        raise LoginConfigError(
            "Nothing is at the place that the option secrets.files names. Correct that option.", *places
        )
    secrets = _streamlit_secrets(present)
    if "auth" in secrets or any("auth" in values for values in files.values()):
        _had_login.add(places)
    for place, values in files.items():
        _refuse_misplaced_login(values, place)
    _refuse_misplaced_login(secrets, *present)
    if "auth" in secrets:
        return _checked_providers(secrets["auth"], present)
    if places in _had_login:
        raise LoginConfigError(
            "The section [auth] was removed or added while the app ran. Put it back, or restart the app.", *places
        )
    return []


def _streamlit_secrets(present: list[str]) -> dict[str, Any]:
    """Return the secrets as Streamlit has merged them, which are those that its login goes by."""
    if not present:
        return {}
    try:
        return st.secrets.to_dict()
    except (OSError, ValueError):
        raise LoginConfigError(
            "Streamlit cannot read the secrets. Check their folder and permissions.", *present
        ) from None


def _read_secrets_file(path: Path) -> dict[str, Any]:
    try:
        if not path.is_symlink() and not path.exists():
            if misnamed := [other for other in path.parent.glob("*") if _MISNAMED.fullmatch(other.name)]:
                raise LoginConfigError(f"The file {misnamed[0].name} is not read. Name it {path.name}.", misnamed[0])
            return {}
        text = path.read_text(encoding="utf-8")
        if text.startswith("\ufeff"):
            raise LoginConfigError("secrets.toml starts with a byte-order mark. Save it as UTF-8 without BOM.", path)
        return tomllib.loads(text)
    except OSError as error:
        raise LoginConfigError(
            f"secrets.toml cannot be opened: {error.strerror}. Let the app's user read it.", path
        ) from None
    except UnicodeDecodeError:
        raise LoginConfigError("secrets.toml is not UTF-8. Save it as UTF-8 without BOM.", path) from None
    except tomllib.TOMLDecodeError as error:
        # The rest of the parser's message may quote the file.
        line = re.search(r"\(at (line \d+), column \d+\)$", str(error))
        where = f"in {line[1]}" if line else "at its end"
        raise LoginConfigError(
            f"secrets.toml is not valid TOML {where}. Check the quotes and brackets there.", path
        ) from None


def _refuse_misplaced_login(values: Mapping[str, Any], *places: str) -> None:
    parts = list(_misplaced_login_parts(values, top_level=True))
    if parts:
        raise LoginConfigError(f"secrets.toml has {parts[0]}. The login belongs in a section spelled [auth].", *places)


def _misplaced_login_parts(values: Mapping[str, Any], *, top_level: bool) -> Iterator[str]:
    """Describe each section or key outside [auth] that looks like a part of a login."""
    login_keys = [*_GENERAL_KEYS, _METADATA_KEY]
    if top_level:  # other programs' sections in a user-wide file have a client_id too
        login_keys += _CLIENT_KEYS
    for key, value in values.items():
        if top_level and key == "auth":
            continue
        folded = key.strip().casefold()
        items = value if isinstance(value, list) else [value]
        tables = [item for item in items if isinstance(item, Mapping)]
        if top_level and tables and difflib.get_close_matches(folded.partition(".")[0], _LOOKALIKES, cutoff=0.75):
            yield f"a section [{key}]"
        if folded in login_keys:
            yield f"{key} outside [auth]"
        for table in tables:
            yield from _misplaced_login_parts(table, top_level=False)


def _checked_providers(auth: Any, places: list[str]) -> list[str]:
    """Check that the section [auth] has all that a login needs, and list its providers."""

    def require(section: str, values: Mapping[str, Any], keys: tuple[str, ...]) -> None:
        missing = [key for key in keys if not (isinstance(values.get(key), str) and values[key].strip())]
        if missing:
            raise LoginConfigError(
                f"[{section}] in secrets.toml needs a value in quotes for {', '.join(missing)}.", *places
            )

    if not isinstance(auth, Mapping):
        raise LoginConfigError("In secrets.toml, auth is not a section. Start it with the line [auth].", *places)
    require("auth", auth, _GENERAL_KEYS)
    names = [name for name, value in auth.items() if isinstance(value, Mapping) and name not in _SETTINGS_TABLES]
    for name in names:
        if "_" in name:
            raise LoginConfigError(f"Streamlit allows no underscore in [auth.{name}]. Rename that section.", *places)
        require(f"auth.{name}", auth[name], _PROVIDER_KEYS)
    if not names or any(key in auth for key in _PROVIDER_KEYS):
        require("auth", auth, _PROVIDER_KEYS)
        names = [_DEFAULT_PROVIDER, *(name for name in names if name != _DEFAULT_PROVIDER)]
    if importlib.util.find_spec("authlib") is None:
        raise LoginConfigError('The login needs Authlib. Run: pip install "streamlit[auth]"', *places)
    return names
