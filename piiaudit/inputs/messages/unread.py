"""Accounts for the messages that cannot be read. They keep their place, so that no count or verdict overlooks them."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from piiaudit.errors import InputError
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.messages.record import Messages

_MOST_NAMED = 5


def with_unread(messages: Messages, reasons: Mapping[int, str], advice: str) -> Messages:
    """Mark messages as unread, and name them in a note. Raises InputError if no other is left.

    `reasons` has their rows, each with words that follow the message's label, such as "is encrypted".
    """
    if not reasons:
        return messages
    rows = list(reasons)[:_MOST_NAMED]
    which = "; ".join(f"{_title(messages, row)} {reasons[row]}" for row in rows)
    if len(reasons) > len(rows):
        which += f"; and {len(reasons) - len(rows):,} more"
    unread = {**messages.unread, **reasons}
    if len(unread) == len(messages.texts):
        raise InputError(f"No message could be read: {which}. {advice}")
    note = f"Skipped {counted(len(reasons), 'message')}: {which}. {advice}"
    return replace(messages, unread=unread, notes=(*messages.notes, note))


def skipping(messages: Messages, rows: Collection[int], reason: str, advice: str) -> Messages:
    """Take the text out of some messages, and mark them as `with_unread` does."""
    if not rows:
        return messages
    reasons = dict.fromkeys(rows, reason)
    texts = ["" if row in reasons else text for row, text in enumerate(messages.texts)]
    return with_unread(replace(messages, texts=texts), reasons, advice)


def _title(messages: Messages, row: int) -> str:
    label = quoted(messages.labels[row], 200)
    return label if messages.labelled_by == "file" else f"message {label}"
