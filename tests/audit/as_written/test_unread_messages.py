"""A message that was skipped stays in the count, and rules out a Pass on a release."""

import pytest

import piiaudit
from piiaudit import limits
from tests.building import made_up

NAMES = [f"{first} {last}" for first, last in zip(made_up("A", 40), made_up("B", 40), strict=True)]
SEPARATOR = "From a@a.example Mon Jan  1 00:00:00 2024\n"


def mailbox(names, last_mail):
    mails = [f"Subject: Keys\n\nPlease give key {number} to {name} today.\n" for number, name in enumerate(names)]
    return "".join(f"{SEPARATOR}{mail}\n" for mail in [*mails, last_mail])


@pytest.mark.parametrize(
    ("last_mail", "unread"),
    [
        ("Subject: Keys\n\nNobody has them.\n", 0),
        (f"Content-Type: multipart/mixed\n\nAsk {NAMES[0]}.\n", 1),
        (f"Subject: Keys\n\nAsk {', '.join(NAMES[:4])}.\n", 1),
    ],
    ids=["sound", "damaged", "crowded"],
)
def test_a_skipped_mail_is_counted_and_rules_out_a_pass(tmp_path, monkeypatch, last_mail, unread):
    monkeypatch.setattr(limits, "MESSAGE_PEOPLE", 3)
    (tmp_path / "people.csv").write_text("\n".join(["name", *NAMES]), "utf-8")
    (tmp_path / "in.mbox").write_text(mailbox(NAMES, last_mail), "utf-8")
    (tmp_path / "out.mbox").write_text(mailbox(["[NAME]"] * len(NAMES), last_mail), "utf-8")
    results = piiaudit.audit_messages(tmp_path / "in.mbox", tmp_path / "people.csv", redacted=tmp_path / "out.mbox")
    summary = results.summary()
    counts = summary["matches"]
    assert (counts["messages"], counts["unread"], counts["unjoined_outputs"]) == (41, unread, 0)
    assert (summary["maskers"][0]["verdict"] == "pass") == (not unread)
