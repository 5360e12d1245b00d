"""What a user has chosen and typed, held in memory to outlive a reload. It may hold names, so it is never on disk."""

import secrets
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.engine.uploads import EXPIRY_HOURS, Drafts


@dataclass(eq=False)
class UserSession:
    """One user's uploads, and the last choice that any of their tabs made under each key."""

    choices: dict[str, Any] = field(default_factory=dict)
    drafts: Drafts | None = None
    connected_tabs: set["TabState"] = field(default_factory=set)
    last_used: float = field(default_factory=time.time)


@dataclass(eq=False)
class TabState:
    """One browser tab's choices. They start as a copy of the user's, and from then on no other tab changes them."""

    # The user's folder of uploads, which tells both the user and the home.
    folder: Path
    user: UserSession
    choices: dict[str, Any]
    token: str = field(default_factory=secrets.token_hex)

    def put(self, key: str, value: Any) -> None:
        """Store a choice for this tab, and for the tabs that the user opens later."""
        self.choices[key] = value
        self.user.choices[key] = value

    def drop(self, keys: Iterable[str]) -> None:
        """Forget choices in this tab, and for the tabs that the user opens later."""
        for key in list(keys):
            self.choices.pop(key, None)
            self.user.choices.pop(key, None)

    def another_tab_has(self, key: str, value: Any) -> bool:
        """Tell whether another connected tab of the user's has made the same choice."""
        with _lock:
            return any(tab is not self and tab.choices.get(key) == value for tab in self.user.connected_tabs)

    def renew(self) -> None:
        """Put off the expiry of the user's choices and uploads."""
        with _lock:
            # The session has expired if the tab's computer slept for long enough.
            self.user = _sessions.setdefault(self.folder, self.user)
            self.user.last_used = time.time()
        if self.user.drafts:
            self.user.drafts.renew()
        _connect(self.token, self)


_sessions: dict[Path, UserSession] = {}
_lock = threading.Lock()


def new_tab(folder: Path) -> TabState:
    """Start a tab with the choices of the user whose uploads are in `folder`."""
    with _lock:
        user = _sessions.setdefault(folder, UserSession())
        return TabState(folder, user, dict(user.choices))


def forget_expired() -> None:
    """Forget the choices of the users whose tabs have not renewed them for `EXPIRY_HOURS`."""
    with _lock:
        for folder, user in list(_sessions.items()):
            if time.time() - user.last_used > EXPIRY_HOURS * 3600:
                del _sessions[folder]


def _disconnect(tab: TabState) -> None:
    with _lock:
        tab.user.connected_tabs.discard(tab)


@st.cache_resource(scope="session", on_release=_disconnect, show_spinner=False)
def _connect(token: str, _tab: TabState) -> TabState:
    """Count a tab as connected until Streamlit releases its cache, which it does at a reload or when the tab closes."""
    with _lock:
        _tab.user.connected_tabs.add(_tab)
    return _tab
