import csv
import json
import re
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from piiaudit import limits
from piiaudit.corpus.template_syntax import parse_template, show_template
from piiaudit.corpus.templates import read_templates
from piiaudit.errors import InputError, Question
from piiaudit.inputs.options import ReadingOptions
from piiaudit.paths import BUILT_IN

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
SLOTS = ["{{Name}}", "{{ name }}", "{name}", "{NAME}", "<NAME>", "<name>", "[NAME]", "[Name]"]
LINES = ["[NAME] here, again", 'she said "ask {name}"; so  I did', "Note: 100% of {order} is %s for <NAME>’s"]
FILLED = ["Jo here, again", 'she said "ask Jo"; so  I did', "Note: 100% of {order} is %s for Jo’s"]
QUOTED = ['"' + line.replace('"', '""') + '"' for line in LINES]


def filled(path, **choices):
    return [template.fill("Jo") for template in read_templates(path, ReadingOptions(**choices)).templates]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.txt", "\n".join(LINES)),
        ("a.txt", "\r\n\r\n".join(LINES)),
        ("a.txt", "```\n" + "\n".join(LINES) + "\n```"),
        ("a.csv", "\n".join(LINES)),
        ("a.csv", "\n".join(QUOTED)),
        ("a.csv", "Template\n" + "\n".join(LINES)),
        ("a.csv", "Our chats\n\ntemplate\n" + "\n".join(QUOTED)),
        ("a.csv", "id,text,topic\n" + "".join(f"{n},{line},x\n" for n, line in enumerate(QUOTED))),
        ("a.csv", "id;wording\n" + "".join(f"{n};{line}\n" for n, line in enumerate(QUOTED))),
        ("a.csv", "".join(f"{n},{line}\n" for n, line in enumerate(QUOTED, 1))),
        ("a.csv", "".join(f"{line},\n" for line in QUOTED)),
        ("a.txt", "".join(f"{n}\t{line}\n" for n, line in enumerate(LINES))),
        ("a.json", json.dumps(LINES)),
        ("a.json", json.dumps({"templates": LINES})),
        ("a.json", json.dumps([{"id": n, "body": line} for n, line in enumerate(LINES)])),
    ],
    ids=range(15),
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_every_way_of_saving_gives_the_same_templates(tmp_path, file, text, encoding):
    (tmp_path / file).write_bytes(text.encode(encoding))
    assert filled(tmp_path / file) == FILLED


