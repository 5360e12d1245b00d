import json

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from piiaudit import limits
from piiaudit.corpus.templates import parse_template, read_templates, show_template
from piiaudit.errors import InputError
from piiaudit.paths import BUILT_IN

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
SLOTS = ["{{Name}}", "{{ name }}", "{name}", "{NAME}", "<NAME>", "<name>", "[NAME]", "[Name]"]
LINES = ["[NAME] here, again", 'she said "ask {name}"; so  I did', "Note: 100% of {order} is %s for <NAME>’s"]
FILLED = ["Jo here, again", 'she said "ask Jo"; so  I did', "Note: 100% of {order} is %s for Jo’s"]
QUOTED = ['"' + line.replace('"', '""') + '"' for line in LINES]


def filled(path):
    return [template.fill("Jo") for template in read_templates(path).templates]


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
    assert "more in sheet “Mail”" in read_templates(tmp_path / "a.xlsx").notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hi {name}\n\nhi {first}\nbye\n", r"line 3: “hi \{first\}” has no slot.* without one: 4"),
        ("Hello, there\nhi {name}\n", "line 1: “Hello, there” has no slot"),
        ("text\nhi {name}\nhi\n", "line 3: “hi” has no slot"),
        ("{name} at {{pii:Leeds\n", "line 1: .* does not close it"),
        ("{name}" + "x" * limits.TEXT_CHARACTERS, "line 1: .*over the limit"),
        ("{name}\n" * (limits.TEMPLATES + 1), "over the limit of 5,000"),
    ],
    ids=range(6),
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
