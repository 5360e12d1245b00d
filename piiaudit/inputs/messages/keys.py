"""Says what a heading or a dotted path tells of the text under it. No rule here is about one vendor."""

import re
from functools import cache

from piiaudit.inputs.message_words import words_of_kind
from piiaudit.inputs.nested.paths import holder_of, last_key
from piiaudit.inputs.tables import heading_key, heading_words

# The form of a text, as in `body_html` or `content.rendered`. The word beside it says what the text is.
_FORMS = frozenset({"text", "html", "plain", "markdown", "rendered", "full", "storage", "value", "entities", "items"})
_REPLIES = frozenset({"reply", "replies", "answer", "response", "completion"})
_MESSAGES = _REPLIES | {
    *("msg", "post", "posts", "raw", "cooked", "parts", "blocks", "prompt", "arguments", "args"),
    *("turn", "turns", "utterances", "conversations", "dialog", "dialogue", "chat", "history"),
}
_TITLES = frozenset({"subject", "title", "summary"})
_DESCRIPTIONS = frozenset({"description", "note", "notes"})
# What stands under these keys is attached to a conversation or is about it, and nobody said it there.
_ASIDES = frozenset({"attachment", "attachments", "files", "embeds", "changelog", "edits", "previous"})
_PEOPLE = frozenset({"users", "people", "members", "contacts", "agents", "participants", "recipients", "authors"})
_THINGS = frozenset({"function", "tool", "project", "resolution", "workspace", "guild", "organization", "company"})
_THREADS = frozenset({"threadts", "topicid", "convoid", "convid", "dialogid", "dialogueid", "issueid", "issuekey"})
# A bare "Parent" or "Reply-To" is likelier a person.
_PARENT = re.compile(r"(parent|(in)?replyto|inresponseto)(?!user|account)\w*(id|key)|inreplyto")
# How a table's reader tells a repeated heading from the first.
_REPEAT_MARK = re.compile(r" \(column \d+\)$")


@cache
def plain_words(path: str) -> tuple[str, ...]:
    """Return the words of a path without its numbers, which `Comment 1` and `Comment 2` have in common."""
    return tuple(word for word in heading_words(unrepeated(path)) if not word.isdigit())


def unrepeated(path: str) -> str:
    """Return a repeated heading as the file has it."""
    return _REPEAT_MARK.sub("", path)


@cache
def topic_of(path: str) -> str:
    """Return the last key of a path that says more than the text's form, without its numbers."""
    keys = [words for words in map(plain_words, re.split(r"[./]", path)) if words]
    for words in reversed(keys):
        if words == ("text",) or not _FORMS.issuperset(words):
            return heading_key("".join(word for word in words if word not in _FORMS) or "text")
    return "text" if keys and keys[-1] not in (("value",), ("items",)) else ""


def is_message(path: str) -> bool:
    """Say whether a path is named as messages are, by one word or by several, as `CommentBody` is."""
    known = _MESSAGES | _keys_of_kind("text")
    words = plain_words(last_key(path))
    return topic_of(path) in known or (bool(words) and known.issuperset(words))


def is_reply(path: str) -> bool:
    """Say whether a path is named as the answer to a message."""
    return not _REPLIES.isdisjoint(plain_words(path)[-1:])


def is_title(path: str) -> bool:
    """Say whether a path is named as the title of a conversation."""
    return not _TITLES.isdisjoint(plain_words(path)[-1:])


def is_time(path: str) -> bool:
    """Say whether a path is named as a date, which may be spelt out in many words."""
    return not {"date", "timestamp"}.isdisjoint(plain_words(path)[-1:])


def is_description(path: str) -> bool:
    """Say whether a path is named so that it may as well describe a thing, such as a status, as hold a message."""
    return topic_of(path) in _DESCRIPTIONS


def is_transcript(path: str) -> bool:
    """Say whether a path is named as a whole conversation in one text."""
    return topic_of(path) in ("transcript", "conversation", "dialog", "dialogue")


def is_aside(path: str) -> bool:
    """Say whether a path leads through attachments, earlier versions or the like."""
    return not _ASIDES.isdisjoint(plain_words(holder_of(path)))


def is_person(path: str) -> bool:
    """Say whether a path is named as a person or a person's name or id is."""
    words = [word for word in plain_words(path) if word != "id"]
    return bool(words) and words[-1] in words_of_kind("own", "staff", "field") | {"creator", "by"}


def is_name_beside_message(path: str) -> bool:
    """Say whether a path is a message's own `name`, which is that of its author."""
    return last_key(path) == "name" and topic_of(holder_of(path)) in ("posts", "comments", "replies", "messages")


def is_name_of_thing(path: str) -> bool:
    """Say whether a path is the `name` of a priority, an issue's type, a tool or the like."""
    thing = "".join(plain_words(holder_of(path))[-1:])
    return last_key(path) == "name" and (thing in _THINGS | words_of_kind("sorting") or thing.endswith("type"))


def tail_of(path: str) -> str:
    """Return the last two keys of a path, which say what a value is. A heading with spaces is no path."""
    return path if " " in path else ".".join(path.split(".")[-2:])


def is_list_of_people(path: str) -> bool:
    """Say whether the path of a list, or the name of a file, is named as people are."""
    return not (_PEOPLE | {"to", "cc", "bcc"}).isdisjoint(plain_words(path)[-1:])


def is_thread(path: str) -> bool:
    """Say whether a path is named as the id of a conversation."""
    return not (_THREADS | _keys_of_kind("conversation")).isdisjoint(_endings(path))


def is_parent(path: str) -> bool:
    """Say whether a path is named as the id of the ticket or message that a message belongs under."""
    return any(map(_PARENT.fullmatch, _endings(path)))


def is_id(path: str) -> bool:
    """Say whether a whole path is named as the id of a message or of its conversation."""
    return heading_key(path) in _keys_of_kind("id", "conversation")


def _endings(path: str) -> tuple[str, str]:
    """Return the last key and the last two together, since `ticket.id` is as good as `ticket_id`."""
    keys = path.split(".")
    return heading_key(keys[-1]), heading_key("".join(keys[-2:]))


@cache
def _keys_of_kind(*kinds: str) -> frozenset[str]:
    return frozenset(map(heading_key, words_of_kind(*kinds)))