def test_the_sheet_and_column_with_slots_are_found(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this workbook"])
    for title, rows in {"Chats": [["id", "wording"], *enumerate(LINES)], "Mail": [["Dear {name}"]]}.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert filled(tmp_path / "a.xlsx") == FILLED
    assert "Only sheet “Chats” was read, not “Sheet”, “Mail”." in read_templates(tmp_path / "a.xlsx").notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hi {name}\n\nhi {first}\nbye\n", r"line 3: “hi \{first\}” has no slot.* without one: 4"),
        ("Hello, there\nhi {name}\n", "line 1: “Hello, there” has no slot"),
        ("text\nhi {name}\nhi\n", "line 3: “hi” has no slot"),
        ("{name} at {{pii:Leeds\n", "line 1: .* does not close it"),
        ("{name}" + "x" * limits.TEMPLATE_CHARACTERS, "line 1: .*over the limit"),
        ("{name}\n" * (limits.TEMPLATES + 1), "over the limit of 5,000"),
        ("id,text\n" + "1,{name}\n" * 2 * limits.TEMPLATES, "10,001 rows, over the limit of 5,000"),
    ],
    ids=range(7),
)
def test_faults_are_reported_by_line(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_templates(tmp_path / "a.csv")


def test_a_repeated_template_counts_once(tmp_path):
    (tmp_path / "a.txt").write_text("hi {name}\nbye {name}\nhi <NAME>\n")
    templates = read_templates(tmp_path / "a.txt")
    assert len(templates.templates) == 2
    assert "line 3 repeats line 1" in templates.notes[0]


def test_other_pii_is_marked_also_round_a_slot():
    template = parse_template("{a}} {{pii:Leeds}}, {{PII:x.{name}@example.com}} }}")
    assert template.fill("Jo") == "{a}} Leeds, x.Jo@example.com }}"
    marked = [part[a:b] for part, ranges in zip(template.parts, template.other_pii, strict=True) for a, b in ranges]
    assert marked == ["Leeds", "x.", "@example.com"]


def test_the_papers_templates_load_exactly_as_written(public_data):
    path = public_data / "behind-the-mask" / "templates.csv"
    lines = path.read_text(encoding="utf-8").splitlines()
    assert len(lines) == 32
    assert filled(path) == [line.replace("{{Name}}", "Jo") for line in lines]


def test_built_in_and_example_templates():
    chat = read_templates(BUILT_IN / "templates" / "chat.txt").templates
    assert len(chat) == 40
    assert {(t.parts[0] == "", t.parts[-1] == "") for t in chat} == {(True, False), (False, True), (False, False)}
    assert len(read_templates(BUILT_IN / "examples" / "templates.txt").templates) == 8


text = st.text("ab {}[]<>%s$\\,\"'’é李😀", max_size=10)
pieces = st.lists(st.tuples(text, st.text("ab1 @.", max_size=5), text), min_size=2, max_size=4)


@seeded
@given(pieces, st.sampled_from(SLOTS), st.one_of(st.text(min_size=1), st.sampled_from([*SLOTS, r"\1", "%s"])))
def test_filling_changes_nothing_but_the_slots(pieces, slot, name):
    # The dots keep a neighbouring brace from becoming a part of the slot.
    line = slot.join(f".{before}{'{{pii:' + pii + '}}' if pii else ''}{after}." for before, pii, after in pieces)
    template = parse_template(line)
    sentence = template.fill(name)
    assert sentence == name.join(f".{''.join(piece)}." for piece in pieces)
    assert [sentence[start:end] for start, end in template.name_ranges(name)] == [name] * (len(pieces) - 1)
    marked = [part[a:b] for part, ranges in zip(template.parts, template.other_pii, strict=True) for a, b in ranges]
    assert marked == [pii for _, pii, _ in pieces if pii]
    assert parse_template(show_template(template)) == template


CASES = Path(__file__).parents[1] / "cases" / "templates"


def test_a_persons_placeholder_is_a_slot_and_a_line_without_one_is_listed():
    assert filled(CASES / "person-slot.txt") == ["Please ring Jo before noon", "The form was signed by Jo"]
    assert "no slot for the name: line 3 “My card" in read_templates(CASES / "person-slot.txt").notes[0]


def test_other_placeholders_are_named():
    found = read_templates(CASES / "other-placeholders.txt")
    assert found.templates[0].fill("Jo") == "Ship the parcel to Jo at {{street_address}}, {{city}}"
    assert "unfilled: {{street_address}}, {{city}}, {{phone_number}}." in " ".join(found.notes)
    assert "several people in line 2" in " ".join(found.notes)


def test_a_transcript_keeps_its_speakers(tmp_path):
    expected = ["Agent:\tHello Jo, how can I help?", "Agent:\tSorry about that, Jo"]
    assert filled(CASES / "tab_transcript2.txt") == expected
    (tmp_path / "a.txt").write_text("10:32\tCaller\tIt is {name}\n10:33\tAgent\tHello {name}\n")
    assert filled(tmp_path / "a.txt") == ["10:32\tCaller\tIt is Jo", "10:33\tAgent\tHello Jo"]
    assert filled(tmp_path / "a.txt", text_column="Column 3") == ["It is Jo", "Hello Jo"]


@pytest.mark.parametrize(
    "slot",
    [
        *("{{person}}", "{{ PERSON }}", "{{first_name}} {{last_name}}", "{firstName} {middleName} {lastName}"),
        *(
            "{{last_name}}, {{first_name}}",
            "{{name}} {{surname}}",
            "{{customer_name}}",
            "{{ user.first_name | title }}",
        ),
        *("${full_name}", "{!Contact.FirstName}", "*|FNAME|* *|LNAME|*", "%FIRSTNAME%", "«First_Name» «Last_Name»"),
        *("[Customer Name]", "<PERSON>", "[FIRST NAME] [LAST NAME]", "{{Vorname}} {{Name}}"),
        *("{{{Recipient.FirstName}}} {{{Recipient.LastName}}}", "<<First Name>> <<Last Name>>", "%(first_name)s"),
        *("{{ticket.requester.name}}", "$first_name", "{{first_name}} {{middle_initial}}. {{last_name}}"),
    ],
)
def test_other_tools_slots(slot):
    assert parse_template(f"Dear {slot}, welcome") == parse_template("Dear {name}, welcome")


@pytest.mark.parametrize(
    "text",
    ["{{company_name}}", "{{company.name}}", "{{user_name}}", "{{people}}", "[Doctor]", "[PERSON]", "{{street_name}}"],
)
def test_what_is_no_persons_slot_stays_text(text):
    assert parse_template(f"{text} {{name}}").fill("Jo") == f"{text} Jo"


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("{{agent_name}} rang {{Name}}", "{{other1:Robin Ashdown}} rang {{Name}}"),
        ("{{person1}} paid {{person2}}, said {{person1}}", "{{Name}} paid {{other1:Robin Ashdown}}, said {{Name}}"),
        ("{{last_name}}, {{last_name}} and {{last_name}}", "{{Name}}, {{other1:Ashdown}} and {{other2:Whitlock}}"),
        ("{{first_name}} at {{pii:{{last_name}}@x.org}}", "{{Name}} at {{pii:{{other1:Ashdown}}@x.org}}"),
        ("{{user.first_name}} rang {{agent.first_name}}", "{{Name}} rang {{other1:Robin}}"),
        ("{name} and {name}", "{{Name}} and {{Name}}"),
    ],
)
def test_other_people_get_a_fixed_name(line, shown):
    assert show_template(parse_template(line)) == shown


