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
from streamlit import config

from piiaudit.ui.widgets import escape

_DEFAULT = "default"  # Streamlit's name for a provider whose keys stand in [auth] itself
_GENERAL = ("redirect_uri", "cookie_secret")
_CLIENT = ("client_id", "client_secret")
_METADATA = "server_metadata_url"
_SETTINGS = ("client_kwargs", "logout_params")  # the tables in [auth] that are no providers
_LOOKALIKES = ("auth", "authentication", "authorization", "oauth2", "oidc", "openid", "login", "sso")
_MISNAMED = re.compile(r"secrets?(\.toml)?(\.txt|\.toml)", re.IGNORECASE)

# The lists of secrets files in which this process has seen a login.
_had_login: set[tuple[str, ...]] = set()


class LoginConfigError(Exception):
    """Visitors read the reason, so it never holds a value from the file. Only the operator reads `places`."""

    def __init__(self, reason: str, *places: Path | str) -> None:
        self.reason, self.places = reason, ", ".join(map(str, places))


def providers() -> list[str]:
    """Empty where no login is set up. Where that cannot be told, the page ends here."""
    try:
        return _providers(tuple(st.get_option("secrets.files")))
    except LoginConfigError as locked:
        _tell_operator(locked.reason, locked.places)
        st.title("piiaudit is locked", anchor=False)
        st.write("Its login is not set up correctly, so nobody is let in. Please tell whoever runs this server.")
        st.error(escape(locked.reason))
        st.caption("The app's terminal says where the file is. Reload this page once it is mended.")
        st.stop()


def user(offered: list[str]) -> str:
    """Who has signed in. For anybody else, the page ends here."""
    signed_in = st.user.get("is_logged_in") and st.user.get("provider", offered[0]) in offered
    if signed_in and st.user.get("sub"):
        return f"user {st.user.get('iss')} {st.user.get('sub')}"
    st.title("piiaudit", anchor=False)
    st.write("Sign in to see your audits.")
    if signed_in:
        st.error("The identity provider did not say who you are. It must give an ID token, with the scope openid.")
    for provider in offered:
        label = "Sign in" if len(offered) == 1 or provider == _DEFAULT else f"Sign in with {escape(provider)}"
        st.button(label, on_click=st.login, args=(provider,), type="primary")
    st.stop()


@cache
def _tell_operator(reason: str, places: str) -> None:
    logging.getLogger("piiaudit").error("The app is locked. %s (%s)", reason, places)


def _providers(places: tuple[str, ...]) -> list[str]:
    # Read afresh, since Streamlit keeps what it read first and may miss a change.
    files = {place: _read(Path(place)) for place in places if place.endswith(".toml")}
    present = [place for place in places if os.path.lexists(place)]
    if not present and config.is_manually_set("secrets.files"):
        raise LoginConfigError(
            "Nothing is at the place that the option secrets.files names. Correct that option.", *places
        )
    try:
        secrets = st.secrets.to_dict() if present else {}
    except (OSError, ValueError):
        raise LoginConfigError(
            "Streamlit cannot read the secrets. Check their folder and permissions.", *present
        ) from None
    if "auth" in secrets or any("auth" in values for values in files.values()):
        _had_login.add(places)
    for place, values in (*files.items(), (", ".join(present), secrets)):
        if stray := next(_strays(values), None):
            raise LoginConfigError(f"secrets.toml has {stray}. The login belongs in a section spelled [auth].", place)
    if "auth" in secrets:
        return _checked(secrets["auth"], present)
    if places in _had_login:
        raise LoginConfigError(
            "The section [auth] was removed or added while the app ran. Put it back, or restart the app.", *places
        )
    return []


def _read(path: Path) -> dict[str, Any]:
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


def _strays(values: Mapping[str, Any], top: bool = True) -> Iterator[str]:
    """What looks like a login, outside [auth]."""
    for key, value in values.items():
        if top and key == "auth":
            continue
        plain = key.strip().casefold()
        tables = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, Mapping)]
        if top and tables and difflib.get_close_matches(plain.partition(".")[0], _LOOKALIKES, cutoff=0.75):
            yield f"a section [{key}]"
        # Other programs' sections in a user-wide file have a client_id too.
        if plain in (*_GENERAL, _METADATA, *(_CLIENT if top else ())):
            yield f"{key} outside [auth]"
        for table in tables:
            yield from _strays(table, top=False)


def _checked(auth: Any, places: list[str]) -> list[str]:
    def require(section: str, values: Mapping[str, Any], keys: tuple[str, ...]) -> None:
        if missing := [key for key in keys if not (isinstance(values.get(key), str) and values[key].strip())]:
            raise LoginConfigError(
                f"[{section}] in secrets.toml needs a value in quotes for {', '.join(missing)}.", *places
            )

    if not isinstance(auth, Mapping):
        raise LoginConfigError("In secrets.toml, auth is not a section. Start it with the line [auth].", *places)
    require("auth", auth, _GENERAL)
    found = {name: each for name, each in auth.items() if isinstance(each, Mapping) and name not in _SETTINGS}
    for name, section in found.items():
        if "_" in name:
            raise LoginConfigError(f"Streamlit allows no underscore in [auth.{name}]. Rename that section.", *places)
        require(f"auth.{name}", section, (*_CLIENT, _METADATA))
    if not found or auth.keys() & {*_CLIENT, _METADATA}:
        require("auth", auth, (*_CLIENT, _METADATA))
        found = {_DEFAULT: auth} | found
    if importlib.util.find_spec("authlib") is None:
        raise LoginConfigError('The login needs Authlib. Run: pip install "streamlit[auth]"', *places)
    return list(found)
