"""Shows some of the people who were found in real messages, marked in the passages that name them."""

from collections.abc import Sequence
from html import escape

from piiaudit.audit.as_written.matching import MatchedMessages
from piiaudit.audit.as_written.mentions import NamedPerson
from piiaudit.audit.as_written.message_plan import OTHER_PERSON
from piiaudit.presentation.excerpts import GAP, excerpt_ranges

_MESSAGES_SHOWN = 5
_PASSAGES_SHOWN = 2
_CONTEXT = 70
# The marks differ in their lines as well as their colours, on a light or a dark page.
_STYLE = """<style>
.matches { border-collapse: collapse; width: 100%; font-size: .9rem; line-height: 1.5 }
.matches td, .matches th { padding: .3rem .5rem; text-align: left; vertical-align: top; border-bottom: 1px solid #8884 }
.matches td { overflow-wrap: break-word; max-width: 42rem }
.matches caption { caption-side: bottom; text-align: left; padding: .4rem .5rem }
.matches mark { color: inherit; padding: 0 .25em }
.matches .audited { background: #0072B24D; box-shadow: inset 0 0 0 2px #0072B2; font-weight: 600 }
.matches .other { background: #CC79A759; border-bottom: 2px solid #CC79A7 }
</style>"""


def matches_html(matched: MatchedMessages) -> str:
    """Lay out a few messages from all over the file, with whom they were matched to and where."""
    rows = [row for row, people in enumerate(matched.people) if _audited(people)]
    shown = rows[:: max(1, len(rows) // _MESSAGES_SHOWN)][:_MESSAGES_SHOWN]
    legend = f"Names of {_mark('audited people', 'audited')}"
    if any(person.row == OTHER_PERSON for row in shown for person in matched.people[row]):
        legend += f" and of {_mark('other people', 'other')}"
    return (
        f'{_STYLE}<table class="matches"><caption>{legend} are marked. Check that they are right.</caption>'
        f"<tr><th>Message</th><th>Matched to</th><th>Passage</th></tr>"
        f"{''.join(_table_row(matched, row) for row in shown)}</table>"
    )


def _audited(people: Sequence[NamedPerson]) -> list[NamedPerson]:
    return [person for person in people if person.row != OTHER_PERSON]


def _table_row(matched: MatchedMessages, row: int) -> str:
    people = matched.people[row]
    text = matched.messages.texts[row]
    places = [mention for person in _audited(people) for mention in person.mentions]
    passages = excerpt_ranges(text, places, _CONTEXT)[:_PASSAGES_SHOWN]
    pieces = [_marked(text, start, end, people) for start, end in passages]
    if passages[0][0] > 0:
        pieces.insert(0, "")
    if passages[-1][1] < len(text):
        pieces.append("")
    in_view = [person for person in _audited(people) if min(person.mentions)[0] < passages[-1][1]]
    names = [escape(matched.names.table["name"].iloc[person.row]) for person in in_view]
    cells = (escape(matched.messages.labels[row]), "<br>".join(names), GAP.join(pieces))
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _marked(text: str, start: int, end: int, people: Sequence[NamedPerson]) -> str:
    """Return one passage as HTML, with every mention in it marked."""
    mentions = sorted(
        (mention_start, mention_end, "other" if person.row == OTHER_PERSON else "audited")
        for person in people
        for mention_start, mention_end in person.mentions
    )
    pieces = []
    position = start
    for mention_start, mention_end, style in mentions:
        mark_start, mark_end = max(mention_start, position), min(mention_end, end)
        if mark_start < mark_end:
            pieces += [escape(text[position:mark_start]), _mark(text[mark_start:mark_end], style)]
            position = mark_end
    return "".join(pieces) + escape(text[position:end])


def _mark(text: str, style: str) -> str:
    return f'<mark class="{style}">{escape(text)}</mark>'
