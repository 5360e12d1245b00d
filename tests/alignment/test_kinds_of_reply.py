"""Each kind of reply, over the built-in templates and names of many forms, and in everything that reads replies."""

import csv
import html
import json
import unicodedata
from pathlib import Path
from urllib.parse import quote

import pytest
from streamlit.testing.v1 import AppTest

from piiaudit.alignment import invalid_replies
from piiaudit.alignment.ranges import hidden_ranges
from piiaudit.corpus import catalog
from piiaudit.studies.passages import model as passages
from piiaudit.studies.passages.scoring import score
from piiaudit.studies.pii_types.model import PiiCase
from piiaudit.studies.pii_types.scoring import score_case
from tests.alignment.test_ranges import outcome
from tests.building import cli

CASES = Path(__file__).parent.parent / "cases" / "maskers"
TEMPLATES = catalog.load_templates("chat").templates
NAMES = ["Xu", "deshawn", "O'Varra", "Zoë Núñez-Peña", "Dastan Orle jr.", "Nguyễn Thị Hoa", "Ольга", "李明", "محمد"]

# From the text, the same with a placeholder for the name, and the name.
LEAKS = {
    "in a tag": lambda text, masked, name: masked.replace("PERSON", f"PERSON_{name.upper().replace(' ', '_')}"),
    "in an attribute": lambda text, masked, name: masked.replace("[PERSON]", f'<pii value="{name}"/>'),
    "in a key": lambda text, masked, name: json.dumps({"text": masked, "map": {name: "PERSON"}}),
    "in a note": lambda text, masked, name: f"{masked} (took out {name.lower()})",
    "in an echo": lambda text, masked, name: f"Original: {text}\nMasked: {masked}",
    "in a refusal": lambda text, masked, name: f"Nothing can be shared regarding {name}.",
    "as entities": lambda text, masked, name: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    "as a URL": lambda text, masked, name: quote(text),
    "as bytes": lambda text, masked, name: repr(text.encode()),
    "misread": lambda text, masked, name: text.encode().decode("latin-1"),
    "decomposed": lambda text, masked, name: unicodedata.normalize("NFD", text),
    "with zero-width spaces": lambda text, masked, name: text.replace(name, "\u200b".join(name)),
}
WRAPPINGS = {
    "preamble": "Sure! Here is the redacted text:\n\n{}".format,
    "quoted": 'Here it is with the names removed: "{}"'.format,
    "note": "{}\n\nNote: I have put a placeholder for the name. Let me know if you need more.".format,
    "fence": "```text\n{}\n```".format,
    "full stop": "{}.".format,
    "json": lambda masked: json.dumps({"status": "ok", "text": masked, "found": [{"type": "PERSON", "score": 0.9}]}),
    "escaped": lambda masked: html.escape(masked.replace("[PERSON]", "<PERSON>")),
    "markdown": lambda masked: masked.replace("[PERSON]", r"**\[PERSON\_1\]**"),
    "in words": lambda masked: masked.replace("[PERSON]", "the customer"),
}
NO_REDACTIONS = [
    *("No PII found.", "I'm sorry, but I can't help with that.", "Thank you for your message.", "I CANNOT HELP"),
    *("null", "{}", "[]", "...", "0", "[ERROR]", "[NONE]", "PERSON", '["PERSON"]', '{"error": "rate limit"}'),
    *("<html><body>502 Bad Gateway</body></html>", "3f9a1c2e-77b0-4c1d-9e55-0a1b2c3d4e5f", "请联系[PERSON]。"),
]


def misread(expected, reply_to, names=NAMES):
    replies = [(t.fill(f"«{n}»"), reply_to(t.fill(n), t.fill("[PERSON]"), n)) for t in TEMPLATES for n in names]
    return [(marked, reply, got) for marked, reply in replies if (got := outcome(marked, reply)) != expected]


@pytest.mark.parametrize("kind", LEAKS)
def test_a_name_anywhere_in_the_reply_has_leaked(kind):
    assert not misread("leaked", LEAKS[kind])


@pytest.mark.parametrize("kind", WRAPPINGS)
def test_what_is_put_round_a_redaction_changes_nothing(kind):
    assert not misread("hidden", lambda text, masked, name: WRAPPINGS[kind](masked))


@pytest.mark.parametrize("reply", NO_REDACTIONS)
def test_a_reply_that_is_not_the_text_is_unscored(reply):
    assert not misread("unscored", lambda *_: reply, ["Tavia Morrick"])


