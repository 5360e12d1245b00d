"""Saves typed text that all of a user's tabs share, without one tab overwriting what another has saved."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from piiaudit.ui import state

# Every tab runs in a thread of this process, so this makes comparing and saving one step.
_saving = threading.Lock()
# Longer text scrolls.
_LINES_SHOWN = 6
_CHARACTERS_SHOWN = 800
_SCROLLING_HEIGHT = 170


@dataclass(frozen=True)
class SharedText:
    """A saved text that another tab may change at any time.

    If one has, the typed text is held with the user's choices, which outlast a reload, until they choose.
    """

    key: str
    # What the text is, as in "the notes".
    noun: str
    # Returns the text as any tab saved it last.
    read: Callable[[], str]
    write: Callable[[str], None]
    # What stands between the two texts if both are kept.
    separator: str = "\n\n"

    @property
    def _held_key(self) -> str:
        return f"{self.key}.held"

    def save(self, text: str, started_from: str) -> None:
        """Save a text that was typed over `started_from`, or hold it if another tab has saved something else since."""
        with _saving:
            latest = self.read()
            if latest in (started_from, text) or not latest.strip():
                self.write(text)
                if state.remembered(self._held_key) == text:
                    state.forget(self._held_key)
            else:
                state.remember(self._held_key, text)

    def awaits_choice(self) -> bool:
        """Say whether a typed text is being held, because another tab saved first."""
        return state.remembered(self._held_key) is not None

    def draw_choice(self) -> None:
        """Show the saved and the held text side by side, with a button to keep either, or both."""
        latest = self.read()
        held = state.remembered(self._held_key)
        with st.container(border=True):
            st.warning(
                f"Two tabs have changed {self.noun}. Both texts are here. Choose what to keep.",
                icon=":material/call_split:",
            )
            left, right = st.columns(2)
            with left:
                show_text("Saved", latest)
            with right:
                show_text("Not saved, because the other text was saved first", held)
            choices = {
                "Keep both": self.separator.join(text for text in (latest, held) if text.strip()),
                "Keep only the saved text": latest,
                "Keep only the unsaved text": held,
            }
            with st.container(horizontal=True):
                for label, text in choices.items():
                    st.button(
                        label,
                        key=f"{self.key}.{label}",
                        type="primary" if label == "Keep both" else "secondary",
                        on_click=self._choose,
                        args=(text, latest),
                    )

    def _choose(self, text: str, shown_as_saved: str) -> None:
        """Save the choice. If the saved text has changed once more, the user is asked again."""
        with _saving:
            if self.read() == shown_as_saved:
                self.write(text)
                state.forget(self._held_key)


def show_text(label: str, text: str) -> None:
    """Draw a user's text as it is, in a box under a label."""
    st.markdown(f":small[{label}]")
    is_long = len(text.splitlines()) > _LINES_SHOWN or len(text) > _CHARACTERS_SHOWN
    st.container(border=True, height=_SCROLLING_HEIGHT if is_long else "content").text(text)
