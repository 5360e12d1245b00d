"""This step rewrites a draft as a template: one person becomes the slot, and all other personal data is invented."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from piiaudit.corpus import seeded
from piiaudit.corpus.matcher.spelling import is_unspaced
from piiaudit.corpus.model import Origin, PartRange, Template
from piiaudit.corpus.slot_forms import SlotForm
from piiaudit.messages import words as lexicon
from piiaudit.messages.certainty import Certainty
from piiaudit.messages.draft import Draft
from piiaudit.messages.identifiers import invent
from piiaudit.messages.ordinary_words import Standing, standing
from piiaudit.messages.people import MentionedPerson, title_before
from piiaudit.messages.stand_ins import WHOLE_NAMES, StandInKind, StandIns, kind_of
from piiaudit.messages.titles import SEXES, title_replacements

# Text that a file of templates would take for its own marks.
_LIKE_A_MARK = re.compile(r"\{(?=\{ *name *[|}]|\{pii:|\{other\d*:)", re.IGNORECASE)
# The few letters that an invented code keeps of the real one, such as a bank's, name nobody.
_LONGEST_CODE_WORD = 4


class _Edit(NamedTuple):
    start: int
    end: int
    replacement: str | SlotForm
    # What a replacement is marked as: other PII, or a mention of the other person with this number, or neither.
    is_pii: bool = False
    person: int | None = None


def to_template(draft: Draft, real_name_keys: Collection[str]) -> Template:
    """Return a draft that names somebody as a template.

    `real_name_keys` has the keys of all the names in the input, which nothing invented may have.
    """
    assert draft.audited is not None
    random = Random(seeded.number(draft.seed, f"invented {draft.number}"))
    stand_ins = StandIns(draft.scan, real_name_keys, random)
    edits = [
        *_identifier_edits(draft, random, stand_ins),
        *_name_edits(draft, random, stand_ins),
        *_word_edits(draft, stand_ins),
    ]
    return replace(
        _apply([_in_original(edit, draft) for edit in edits], draft.original),
        language=draft.language,
        message=draft.thread,
        kinds=draft.kinds,
        origin=Origin(found_by=tuple(sorted(draft.audited.finders)), reviewed=draft.status == "accepted"),
    )


def _in_original(edit: _Edit, draft: Draft) -> _Edit:
    """Move an edit to the message as it was written, so that an escape is replaced whole or stays whole."""
    start, end = draft.decoded.original_range(edit.start, edit.end)
    return edit._replace(start=start, end=end)


def _apply(edits: list[_Edit], text: str) -> Template:
    """Return the text with these edits as a template, with its slots and its marks."""
    pieces_by_part: list[list[str]] = [[]]
    other_pii: list[list[tuple[int, int]]] = [[]]
    people: dict[int, list[PartRange]] = defaultdict(list)
    forms = []
    position = 0
    part_length = 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        kept = _LIKE_A_MARK.sub("{ ", text[position : edit.start])
        pieces_by_part[-1].append(kept)
        position = max(position, edit.end)
        if isinstance(edit.replacement, SlotForm):
            forms.append(edit.replacement)
            pieces_by_part.append([])
            other_pii.append([])
            part_length = 0
            continue
        pieces_by_part[-1].append(edit.replacement)
        start = part_length + len(kept)
        part_length = start + len(edit.replacement)
        if edit.person is not None:
            people[edit.person].append(PartRange(len(forms), start, part_length))
        elif edit.is_pii:
            other_pii[-1].append((start, part_length))
    pieces_by_part[-1].append(_LIKE_A_MARK.sub("{ ", text[position:]))
    return Template(
        parts=tuple(map("".join, pieces_by_part)),
        other_pii=tuple(map(tuple, other_pii)),
        forms=tuple(forms),
        people=tuple(map(tuple, people.values())),
    )


def _name_edits(draft: Draft, random: Random, stand_ins: StandIns) -> Iterator[_Edit]:
    """Yield a slot for each mention of the audited person, and an invented name for each of anyone else.

    One who may be no person at all is marked as other PII, so that no masker fails for a name that stands where a
    product or a place stood.
    """
    for number, person in enumerate(draft.people):
        mentions = zip(person.mentions, person.forms(), strict=True)
        certainty = draft.certainty(person)
        if person is draft.audited:
            sex = random.choice(SEXES)
            for mention, form in mentions:
                yield _Edit(mention.start, mention.end, form)
                for start, end, title in title_replacements(draft.text, mention.start, draft.language, sex):
                    yield _Edit(start, end, title)
        elif certainty > Certainty.DOUBTFUL:
            name = stand_ins.name(person.name, _sex_by_title(draft, person) or random.choice(SEXES))
            for mention, form in mentions:
                if certainty is Certainty.CERTAIN:
                    yield _Edit(mention.start, mention.end, form.write(name), person=number)
                else:
                    yield _Edit(mention.start, mention.end, form.write(name), is_pii=True)


def _sex_by_title(draft: Draft, person: MentionedPerson) -> str | None:
    for sex in SEXES:
        if any(title_before(draft.text, mention.start, draft.language, sex) for mention in person.mentions):
            return sex
    return None


def _word_edits(draft: Draft, stand_ins: StandIns) -> Iterator[_Edit]:
    """Yield a stand-in for each word that is not shown to be ordinary, and for each name that seems a thing's.

    They are marked as other PII, so that a masker which hides a made-up word is not taken to hide too much.
    """
    for start, end, kind in _replaced_ranges(draft):
        yield _Edit(start, end, stand_ins.word(draft.text[start:end], kind), is_pii=True)


def _replaced_ranges(draft: Draft) -> list[tuple[int, int, StandInKind]]:
    """Return the words to replace, with their kinds. The words of one town or firm, as in Los Angeles, are one."""
    scan = draft.scan
    doubtful = (person for person in draft.people if draft.certainty(person) is Certainty.DOUBTFUL)
    places = [(word.start, word.end) for word in draft.replaced_words]
    places += [(mention.start, mention.end) for person in doubtful for mention in person.mentions]
    labels = scan.entity_kinds()
    ranges: list[tuple[int, int, StandInKind]] = []
    for index in sorted(index for place in places for index in scan.words_within(*place)):
        start, end, _, _ = scan.words[index]
        kind = "word" if start in scan.embedded_names else kind_of(scan, index, labels.get(index, ""))
        if ranges and ranges[-1][2] == kind and kind in WHOLE_NAMES and draft.text[ranges[-1][1] : start] in (" ", "-"):
            start = ranges.pop()[0]
        ranges.append((start, end, kind))
    return ranges


def _identifier_edits(draft: Draft, random: Random, stand_ins: StandIns) -> Iterator[_Edit]:
    """Yield an invented value for each identifier. A value that comes up twice is replaced by the same one."""
    values: dict[str, str] = {}
    for start, end, kind in draft.found.identifiers:
        value = draft.text[start:end]
        if value not in values:
            invented = re.sub("[{}]", "", invent(value, kind, random))
            values[value] = _without_real_names(invented, value, draft, stand_ins)
        is_escaped = "%20" in draft.original[slice(*draft.decoded.original_range(start, end))]
        written = values[value].replace(" ", "%20") if is_escaped else values[value]
        yield _Edit(start, end, written, is_pii=bool(written))


def _without_real_names(invented: str, real: str, draft: Draft, stand_ins: StandIns) -> str:
    """Replace any name that an invented value has kept of the real one, as ADA-1234 might keep its prefix."""
    real_keys = {word.key for word in lexicon.words_of(real)}
    kept = [word for word in lexicon.words_of(invented) if word.key in real_keys and len(word.text) > 2]
    for word in reversed(kept):
        is_unknown = not is_unspaced(word.text) and standing(word.text, draft.language) is Standing.UNKNOWN
        is_code = word.text.isupper() and len(word.text) <= _LONGEST_CODE_WORD
        if (is_unknown and not is_code) or any(word.key == name.key for name in draft.name_words):
            invented = invented[: word.start] + stand_ins.word(word.text, "word") + invented[word.end :]
    return invented
