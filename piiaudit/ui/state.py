"""Who the visitor is, and the choices and uploads that outlive a page change and a reload."""

import os
import re
import secrets
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.engine import attachments, uploads
from piiaudit.engine.store import LOCAL, owner_folder
from piiaudit.ui import login, user_session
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
    return has_login() or listens or bool(os.environ.get("PIIAUDIT_SHARED")) or _is_remote_visit()


def _is_remote_visit() -> bool:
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


def signed_in_as() -> str:
    """Empty without a login."""
    if not has_login():
        return ""
    name, address = st.user.get("name"), st.user.get("email")
    return f"{name} ({address})" if name and address else str(name or address or st.user.get("sub"))


def mark_browser() -> None:
    """Let a visitor without a login find their audits again after a reload."""
    if visitor := st.session_state.get("visitor"):
        cookie = f"{_COOKIE}={visitor}; path=/; max-age={_COOKIE_SECONDS}; SameSite=Strict"
        if str(st.context.url).startswith("https:"):
            cookie += "; Secure"
        st.sidebar.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)


def open_session() -> None:
    """Before a page is drawn. A tab that has become another user's starts afresh."""
    place = upload_folder()
    if st.session_state.get("desk of") != place:
        st.session_state["desk of"], st.session_state["tab"] = place, user_session.new_tab(place)
    _tab().user.used = time.time()


def _tab() -> user_session.TabState:
    if "tab" not in st.session_state:
        open_session()
    tab: user_session.TabState = st.session_state["tab"]
    return tab


def remembered(key: str, default: Any = None) -> Any:
    return _tab().choices.get(key, default)


def remember(key: str, value: Any) -> None:
    _tab().put(key, value)


def forget(start: str) -> bool:
    """Every choice whose key starts so. True if there was one."""
    keys = [key for key in _tab().choices if key.startswith(start)]
    _tab().drop(keys)
    return bool(keys)


def start_afresh(start: str) -> None:
    """Forget those choices, and remove their files."""
    for key, value in list(_tab().choices.items()):
        if key.startswith(start) and isinstance(value, Path) and value not in attachments.used_uploads(owner()):
            drop_draft(key)
    forget(start)


def take_from_address(key: str, parameter: str) -> None:
    """In a new tab or after a reload, the address says what was open, whatever another tab has opened since."""
    if not st.session_state.get("has opened") and parameter in st.query_params:
        remember(key, st.query_params[parameter])
    st.session_state["has opened"] = True


def put_in_address(parameter: str, value: str) -> None:
    if st.query_params.get(parameter) != value:
        st.query_params[parameter] = value


def persisted_widget(widget: Callable[..., Any], label: str, *, key: str, default: Any = None, **options: Any) -> Any:
    """Draw a widget whose value survives a page change and a reload, when Streamlit drops the widget's own state."""
    value = remembered(key, default)
    if "options" in options:
        offered = options["options"] = list(options["options"])
        if isinstance(default, list):
            value = [item for item in value if item in offered]
        elif value not in offered and options.get("required", True):
            value = default if default in offered or not offered else offered[0]
    elif isinstance(value, int | float):
        low, high = options.get("min_value"), options.get("max_value")
        value = low if low is not None and value < low else high if high is not None and value > high else value
    st.session_state[key] = value  # every time: the same key on another page is a new widget to the browser
    return widget(label, key=key, on_change=lambda: remember(key, st.session_state[key]), **options)


def upload_folder() -> Path:
    return owner_folder("uploads", owner())


def draft(key: str, name: str, content: bytes) -> Path:
    """Store a file in place of the last one under `key`."""
    held = _tab().user
    held.drafts = held.drafts or uploads.Drafts(owner())
    path = held.drafts.put(key, name, content)
    if (last := remembered(key)) != path:
        remember(key, path)
        # Editing a form after a run is no wish to lose what a follow-up audit reads.
        if last and last not in attachments.used_uploads(owner()):
            _discard(key, last)
    return path


def drop_draft(key: str) -> None:
    if path := remembered(key):
        _tab().drop([key])
        _discard(key, path)


def _discard(key: str, path: Path) -> None:
    if not _tab().others_have(key, path):
        uploads.discard(path)


def persisted_upload(label: str, key: str, types: Sequence[str], help: str | None = None) -> Path | None:
    """An upload, saved in the visitor's own folder and still chosen after a page change or a reload."""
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
    user_session.clear_old()
    uploads.sweep()
