"""Turns a message into the plain text that a person would read."""

import re
import unicodedata

import lxml.etree
import lxml.html

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs.messages.record import Messages
from piiaudit.inputs.messages.unread import skipping
from piiaudit.inputs.tables import unguarded

_TAG = re.compile(r"</(p|div|span|html|body|td|a|b|strong|li)>|<br ?/?>", re.IGNORECASE)
# The parser drops whatever follows these, such as the footer that a mailing list adds.
_DOCUMENT_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
# Mail programs and workbooks leave these, and the finders cannot be given them.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\u200b\u2060\xad\ufeff\ud800-\udfff]|_x000D_")


def _parsed(html: str) -> lxml.html.HtmlElement | None:
    """Parse HTML. Returns None if it has no content."""
    # Without `huge_tree`, the parser silently stops at a depth of 256.
    parser = lxml.html.HTMLParser(huge_tree=True, encoding="utf-8")
    return lxml.etree.fromstring(_DOCUMENT_END.sub("", html).encode(errors="replace"), parser)


def is_too_deep(html: str) -> bool:
    """Say whether HTML has elements within elements beyond the limit."""
    if html.count("<") < limits.HTML_DEPTH:
        return False
    root = _parsed(html)
    level = [] if root is None else [root]
    for _ in range(limits.HTML_DEPTH):
        level = [child for element in level for child in element]
    return bool(level)


def too_deep_reason() -> str:
    """Say why a message that `is_too_deep` is not read, in words that follow its name."""
    return f"has HTML that is nested beyond the limit of {limits.HTML_DEPTH} levels"


def without_deep_html(messages: Messages) -> Messages:
    """Skip the messages whose HTML is too deep to be rendered."""
    rows = [row for row, text in enumerate(messages.texts) if is_too_deep(text) and _TAG.search(text)]
    return skipping(messages, rows, too_deep_reason(), "Export such messages as plain text.")


def html_to_text(html: str) -> str:
    """Render HTML as plain text. Raises InputError if it `is_too_deep`."""
    from inscriptis import Inscriptis
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.model.config import ParserConfig

    if is_too_deep(html):
        raise InputError(f"A message {too_deep_reason()}. Export it as plain text.")
    root = _parsed(html)
    text = "" if root is None else Inscriptis(root, ParserConfig(css=CSS_PROFILES["strict"])).get_text()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip() for line in text.split("\n")))


def tidied(text: str) -> str:
    """Remove a message's invisible characters, and render it if it is HTML, as helpdesks export rich text."""
    text = _UNSEEN.sub("", unguarded(text)).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", html_to_text(text) if _TAG.search(text) else text).strip()
