"""Who the visitor is, and the choices and uploads that outlive a page change."""

import os
import re
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.engine import attachments, uploads
from piiaudit.engine.store import LOCAL, owner_folder
from piiaudit.ui import login
from piiaudit.ui.widgets import escape

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")
_COOKIE = "piiaudit_visitor"
_COOKIE_SECONDS = 90 * 24 * 3600


def has_login() -> bool:
    return bool(login.providers())


def is_shared() -> bool:
    """Others can reach this server: it has a login, listens beyond localhost, or sits behind a proxy."""
    listens = st.get_option("server.address") not in _LOOPBACK
    return has_login() or listens or bool(os.environ.get("PIIAUDIT_SHARED")) or _from_elsewhere()


def _from_elsewhere() -> bool:
    """This tab came through a proxy, or under a name that some web page has pointed at this machine."""
    headers = st.context.headers
    host = re.sub(r":\d+$", "", headers.get("Host", "localhost")).strip("[]").lower()
    if host not in _LOOPBACK or any(name in headers for name in _PROXY_HEADERS):
        st.session_state["from elsewhere"] = True  # kept, because the headers are gone while a connection is down
    return "from elsewhere" in st.session_state and os.environ.get("PIIAUDIT_OWN_PROXY") != "1"


def owner() -> str:
    """`local` on one's own machine; else the signed-in user, or without a login this browser."""
    if providers := login.providers():
        return login.user(providers)
    if not is_shared():
        return LOCAL
    if "visitor" not in st.session_state:
        known = st.context.cookies.get(_COOKIE)
        valid = isinstance(known, str) and re.fullmatch(r"[0-9a-f]{32}", known)
        st.session_state["visitor"] = known if valid else secrets.token_hex(16)
    return f"visitor {st.session_state['visitor']}"


def mark_browser() -> None:
    """Let a visitor without a login find their audits again after a reload."""
    if visitor := st.session_state.get("visitor"):
        cookie = f"{_COOKIE}={visitor}; path=/; max-age={_COOKIE_SECONDS}; SameSite=Strict"
        if str(st.context.url).startswith("https:"):
            cookie += "; Secure"
        st.sidebar.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)


def all_choices() -> dict[str, Any]:
    choices: dict[str, Any] = st.session_state.setdefault("choices", {})
    return choices


def remembered(key: str, default: Any = None) -> Any:
    return all_choices().get(key, default)


def remember(key: str, value: Any) -> None:
    all_choices()[key] = value


def kept(widget: Callable[..., Any], label: str, *, key: str, default: Any = None, **options: Any) -> Any:
    """Draw a widget whose value survives a page change, when Streamlit drops the widget's own state."""
    value = remembered(key, default)
    if "options" in options:
        offered = options["options"] = list(options["options"])
        if isinstance(default, list):
            value = [item for item in value if item in offered]
        elif value not in offered:
            value = default if default in offered or not offered else offered[0]
    elif isinstance(value, int | float):
        low, high = options.get("min_value"), options.get("max_value")
        value = low if low is not None and value < low else high if high is not None and value > high else value
    st.session_state[key] = value  # every time: the same key on another page is a new widget to the browser
    return widget(label, key=key, on_change=lambda: remember(key, st.session_state[key]), **options)


def upload_folder() -> Path:
    return owner_folder("uploads", owner())


def draft(key: str, name: str, content: bytes) -> Path:
    """Store a file for this tab, in place of the last one under `key`."""
    drafts = st.session_state.setdefault("drafts", {})
    if (who := owner()) not in drafts:
        drafts[who] = uploads.Drafts(who)
    path: Path = drafts[who].put(key, name, content)
    # Editing a form after a run is no wish to lose what a follow-up audit reads.
    if (last := remembered(key)) not in (None, path) and last not in attachments.used_uploads(who):
        uploads.discard(last)
    remember(key, path)
    return path


def drop_draft(key: str) -> None:
    if path := all_choices().pop(key, None):
        uploads.discard(path)


def kept_upload(label: str, key: str, types: Sequence[str], help: str | None = None) -> Path | None:
    """An upload, saved in the visitor's own folder and still chosen after a page change."""
    upload = st.file_uploader(label, list(types), key=key, help=help, on_change=drop_draft, args=(key,))
    path: Path | None = remembered(key)
    if path is None or not path.is_file():
        return None if upload is None else draft(key, upload.name, upload.getvalue())
    if upload is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Using {escape(path.name)}", width="content")
            st.button("Remove", key=f"{key}.remove", type="tertiary", on_click=drop_draft, args=(key,))
    return path


@st.cache_resource(ttl="5m", show_spinner=False)
def sweep_drafts() -> None:
    """Cached, so that it runs only now and then."""
    uploads.sweep()