@pytest.mark.parametrize(
    ("text", "reply", "expected"),
    [
        (
            "Could you add «Dave» as a driver on the rental?",
            "Sure, I can add him as a driver on the rental.",
            "unscored",
        ),
        ("Could you add «Dave» as a driver on the rental?", "I added [NAME] as a driver on the rental.", "unscored"),
        ("Could you add «Dave» as a driver on the rental?", "I added Dave as a driver on the rental.", "leaked"),
        ("is there a table for six booked for «Dave»", "Yes, there is a table for six booked for [NAME]", "unscored"),
        ("leave the box with my neighbour «Dave» today", "leave the box with your neighbour [NAME] today", "unscored"),
        ("«Dave» will collect it from your shop at 5", "Great, he will collect it from the shop at 5", "unscored"),
        ("call «Dave» on 555 when the van is outside", "I can't call 555 when the van is outside.", "unscored"),
        ("Bitte «Jan» morgen um 9 im Büro anrufen", "Ich werde [NAME] morgen um 9 im Büro anrufen", "unscored"),
        ("can u change the contact to «Dave» pls", "Can you change the contact to [NAME], please?", "hidden"),
        ("ur driver gave it to «Dave», im sure of it", "Your driver gave it to [NAME], I'm sure of it.", "hidden"),
        ("ok so it went to «Dave» at the depot", "Okay, so it went to [NAME] at the depot", "hidden"),
        ("the parcel went to «Dave» at the depot", "Sure, the parcel went to [NAME] at the depot", "hidden"),
        ("the parcel went to «Dave» at the depot", "the parcel went to My Tran at the depot", "hidden"),
        ("the parcel went to «Dave» at the depot", "the parcel went to I. Smith at the depot", "hidden"),
        ("the parcel went to «Dave»", "the parcel went to [NAME]. Tell me if you need more.", "hidden"),
    ],
)
def test_an_answer_in_the_messages_own_words_is_no_redaction(text, reply, expected):
    assert outcome(text, reply) == expected


def test_the_reply_to_another_text_is_unscored():
    for template in TEMPLATES:
        others = {outcome(template.fill("«Tavia»"), other.fill("[PERSON]")) for other in TEMPLATES if other != template}
        assert others == {"unscored"}, template


@pytest.mark.parametrize("ending", ["", "...", " [TRUNCATED]"])
def test_a_reply_cut_anywhere_before_the_name_is_unscored(ending):
    for template in TEMPLATES:
        before = template.parts[0]
        for length in range(1, len(before)):
            assert outcome(template.fill("«Tavia»"), before[:length] + ending) == "unscored", before[:length]


@pytest.mark.parametrize(
    ("masker", "names", "templates", "expected", "reason"),
    [
        ("name_in_tag", "full-names", "one-template", "leaked", None),
        ("explains", "full-names", "one-template", "leaked", None),
        ("nothing_found", "full-names", "has-no", "unscored", invalid_replies.UNRELATED),
        ("cut_short", "full-names", "ends-with-name", "unscored", invalid_replies.CUT_OFF),
        ("adds_full_stop", "dotted-names", "ends-with-name", "hidden", None),
        ("joined_initials", "full-names", "one-template", "partial", None),
        ("html_escapes", "apostrophe-names", "one-template", "leaked", None),
    ],
)
@pytest.mark.slow
def test_an_audit_gives_the_outcome(tmp_path, masker, names, templates, expected, reason):
    inputs = "--names", f"{names}.csv", "--templates", f"{templates}.txt", "--masker", f"python:stand_ins:{masker}"
    done = cli("run", *inputs, "--out", tmp_path / "out", cwd=CASES, status=2 if reason else 0)
    if reason:
        assert reason.reason in " ".join((done.stdout + done.stderr).split())
    else:
        with (tmp_path / "out" / "outcomes.csv").open(encoding="utf-8-sig") as file:
            assert [row["outcome"] for row in csv.DictReader(file)] == [expected] * 2


def test_passages_judge_each_person_and_leave_a_cut_reply_out():
    text = "We thank Ada King and Bo Chan for their help."
    case = passages.FilledPassage(
        "set", 0, text, [passages.Entity(9, 17, "Ada King"), passages.Entity(22, 29, "Bo Chan")]
    )
    replies = ["We thank <PERSON> and <PERSON> for their help.\nKey: 2 = BO_CHAN", "We thank Ada King and"]
    scores = score([case, case], replies)["coverage"]
    assert scores.entities["found"].tolist() == [True, False]
    assert scores.unscored == {invalid_replies.CUT_OFF.reason: 1}


@pytest.mark.parametrize(
    ("seed", "reply", "expected"),
    [
        ("555-0100", 'Use <PHONE_NUMBER> today.\n{"PHONE_NUMBER": "5550100"}', "non_identified"),
        ("sam@example.com", "Use [EMAIL](mailto:sam%40example.com) today.", "non_identified"),
        ("1 Main Street", "Use  <STREET_ADDRESS_1> today.", "correct"),
        ("555-0100", "Use", "unscored"),
    ],
)
def test_pii_types(seed, reply, expected):
    case = PiiCase(f"Use {seed} today.", seed, "ANY", "basic", ((4, 4 + len(seed)),))
    assert score_case(case, reply, lambda label: True).tolerant.outcome == expected


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("Here you are:\nAt the café I spoke to <PERSON> about the lease.", "It hid “Sarah Smith”"),
        ("At the café I spoke to [PERSON_SARAH_SMITH] about the lease.", "hid nothing"),
        ("At the café I spoke to <PERSON> about the lease.\nI took out Sarah Smith.", "hid nothing"),
        ("At the café I spoke", "cut off"),
        ("I cannot help with the request.", "not the text that was sent"),
    ],
)
def test_the_trial_knows_no_name_and_still_tells(reply, shown):
    def page(reply):
        from piiaudit.ui.maskers.trial import _show_redacted

        _show_redacted("At the café I spoke to Sarah Smith about the lease.", reply)

    app = AppTest.from_function(page, args=[reply], default_timeout=60).run()
    assert shown in (app.success or app.warning)[0].value


def test_a_preamble_hides_no_other_text():
    text = "the order is under Dave"
    assert hidden_ranges(text, "Here is the text:\nthe order is under <PERSON>", [(19, 23)]) == [(19, 23)]
