"""Turns a message into the plain text that a person would read."""

import re
import unicodedata

from piiaudit.inputs.tables import unguarded

_TAG = re.compile(r"</(p|div|span|html|body|td|a|b|strong|li)>|<br ?/?>", re.IGNORECASE)
# Mail programs and workbooks leave these, and the finders cannot be given them.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\u200b\u2060\xad\ufeff\ud800-\udfff]|_x000D_")


def html_to_text(html: str) -> str:
    """Render HTML as plain text."""
    from inscriptis import get_text
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.model.config import ParserConfig

    text = get_text(html, ParserConfig(css=CSS_PROFILES["strict"]))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip() for line in text.split("\n")))


def tidied(text: str) -> str:
    """Remove a message's invisible characters, and render it if it is HTML, as helpdesks export rich text."""
    text = _UNSEEN.sub("", unguarded(text)).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", html_to_text(text) if _TAG.search(text) else text).strip()
