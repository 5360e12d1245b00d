"""What a user has chosen and typed, held in memory to outlive a reload. It may hold names, so never on disk."""

import threading
import time
import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from piiaudit.engine.uploads import Drafts

HOURS = 24


@dataclass(eq=False)
class UserSession:
    """One user's. It has the last choice that any of their tabs made under each key."""

    choices: dict[str, Any] = field(default_factory=dict)
    # Files stay on the disk for as long as their `Drafts` is held.
    drafts: Drafts | None = None
    tabs: "weakref.WeakSet[TabState]" = field(default_factory=weakref.WeakSet)
    used: float = 0.0


@dataclass(eq=False)
class TabState:
    """It starts from the desk, and from then on no other tab moves it."""

    user: UserSession
    choices: dict[str, Any]
    session: str

    def put(self, key: str, value: Any) -> None:
        self.choices[key] = self.user.choices[key] = value

    def drop(self, keys: Iterable[str]) -> None:
        for key in list(keys):
            self.choices.pop(key, None)
            self.user.choices.pop(key, None)

    def others_have(self, key: str, value: Any) -> bool:
        """Streamlit keeps a tab for minutes after its reload, so only those that are connected count."""
        with _lock:
            others = [tab for tab in self.user.tabs if tab is not self and tab.choices.get(key) == value]
        return any(not runtime.exists() or runtime.get_instance().is_active_session(tab.session) for tab in others)


_sessions: dict[Path, UserSession] = {}
_lock = threading.Lock()


def new_tab(place: Path) -> TabState:
    """`place` tells both the user and the home."""
    context = get_script_run_ctx()
    with _lock:
        user = _sessions.setdefault(place, UserSession(used=time.time()))
        user.tabs.add(tab := TabState(user, dict(user.choices), context.session_id if context else ""))
    return tab


def clear_old() -> None:
    with _lock:
        for place, user in list(_sessions.items()):
            if not user.tabs and time.time() - user.used > HOURS * 3600:
                del _sessions[place]
