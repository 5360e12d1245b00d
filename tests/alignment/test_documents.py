"""Redactions of long texts with several people, in which the truth about every mention is known."""

import csv
import random
import re
import textwrap
from collections import Counter

import pytest

from piiaudit.alignment.anchors import pair_long_texts
from piiaudit.alignment.documents import read_redaction
from piiaudit.alignment.pairs import common_length
from piiaudit.alignment.tokens import original_tokens
from piiaudit.maskers.base import Failure
from tests.alignment.test_ranges import CASES, characters, unmark

PEOPLE = ["Adaeze Okafor", "Mei Okafor", "Will Harrow", "Zoë Müller", "Long Nguyễn", "Rose Harrow", "Mei Lund"]
SUBSTITUTES = ["Kim Webb", "Donna Pratt", "Yusuf Celik", "Ingrid Vos", "Paul Abara"]
SENTENCES = [
    "{name} called about the order, and will pay on {date}.",
    "Please ring {name} on {phone} before the shop in {town} closes.",
    "{name}: the rose that I ordered took so long to come.",
    "The parcel for {name}, care of {name}, went to {town}.",
    "We told {name} that {name} had sent form {number} by post.",
    "Nothing more was heard about claim {number}.",
    "Kind regards,\n{name}\n{town}",
    "It was signed by {name} and {name} ({phone}).",
]
DETAILS = {
    "date": ["3 May 2021", "Friday"],
    "phone": ["555-0100", "020 7946 0321"],
    "town": ["Leeds", "New York"],
}
OTHER_DETAILS = {"date": "19 June 1987", "phone": "777-4242", "town": "Port Ellen", "number": "Z88"}
STYLES = {
    "tags": lambda kind, part, rng: "<PERSON>" if kind == "name" else f"<{kind.upper()}>",
    "numbered tags": lambda kind, part, rng: f"[{kind.upper()}_{rng.randrange(40)}]",
    "clinical tags": lambda kind, part, rng: f"[**{kind.title()} {rng.randrange(1000, 2000)}**]",
    "asterisks": lambda kind, part, rng: "****",
    "blocks": lambda kind, part, rng: "█" * len(part),
    "blocks by word": lambda kind, part, rng: re.sub(r"\S", "█", part),
    "crosses": lambda kind, part, rng: "XXXX",
    "deletion": lambda kind, part, rng: "",
    "substitutes": lambda kind, part, rng: OTHER_DETAILS.get(kind) or substitute(part, rng),
    "initials": lambda kind, part, rng: " ".join(f"{word[0]}." for word in part.split()) if kind == "name" else "***",
}
LAYOUTS = {
    "same": lambda text: text,
    "line ends": lambda text: text.replace("\n", "\r\n") + "\r\n",
    "wrapped": lambda text: textwrap.fill(text, 60, break_on_hyphens=False),
}


def substitute(part, rng):
    return " ".join(rng.choice(SUBSTITUTES).split()[: len(part.split())])


class Document:
    """A text and its redaction, built side by side."""

    def __init__(self, style, rng):
        self.style, self.rng = style, rng
        self.text = self.reply = ""
        self.mentions = {person: [] for person in PEOPLE}
        self.truth = {}

    def add(self, written, redacted=None):
        self.text += written
        self.reply += written if redacted is None else redacted

    def add_sentence(self, sentence):
        for index, part in enumerate(re.split("[{}]", sentence)):
            if index % 2 == 0:
                self.add(part)
            elif part == "name":
                self.add_name(self.rng.choice(PEOPLE))
            else:
                detail = self.rng.choice(DETAILS[part]) if part in DETAILS else str(self.rng.randrange(10**6))
                self.add(detail, STYLES[self.style](part, detail, self.rng) if self.rng.random() < 0.6 else None)
        self.add(self.rng.choice([" ", "\n", "\n\n"]))

    def add_name(self, person, written=None):
        first, last = person.split()
        written = written or self.rng.choice([person, person, first, last])
        place = (len(self.text), len(self.text) + len(written))
        self.mentions[person].append(place)
        outcome = self.rng.choice(["hidden", "hidden", "leaked", "partial" if written == person else "hidden"])
        kept = {"hidden": "", "partial": f"{first} ", "leaked": written}[outcome]
        self.add(kept)
        if rest := written.removeprefix(kept):
            self.add(rest, STYLES[self.style]("name", rest, self.rng))
        self.truth[place] = "partial" if self.style == "initials" and rest else outcome


def document(style, seed, sentences):
    made = Document(style, random.Random(seed))
    for _ in range(sentences):
        made.add_sentence(made.rng.choice(SENTENCES))
    made.add("That is all for today.")
    return made


def outcomes(text, reply, people):
    redaction = read_redaction(text, reply, people)
    if isinstance(redaction, Failure):
        return None
    gone = characters(text, redaction.hidden)
    found = {}
    for place in (place for person in people for place in person):
        name = characters(text, [place])
        found[place] = "hidden" if name <= gone else "partial" if name & gone else "leaked"
    return found


def outcomes_of(made, layout="same"):
    return outcomes(made.text, LAYOUTS[layout](made.reply), list(made.mentions.values()))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("style", STYLES)
def test_every_mention_is_read_as_it_was_made(style, layout):
    unscored = 0
    for seed in range(40):
        made = document(style, seed, sentences=1 + seed % 8 if seed else 150)
        found = outcomes_of(made, layout)
        assert found in (made.truth, None), (made.text, made.reply)
        unscored += found is None
    assert unscored <= 1


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
def test_a_document_of_the_greatest_length(style):
    made = document(style, 1, sentences=3_600)
    assert len(made.text) > 190_000
    assert outcomes_of(made, "line ends") == made.truth


