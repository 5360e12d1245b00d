"""Refuses redacted output that was given as the messages, with the originals as its output.

Everybody whom the redaction hid would drop out of such an audit, and everybody else would count as missed.
"""

from collections import Counter
from collections.abc import Sequence

from piiaudit.alignment.documents import adds_marks_or_remarks
from piiaudit.audit.as_written.matching import MatchedMessages, is_too_long
from piiaudit.corpus.matcher import NameMatcher
from piiaudit.errors import InputError
from piiaudit.presentation.wording import count

_MESSAGES_COMPARED = 1_000
# A system that tidies text can uncover a name here and there, and a substitute name can be a listed one by chance.
_LEAST_SHARE = 0.1


def refuse_swapped_output(matched: MatchedMessages, outputs: Sequence[str | None]) -> None:
    """Raise InputError if the output adds the people's names far more often than it removes them."""
    if matched.matcher is None:  # annotations belong to the originals
        return
    texts = matched.messages.texts
    changed = [
        (row, output)
        for row, (text, output) in enumerate(zip(texts, outputs, strict=True))
        if text and output and output != text and not is_too_long(text) and not is_too_long(output)
    ]
    sample = changed[:: max(1, len(changed) // _MESSAGES_COMPARED)]
    named = added = removed = 0
    for row, output in sample:
        tied, language = matched.ties[row].people, matched.languages[row]
        before, after = (_name_words(matched.matcher, text, tied, language) for text in (texts[row], output))
        named += bool(before or after)
        if before - after:
            removed += 1
        # A release can give names away in a header or a key of its own. That is a leak to report, and no swap.
        elif after - before and not adds_marks_or_remarks(texts[row], output):
            added += 1
    if added > 2 * removed and added >= _LEAST_SHARE * named:
        raise InputError(
            "The messages and the redacted output seem to be swapped, so nothing was run. Of "
            f"{count(len(sample), 'message')} compared, the output adds a person's name to {added:,} and removes one "
            f"from {removed:,}. Give the originals in --messages or --text-column, and the redacted text in --redacted."
        )


def _name_words(matcher: NameMatcher, text: str, tied: Sequence[int], language: str) -> Counter[int]:
    """Count the words of each person's mentions, so that a name which is partly hidden counts for less."""
    words: Counter[int] = Counter()
    for match in matcher.find(text, tied, language):
        words[match.person] += len(text[match.start : match.end].split())
    return words
