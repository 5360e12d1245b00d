"""Redacted text that is given as the originals is refused, and a release in the right order never is."""

import pandas as pd
import pytest

import piiaudit
from piiaudit.errors import InputError
from tests.building import ROOT, cli

EXAMPLES = ROOT / "data/examples"
PEOPLE = pd.read_csv(EXAMPLES / "people.csv").set_index("customer_id")
NAMES = list(PEOPLE["first_name"] + " " + PEOPLE["last_name"])
REDACTIONS = {
    "placeholder": lambda name: "<PERSON>",
    "deletion": lambda name: "",
    "substitute": lambda name: "Quentin Farthing",
    "surname only": lambda name: f"{name.split()[0]} ***",
    "initials": lambda name: " ".join(f"{word[0]}." for word in name.split()),
}


def message(number, name):
    return f"Order {number + 700} was returned on Friday by {name}, who asks for a refund of the postage as well."


def audit(tmp_path, texts, outputs):
    table = pd.DataFrame({"customer_id": PEOPLE.index, "text": texts, "output": outputs})
    table.to_csv(tmp_path / "messages.csv", index=False)
    return piiaudit.audit_messages(
        tmp_path / "messages.csv", EXAMPLES / "people.csv", redacted="output", reading={"text_column": "text"}
    )


@pytest.mark.parametrize("redact", REDACTIONS.values(), ids=REDACTIONS)
def test_any_kind_of_redaction_is_refused_as_the_originals(tmp_path, redact):
    originals = [message(number, name) for number, name in enumerate(NAMES)]
    redacted = [message(number, redact(name) if number % 3 else name) for number, name in enumerate(NAMES)]
    assert audit(tmp_path, originals, redacted).matches()["matched_people"] == len(NAMES)
    with pytest.raises(InputError, match="seem to be swapped"):
        audit(tmp_path, redacted, originals)


@pytest.mark.parametrize("mask", ["<PERSON>", "██████", "***", "XXXX"])
def test_a_swap_is_seen_in_names_that_open_the_messages(tmp_path, mask):
    originals = [f"{name} asks for a refund of the postage on order {number}." for number, name in enumerate(NAMES)]
    redacted = [text.replace(NAMES[number], mask) if number % 3 else text for number, text in enumerate(originals)]
    with pytest.raises(InputError, match="seem to be swapped"):
        audit(tmp_path, redacted, originals)


def test_substitutes_from_the_list_are_no_swap(tmp_path):
    originals = [message(number, name) for number, name in enumerate(NAMES)]
    shuffled = [message(number, NAMES[number - 1]) for number in range(len(NAMES))]
    assert audit(tmp_path, originals, shuffled).matches()["matched_people"] == len(NAMES)


def test_a_system_that_only_tidies_the_text_fails_and_is_not_taken_for_a_swap(tmp_path):
    """It drops the originals' tags, mends a name in one message, and writes the others' accents as escapes."""
    originals = [f"[EXTERNAL] {message(number, name)}" for number, name in enumerate(NAMES)]
    originals[0] = originals[0].replace("Bello", "Bel1o")
    tidied = [message(number, name).encode("ascii", "xmlcharrefreplace").decode() for number, name in enumerate(NAMES)]
    assert audit(tmp_path, originals, tidied).outcomes()["missed"].mean() == 1


@pytest.mark.parametrize("in_its_place", ["<PERSON>", "Quentin", "{first}"])
@pytest.mark.parametrize(
    "layout", ["{body}\nKey: 1 = {name}", "Customer: {name}\n{body}", '{{"customer": "{name}", "text": "{body}"}}']
)
def test_a_release_that_gives_names_away_in_text_of_its_own_is_no_swap(tmp_path, layout, in_its_place):
    first_names = list(PEOPLE["first_name"])
    originals = [message(number, first) for number, first in enumerate(first_names)]
    bodies = [message(number, in_its_place.format(first=first)) for number, first in enumerate(first_names)]
    outputs = [layout.format(body=body, name=name) for body, name in zip(bodies, NAMES, strict=True)]
    assert audit(tmp_path, originals, outputs).outcomes()["missed"].tolist() == [1] * len(NAMES)


def test_the_command_writes_no_results_for_swapped_columns(tmp_path):
    files = ("--messages", EXAMPLES / "messages.csv", "--names", EXAMPLES / "people.csv")
    done = cli("run", *files, "--text-column", "redacted", "--redacted", "text", "--out", tmp_path / "out", status=2)
    assert "seem to be swapped" in done.stderr
    assert not (tmp_path / "out/summary.json").exists()