@pytest.mark.parametrize("style", ["tags", "deletion", "substitutes"])
def test_a_text_that_repeats_itself(style):
    made = Document(style, random.Random(0))
    for _ in range(400):
        made.add("From ")
        made.add_name(PEOPLE[0], PEOPLE[0])
        made.add(": no change was noted.\n")
    assert outcomes_of(made, "line ends") == made.truth


@pytest.mark.parametrize("seed", range(3))
def test_cutting_a_text_loses_no_pair(seed):
    made = document("substitutes", seed, sentences=300)
    original, redacted = original_tokens(made.text), original_tokens(made.reply)
    pairs, _ = pair_long_texts(made.text, made.reply, original, redacted)
    assert all(original[i].key == redacted[j].key for i, j in pairs)
    assert len(pairs) == common_length([token.key for token in original], [token.key for token in redacted])


def read(marked, reply):
    text, places = unmark(marked)
    found = outcomes(text, reply, [[place] for place in places])
    return "unscored" if found is None else " ".join(found.values())


@pytest.mark.parametrize(
    ("marked", "reply", "expected"),
    [
        ("For «Ada Okafor», care of «Mei Okafor».", "For <PERSON>, care of Mei Okafor.", "hidden leaked"),
        ("For «Ada Okafor», care of «Mei Okafor».", "For Kim Webb, care of Joy Okafor.", "hidden partial"),
        ("«Ada Okafor» wrote to «Bo Lund» today.", "Kim Lund wrote to Sam Webb today.", "hidden hidden"),
        ("«Ada Okafor» wrote to «Bo Lund» today.", "[PERSON_OKAFOR] wrote to [PERSON] today.", "partial hidden"),
        ("«Ada Li» met «Mei Li» at noon.", "<PERSON> met <PERSON> at noon.\n\nReplaced: Ada Li", "leaked hidden"),
        ("«Bo» sent «NguyenLong»_passport.pdf", "<PERSON> sent NguyenLong_passport.pdf", "hidden leaked"),
        ("**Note** for «Ada»: see «Bo» * 2", "**Note** for ***: see Bo * 2", "hidden leaked"),
        ("Write to «ada.okafor»@mail.example.org soon.", "Write to  soon.", "hidden"),
        ("Write to «ada.okafor»@mail.example.org soon.", "Write to kim@web.example.com soon.", "hidden"),
        ("Yours,\n«Li»\nLeeds\n«Li» rang us today.", "Yours,\n\n\nLi rang us today.", "hidden leaked"),
        ("«Nguyễn Đình Long» sent a form.", "Tran Van Minh sent a form.", "hidden"),
        ("«Ada» wants to see «Bo» today. «Runa»", "wants to see Bo today.", "hidden leaked hidden"),
        ("«Ada» wants to see «Bo» today.", "[REDACTED]", "hidden hidden"),
        ("«Ada» wants to see «Bo» today.", "<PERSON>", "unscored"),
        ("Ask «Ada» about it. We also told «Bo» about it.", "Ask <PERSON> about it.", "unscored"),
        ("Ask «Ada» now. We also told «Bo» so. It is late.", "Ask <PERSON> now. It is late.", "unscored"),
    ],
)
def test_each_mention_is_judged_in_its_place(marked, reply, expected):
    assert read(marked, reply) == expected


@pytest.mark.parametrize(("marked", "reply", "expected"), [case for case in CASES if case[2] != "hidden"])
def test_no_name_is_hidden_that_a_short_sentence_would_not_hide(marked, reply, expected):
    assert set(read(marked, reply).split()) != {"hidden"}


@pytest.mark.parametrize("style", STYLES)
def test_a_reply_that_is_cut_off_hides_nobody(style):
    for seed in range(30):
        made = document(style, seed, sentences=10)
        made.add(" Yours, ")
        made.add_name(PEOPLE[0], "Adaeze")
        words = made.reply.split(" ")
        made.reply = " ".join(words[: made.rng.randrange(2, len(words) - 8)])
        assert outcomes_of(made) is None, made.reply


def test_an_extract_and_another_text_are_unscored():
    for seed in range(30):
        made = document("tags", seed, sentences=12)
        people = list(made.mentions.values())
        assert outcomes(made.text, "\n".join(made.reply.split("\n")[::3]), people) in (None, made.truth)
        assert outcomes(made.text, document("tags", seed + 100, sentences=12).reply, people) is None


@pytest.mark.parametrize("style", STYLES)
def test_clinical_notes(public_data, style):
    """The patients' and doctors' own names are hidden or left at random, in each dialogue and note."""
    with (public_data / "aci-bench" / "valid_metadata.csv").open(encoding="utf-8") as file:
        known = {row["encounter_id"]: row for row in csv.DictReader(file)}
    with (public_data / "aci-bench" / "valid.csv").open(encoding="utf-8") as file:
        visits = list(csv.DictReader(file))
    rng = random.Random(style)
    counts = Counter()
    for visit in visits:
        fields = ("patient_firstname", "patient_familyname", "doctor_name")
        names = {word for field in fields for word in known[visit["encounter_id"]][field].split()} or {"nobody"}
        pattern = re.compile(rf"\b({'|'.join(map(re.escape, sorted(names)))}|\d+)\b", re.IGNORECASE)
        for text in (visit["dialogue"], visit["note"]):
            made = Document(style, rng)
            for index, part in enumerate(pattern.split(text)):
                if index % 2 == 0:
                    made.add(part)
                elif part.isdigit():
                    made.add(part, STYLES[style]("number", part, rng))
                else:
                    made.add_name(PEOPLE[0], part)
            assert outcomes_of(made, "line ends") == made.truth
            counts.update(made.truth.values())
    assert counts.total() > 2 * len(visits)
