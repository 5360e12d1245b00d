"""Templates of up to the limit on their length, in every layout of a file."""

import csv
import json

import openpyxl
import pytest

from piiaudit import limits
from piiaudit.corpus.template_syntax import parse_template
from piiaudit.corpus.templates import read_templates
from piiaudit.errors import InputError

END = " Ask {{other:Ada Okafor}} or {{Name}}."


def long_template(length, line_end=" "):
    sentence = f'The parcel, marked "fragile"; was late.{line_end}'
    return (sentence * (length // len(sentence) + 1))[: length - len(END)] + END


def write(path, texts):
    if path.suffix == ".txt":
        path.write_text("\n".join(texts))
    elif path.suffix == ".json":
        path.write_text(json.dumps([{"template": text} for text in texts]))
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(json.dumps({"text": text}) for text in texts))
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for text in ["template", *texts]:
            book.active.append([text])
        book.save(path)
    else:
        rows = {
            "bare": [[text] for text in texts],
            "column": [["template"], *([text] for text in texts)],
            "table": [["id", "template"], *enumerate(texts)],
        }
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(rows[path.stem])
    return path


@pytest.mark.parametrize("file", ["a.txt", "a.json", "a.jsonl", "bare.csv", "column.csv", "table.csv", "table.tsv"])
def test_a_template_at_the_limit_is_read_whole_and_a_longer_one_refused(tmp_path, file):
    line_end = " " if file == "a.txt" else "\n"
    texts = [long_template(limits.TEMPLATE_CHARACTERS, line_end), "Hi {{Name}}"]
    found = read_templates(write(tmp_path / file, texts))
    assert list(found.templates) == list(map(parse_template, texts))
    assert not any("unfilled" in note for note in found.notes)
    with pytest.raises(InputError, match="over the limit of 200,000 characters"):
        read_templates(write(tmp_path / file, [texts[0] + "!"]))


def test_a_workbook_takes_a_long_template_unless_excel_has_cut_it(tmp_path):
    text = long_template(32_000)
    assert read_templates(write(tmp_path / "a.xlsx", [text])).templates == (parse_template(text),)
    with pytest.raises(InputError, match=r"row 2: .* its end has probably been cut off"):
        read_templates(write(tmp_path / "a.xlsx", ["{{Name}} " + long_template(40_000)]))


@pytest.mark.parametrize("filler", [" ", ".", "{", "{{other:Ada}} ", "{{Name}} "])
def test_a_long_run_of_one_thing_between_two_slots(tmp_path, filler):
    text = "{{first_name}}" + filler * (190_000 // len(filler)) + "? {{last_name}}"
    (template,) = read_templates(write(tmp_path / "a.txt", [text])).templates
    assert len(template.fill("Jo")) > 50_000


def test_the_note_on_unfilled_placeholders_names_both_marks(tmp_path):
    (note,) = read_templates(write(tmp_path / "a.txt", ["{{Name}} met {{other2:ADA}} in {{city}}"])).notes
    assert "unfilled: {{city}}." in note and "{{pii:Leeds}}" in note and "{{other:Ada Okafor}}" in note
