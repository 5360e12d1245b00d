"""Who the visitor is, and the choices and uploads that outlive a page change and a reload."""

import os
import re
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.engine import attachments, uploads
from piiaudit.engine.store import LOCAL, owner_folder
from piiaudit.ui import login, user_session
from piiaudit.ui.widgets import escape, upload_field

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")
_COOKIE = "piiaudit_visitor"
_COOKIE_SECONDS = 90 * 24 * 3600


def has_login() -> bool:
    """Tell whether the operator has set up a login."""
    return bool(login.providers())


def is_shared() -> bool:
    """Tell whether others can reach this server: it has a login, listens beyond localhost, or sits behind a proxy."""
    # A container's port must listen widely even if it is published to one user's localhost alone.
    listens_widely = st.get_option("server.address") not in _LOOPBACK and os.environ.get("PIIAUDIT_CONTAINER") != "1"
    return has_login() or listens_widely or bool(os.environ.get("PIIAUDIT_SHARED")) or _is_remote_visit()


def _is_remote_visit() -> bool:
    """Tell whether this tab came through a proxy, or under a name that some web page has pointed at this machine."""
    headers = st.context.headers
    host = re.sub(r":\d+$", "", headers.get("Host", "localhost")).strip("[]").lower()
    if host not in _LOOPBACK or any(name in headers for name in _PROXY_HEADERS):
        st.session_state["remote visit"] = True  # stored, because the headers are gone while a connection is down
    return "remote visit" in st.session_state and os.environ.get("PIIAUDIT_OWN_PROXY") != "1"


def owner() -> str:
    """Return whose audits this tab sees: `local` on one's own machine, else the signed-in user or this browser."""
    if providers := login.providers():
        return login.require_user(providers)
    if not is_shared():
        return LOCAL
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = _visitor_token()
    return f"visitor {st.session_state['visitor']}"


def _visitor_token() -> str:
    cookie = st.context.cookies.get(_COOKIE)
    if isinstance(cookie, str) and re.fullmatch(r"[0-9a-f]{32}", cookie):
        return cookie
    return secrets.token_hex(16)


def signed_in_as() -> str:
    """Return the signed-in user's name and address, or an empty string where there is no login."""
    if not has_login():
        return ""
    name = st.user.get("name")
    address = st.user.get("email")
    if name and address:
        return f"{name} ({address})"
    return str(name or address or st.user.get("sub"))


def set_visitor_cookie() -> None:
    """Let a visitor without a login find their audits again after a reload. Streamlit cannot set a cookie itself."""
    if visitor := st.session_state.get("visitor"):
        cookie = f"{_COOKIE}={visitor}; path=/; max-age={_COOKIE_SECONDS}; SameSite=Strict"
        if str(st.context.url).startswith("https:"):
            cookie += "; Secure"
        st.sidebar.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)


def open_session() -> None:
    """Give this tab its user's choices, and renew them. A tab that has become another user's starts afresh."""
    folder = upload_folder()
    if "tab" not in st.session_state or st.session_state["tab"].folder != folder:
        st.session_state["tab"] = user_session.new_tab(folder)
    _tab().renew()


@st.fragment(run_every="1h")
def renew_while_open() -> None:
    """Keep the user's choices and uploads from expiring while this tab is open, even if nobody touches it."""
    _tab().renew()


@st.cache_resource(ttl="5m", show_spinner=False)
def sweep_expired() -> None:
    """Remove everybody's expired choices and uploads. The cache makes this run at most once in five minutes."""
    user_session.forget_expired()
    uploads.sweep()


def _tab() -> user_session.TabState:
    if "tab" not in st.session_state:
        open_session()
    tab: user_session.TabState = st.session_state["tab"]
    return tab


def remembered(key: str, default: Any = None) -> Any:
    """Return the choice that is stored under a key."""
    return _tab().choices.get(key, default)


def remembered_by_any_tab(key: str, default: Any = None) -> Any:
    """Return the choice that any of the user's tabs stored last under a key, which is what a reload would show."""
    return _tab().user.choices.get(key, default)


def remember(key: str, value: Any) -> None:
    """Store a choice, so that it outlives a page change and a reload."""
    _tab().put(key, value)