LETTERS = ["Hello,\nthis is {name}.\n\nBye; thanks", 'Dear team,\n"{name}" rang, twice,\ntoday']


@pytest.mark.parametrize("header", [["template"], ["id", "text"], ["Nr", "Vorlage"], ["Vorlage"], [], ["", ""]])
@pytest.mark.parametrize("separator", ",;\t")
def test_quoted_rows_of_several_lines(tmp_path, header, separator):
    with (tmp_path / "a.csv").open("w", newline="") as file:
        rows = [[number, letter][-max(len(header), 1) :] for number, letter in enumerate(LETTERS, 1)]
        csv.writer(file, delimiter=separator).writerows([header, *rows])
    assert filled(tmp_path / "a.csv") == [letter.replace("{name}", "Jo") for letter in LETTERS]


def test_two_columns_of_templates_are_asked_about(tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,English,German\n1,Hi {name},Hallo {name}\n2,Bye {name},\n3,Ask {name},Frag {name}"
    )
    with pytest.raises(Question, match="Several columns hold slots"):
        read_templates(tmp_path / "a.csv")
    found = read_templates(tmp_path / "a.csv", ReadingOptions(text_column="german"))
    assert [template.fill("Jo") for template in found.templates] == ["Hallo Jo", "Frag Jo"]
    assert "Left out 1 row with nothing in “German”: 3." in found.notes


def test_another_encoding_can_be_chosen(tmp_path):
    (tmp_path / "a.txt").write_bytes("{name} přišel".encode("cp1250"))
    assert filled(tmp_path / "a.txt", encoding="cp1250") == ["Jo přišel"]
    assert filled(tmp_path / "a.txt", encoding="cp1252") == ["Jo pøišel"]


def test_presidio_researchs_templates(public_data):
    path = public_data / "presidio-research" / "templates.txt"
    lines = path.read_text(encoding="utf-8").splitlines()
    slot = re.compile(r"\{\{(person|((first|last)_)?name(_male|_female|_nonbinary)?)\}\}")
    named = list(dict.fromkeys(filter(slot.search, lines)))
    found = read_templates(path)
    assert f"Left out {sum(not slot.search(line) for line in lines)} lines with no slot" in found.notes[0]
    assert len(found.templates) == len(named)
    for template, line in zip(found.templates, named, strict=True):
        if len(slot.findall(line)) == 1:
            assert template.fill("Jo") == slot.sub("Jo", line).replace("\\n", "\n")
        assert not slot.search(template.fill("Jo"))


def test_kinds_that_differ_only_in_case_are_one(tmp_path):
    (tmp_path / "a.csv").write_text("text,channel\nHi {name},mail\nBye {name},MAIL\nAsk {name},mail\nYo {name},chat")
    kinds = [dict(template.kinds)["channel"] for template in read_templates(tmp_path / "a.csv").templates]
    assert kinds == ["mail", "mail", "mail", "chat"]
