"""A download that holds what was being typed when it was asked for.

Streamlit's own button serves a file without waiting for the text that the same click sends. So an ordinary button
asks, the file is made once that text is here, and a script then presses the real button.
"""

import hashlib
import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

_ASKED = "download asked for"
_PRESS = """<script>{{
  const waiting = setInterval(() => {{
    const button = document.querySelector(".st-key-{key} button");
    if (!button) return;
    clearInterval(waiting);
    if (!window["{key}"]) button.click();
    window["{key}"] = true;
  }}, 50);
  setTimeout(() => clearInterval(waiting), 60000);
}}</script>"""


def button(label: str, about: str, file_name: str, make: Callable[[], str | bytes], **options: Any) -> None:
    asked = st.session_state.setdefault(_ASKED, set())
    left, right = st.columns([1, 3], vertical_alignment="center")
    left.button(label, on_click=asked.add, args=(label,), icon=":material/download:", width="stretch", **options)
    with right.container(horizontal=True, vertical_alignment="center"):
        st.markdown(about, width="content")
        if label not in asked:
            return
        with st.spinner("Making the file", width="content"):
            try:
                made = make()
            except Exception:
                asked.discard(label)
                raise
        content, key = made.encode() if isinstance(made, str) else made, f"ready-{secrets.token_hex(8)}"
        # Streamlit knows a large file by its type, name, length and three samples, so it could serve an earlier one.
        kind = f"application/octet-stream; edition={hashlib.sha256(content).hexdigest()[:16]}"
        st.download_button("Save it again", content, file_name, kind, key=key, on_click="ignore", type="tertiary")
        st.html(_PRESS.format(key=key), unsafe_allow_javascript=True, width="content")
        asked.discard(label)