def forget(prefix: str) -> bool:
    """Forget every choice whose key has this prefix, and return whether there was one."""
    keys = [key for key in _tab().choices if key.startswith(prefix)]
    _tab().drop(keys)
    return bool(keys)


def start_afresh(prefix: str) -> None:
    """Forget every choice whose key has this prefix, and remove their files unless a saved run uses them.

    That includes the choices which a reload would bring from the user's other tabs.
    """
    tab = _tab()
    choices = [choice for choice in (*tab.choices.items(), *tab.user.choices.items()) if choice[0].startswith(prefix)]
    tab.drop(key for key, _ in choices)
    for key, value in choices:
        if isinstance(value, Path) and value not in attachments.used_uploads(owner()):
            _discard_unless_shared(key, value)


def take_from_address(key: str, parameter: str) -> None:
    """In a new tab or after a reload, take a choice from the address, whatever another tab has chosen since."""
    if not st.session_state.get("address was read") and parameter in st.query_params:
        remember(key, st.query_params[parameter])
    st.session_state["address was read"] = True


def put_in_address(parameter: str, value: str) -> None:
    """Write a choice into the page's address, where `take_from_address` finds it."""
    if st.query_params.get(parameter) != value:
        st.query_params[parameter] = value


def persisted_widget(widget: Callable[..., Any], label: str, *, key: str, default: Any = None, **options: Any) -> Any:
    """Draw a widget whose value survives a page change and a reload, when Streamlit drops the widget's own state.

    `options` go to the widget. For a long text, use `saved_text`.
    """
    value = remembered(key, default)
    if "options" in options:
        options["options"] = list(options["options"])
        value = _among_offered(value, options["options"], default, required=options.get("required", True))
    elif isinstance(value, int | float):
        value = _within_bounds(value, options.get("min_value"), options.get("max_value"))
    st.session_state[key] = value  # every time: the same key on another page is a new widget to the browser
    return widget(label, key=key, on_change=lambda: remember(key, st.session_state[key]), **options)


def _among_offered(value: Any, offered: list[Any], default: Any, *, required: bool) -> Any:
    """Fit a remembered choice to what the widget offers, which may have changed since."""
    if isinstance(default, list):
        return [item for item in value if item in offered]
    if value in offered or not required:
        return value
    if default in offered or not offered:
        return default
    return offered[0]


def _within_bounds(value: float, low: float | None, high: float | None) -> float:
    if low is not None and value < low:
        return low
    if high is not None and value > high:
        return high
    return value


def upload_folder() -> Path:
    """Return the folder of this user's uploads."""
    return owner_folder("uploads", owner())


def store_draft(key: str, name: str, content: bytes) -> Path:
    """Store a file in place of the last one under `key`, and return its path."""
    user = _tab().user
    if user.drafts is None:
        user.drafts = uploads.Drafts(owner())
    path = user.drafts.put(key, name, content)
    previous = remembered(key)
    if previous != path:
        remember(key, path)
        # Editing a form after a run is no wish to lose what a follow-up audit reads.
        if previous and previous not in attachments.used_uploads(owner()):
            _discard_unless_shared(key, previous)
    return path


def drop_draft(key: str) -> None:
    """Forget the file that is stored under `key`, and remove it unless another tab shows it."""
    if path := remembered(key):
        _tab().drop([key])
        _discard_unless_shared(key, path)


def _discard_unless_shared(key: str, path: Path) -> None:
    if not _tab().another_tab_has(key, path):
        uploads.discard(path)


def persisted_upload(label: str, key: str, types: Sequence[str], help: str | None = None) -> Path | None:
    """Draw an upload field, and return the path of its file, which is still chosen after a page change or a reload."""
    upload = upload_field(label, list(types), key=key, help=help, on_change=drop_draft, args=(key,))
    path: Path | None = remembered(key)
    if path is None or not path.is_file():
        return None if upload is None else store_draft(key, upload.name, upload.getvalue())
    if upload is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Using {escape(path.name)}", width="content")
            st.button("Remove", key=f"{key}.remove", type="tertiary", on_click=drop_draft, args=(key,))
    return path
