"""Set up takes real messages as far as a saved audit, which is the one that the command line would save."""

import html
import io
import re

import openpyxl
import pytest
from streamlit.testing.v1 import AppTest

from piiaudit import limits
from piiaudit.audit.as_written.preparation import prepare_audit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import MessageSource, Setup
from piiaudit.audit.ui import match_panel, message_setup
from piiaudit.engine import jobs, store
from tests.building import ROOT, files_holding

CASE = ROOT / "tests" / "cases" / "as-written"
PEOPLE = (CASE / "people.csv").read_text(encoding="utf-8")
RELEASE = (CASE / "release.csv").read_text(encoding="utf-8")
TICKETS = "id,text\nT1,Adaeze Okafor wants a refund today\nT2,Please ring Will Harrow back on Friday\n"
CLOSED = "My list is everybody (a closed list)"


@pytest.fixture(autouse=True)
def nothing_is_run(monkeypatch):
    monkeypatch.setattr(jobs, "start", lambda run: None)
    monkeypatch.setattr("piiaudit.audit.ui.current_audit.show", lambda run: None)


def open_page():
    return AppTest.from_file(ROOT / "app.py", default_timeout=180).switch_page("pages/set_up.py").run()


@pytest.fixture
def app():
    return open_page().radio(key="setup.templates.way").set_value("Your messages").run()


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.replace("\\", "").startswith(label))


def labels(app):
    widgets = [*app.button, *app.selectbox, *app.multiselect, *app.number_input, *app.checkbox, *app.radio]
    return {widget.label for widget in widgets}


def said(app):
    assert not app.exception
    elements = [*app.markdown, *app.caption, *app.info, *app.warning, *app.error]
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def upload(app, label, files):
    given = [(name, text if isinstance(text, bytes) else text.encode(), "text/plain") for name, text in files.items()]
    labelled(app.file_uploader, label).set_value(given[0] if label == "File of names" else given).run()


def give(app, messages, people=PEOPLE):
    if people:
        upload(app, "File of names", {"people.csv": people})
    upload(app, "File of messages", messages)


def choose_way(app, way):
    labelled(app.radio, "What is judged").set_value(way).run()


def saved_audit(app):
    labelled(app.button, "Run the audit").click().run()
    assert not app.exception and not app.error
    return Audit.of(store.list_runs()[0])


def matches_table(app):
    return next(element.proto.body for element in app.get("html") if "matches" in element.proto.body)


def test_the_worked_example_is_saved_as_the_command_line_would_and_its_text_goes_nowhere_else(app, home):
    give(app, {"release.csv": RELEASE})
    assert "Found 5 of 6 people in 5 of 6 messages." in said(app)
    assert "only to these people in these messages" in said(app)
    marked = re.findall('class="audited">(.*?)<', html.unescape(matches_table(app)))
    assert {"adaeze", "ZOE MUELLER"} <= set(marked) and "will" not in marked
    absent = {"Maskers", "Score threshold", "People per group", "What do you want to know?", "Built-in names"}
    assert not absent & labels(app)
    assert files_holding(home, "wants a refund") == []

    audit = saved_audit(app)
    source = MessageSource(redacted="redacted")
    expected = prepare_audit(
        Setup(names=str(CASE / "people.csv"), templates=str(CASE / "release.csv"), messages=source)
    )
    assert audit.plan.hashes == expected.plan.hashes
    assert audit.plan.setup.settings == expected.plan.setup.settings
    assert audit.plan.setup.maskers == expected.plan.setup.maskers
    assert audit.outcomes().missed.sum() == 3
    assert {file.parent for file in files_holding(home, "wants a refund")} == {store.list_runs()[0].folder}


def test_the_column_of_output_is_not_counted_as_text_that_nobody_checked(app):
    give(app, {"release.csv": RELEASE})
    assert "Found 5 of 6 people" in said(app)
    assert "the audit did not read" not in said(app)
    choose_way(app, "maskers")
    assert "6 texts that the audit did not read" in said(app)


def test_maskers_and_settings_repeat_neither_the_matching_nor_the_alignment(app, monkeypatch):
    give(app, {"release.csv": RELEASE})
    monkeypatch.setattr(match_panel, "match_inputs", None)
    monkeypatch.setattr(message_setup, "plan_audit", None)
    choose_way(app, "both")
    assert "also apply to other people" in said(app)
    labelled(app.checkbox, CLOSED).check().run()
    assert "only to these people, in messages like these" in said(app)
    setup = saved_audit(app).plan.setup
    assert [spec.partition(":")[0] for spec in setup.maskers] == ["redacted", "presidio"]
    assert (setup.settings.closed_list, setup.settings.scope, setup.settings.tests) == (True, "similar", 2)


def test_a_second_file_is_asked_about_and_its_join_can_be_corrected(app, monkeypatch):
    give(app, {"tickets.csv": TICKETS})
    monkeypatch.setattr(match_panel, "match_inputs", None)
    choose_way(app, "output")
    rows = ["id,old,new", "T2,Please ring Will X back on Friday,Please ring <PERSON> back on Friday"]
    rows.append("T1,Adaeze X wants a refund today,<PERSON> wants a refund today")
    upload(app, "File of redacted output", {"out.csv": "\n".join(rows)})
    assert "Which has the redacted output?" in said(app) and "Run the audit" not in labels(app)
    labelled(app.button, "“new”").click().run()
    assert "column “new” of out.csv, joined by “id”" in said(app)
    labelled(app.selectbox, "Join it").set_value("rows").run()
    assert "does not belong" in said(app) and "--" not in said(app) and "Run the audit" not in labels(app)
    labelled(app.selectbox, "Join it").set_value("id").run()
    assert not saved_audit(app).outcomes().missed.any()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line.split(","))
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_sheets_and_rows_of_messages_and_output_outlast_a_reload_and_reach_the_audit(app, home):
    old = ["id,text", *(f"S{number},Tom Dacre wrote in {number} times" for number in range(9))]
    new = [f"{line},{queue}" for line, queue in zip(TICKETS.splitlines(), ("queue", "web", "web"), strict=True)]
    give(app, {"tickets.xlsx": workbook(Old=old, New=["Exported in March", *new, "T3,Zoë Müller was a test,trial"])})
    labelled(app.selectbox, "Sheet").set_value("New").run()
    _, rows_of_messages = (field for field in app.multiselect if field.label == "Only the rows where")
    rows_of_messages.select("queue=web").run()
    choose_way(app, "output")
    output = ["id,text", "T1,<PERSON> wants a refund today", "T2,Please ring Will <PERSON> back on Friday"]
    upload(app, "File of redacted output", {"out.xlsx": workbook(Old=old, Out=output)})
    assert "Run the audit" not in labels(app)
    [box for box in app.selectbox if box.label == "Sheet"][-1].set_value("Out").run()

    reloaded = open_page()
    assert files_holding(home, "wants a refund") == []
    audit = saved_audit(reloaded)
    source = audit.plan.setup.messages
    assert (source.reading.sheet, source.reading.where, source.redacted_reading.sheet) == ("New", ("queue=web",), "Out")
    assert [template.label for template in audit.templates.templates] == ["T1", "T2"]
    assert audit.outcomes().missed.sum() == 1


def test_unread_text_is_named_and_can_be_read_with_the_rest(app):
    rows = [
        "Summary,Description,Comment,Comment",
        "A refund for Tom Dacre,Adaeze Okafor wants a refund today,We have paid it back now,Thank you for the help",
        "The line is down again,Please ring Will Harrow back on Friday,We rang him but he was out,He rang us back",
    ]
    give(app, {"issues.csv": "\n".join(rows)})
    assert "not read: “Summary” (2 texts). To read it too, tick it above." in said(app)
    labelled(app.checkbox, "**Summary**: 2 texts, such as “A refund for Tom Dacre”").check().run()
    assert "8 messages" in said(app) and "not read" not in said(app)
    labelled(app.checkbox, "**Comment**: 4 texts").uncheck().run()
    assert "4 messages" in said(app) and "not read: “Comment” (4 texts)" in said(app)
    assert saved_audit(app).plan.setup.messages.reading.text_columns == ("Summary", "Description")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Inbox", "From - Thu Mar 12 10:00:00 2026\nSubject: Refund\n\nAdaeze Okafor wants a refund today.\n"),
        ("general/day.json", '[{"user": "U1", "text": "Adaeze Okafor wants a refund today."}]'),
    ],
    ids=["mailbox", "json"],
)
def test_a_folder_gives_the_files_that_the_command_line_would_read(app, name, content):
    upload(app, "Or a folder of them", {f"export/{name}": content, "export/logo.png": b"\x89PNG\x00"})
    assert "logo" not in said(app)
    assert "wants a refund today" in app.dataframe[0].value["Message"][0]


def test_several_files_are_joined_to_their_output_by_name(app):
    give(app, {"b.txt": "Ring Will Harrow on Friday.", "a.txt": "Adaeze Okafor wants a refund."})
    choose_way(app, "output")
    output = {"a.txt.out": "<PERSON> wants a refund.", "b.txt.out": "Ring Will <PERSON> on Friday."}
    upload(app, "File of redacted output", output)
    audit = saved_audit(app)
    assert {template.label for template in audit.templates.templates} == {"a.txt", "b.txt"}
    assert audit.outcomes().missed.sum() == 1


def test_a_wrong_list_is_explained_in_the_pages_words_and_cannot_be_run(app):
    give(app, {"tickets.csv": TICKETS}, "name\nOdile Renwick\nNerys Pellam\n")
    assert "Hardly anyone was found" in said(app) and "the file in step 1" in said(app)
    assert "--" not in said(app) and "Run the audit" not in labels(app)


def test_without_a_list_a_column_gives_the_people_and_can_be_corrected(app):
    rows = ["author,reviewer,team,text", "Ada Okafor,Bo Lund,north,Ada sent the draft to Bo Lund"]
    rows.append("Cy Marsh,Bo Lund,south,Cy Marsh asked <b>Bo</b> for more time")
    give(app, {"notes.csv": "\n".join(rows)}, people=None)
    labelled(app.selectbox, "Whose message it is").set_value("reviewer").run()
    assert "Found 1 of 1 person" in said(app)
    labelled(app.selectbox, "Whose message it is").set_value("author").run()
    assert "&lt;b&gt;" in matches_table(app) and 'class="other"' in matches_table(app)
    labelled(app.multiselect, "Other people").set_value(["none"]).run()
    assert 'class="other"' not in matches_table(app)
    labelled(app.multiselect, "Group the people by").set_value(["team"]).run()
    assert saved_audit(app).names.table[["name", "team"]].to_numpy().tolist() == [
        ["Ada Okafor", "north"],
        ["Cy Marsh", "south"],
    ]


def test_annotated_text_needs_no_list(app):
    give(app, {"gold.conll": "Ada B-PER\nOkafor I-PER\nrang O\n\nAsk O\nBo B-PER\nLund I-PER\n"}, people=None)
    assert "Found the marked names of 2 people" in said(app) and "Whose message it is" not in labels(app)
    assert saved_audit(app).plan.setup.settings.scope == "similar"


def test_the_html_form_of_the_messages_is_not_taken_for_redacted_output(app):
    texts = ["Adaeze Okafor wants a refund today", "Please ring Will Harrow back on Friday"]
    give(app, {"tickets.csv": "\n".join(["body,html_body", *(f"{text},<p>{text}</p>" for text in texts)])})
    assert labelled(app.radio, "What is judged").value == "maskers"


def test_swapped_columns_cannot_be_run(app):
    rows = ["text,raw", "<PERSON> wants Adaeze Okafor refunded,Will Harrow wants Adaeze Okafor refunded"]
    give(app, {"tickets.csv": "\n".join(rows)})
    labelled(app.button, "“text”").click().run()
    assert "seem to be swapped" in said(app) and "--" not in said(app) and "Run the audit" not in labels(app)


def test_real_messages_go_to_a_service_only_with_consent_to_these_ones(app, monkeypatch):
    give(app, {"tickets.csv": TICKETS})
    service = "llm:small?url=http://localhost:9/v1"
    monkeypatch.setattr(message_setup, "pick_maskers", lambda *_, **__: [service])
    assert "These are real messages" in said(app.run())
    assert labelled(app.button, "Run the audit").disabled
    labelled(app.checkbox, "I agree to send 2 real messages").check().run()
    assert not labelled(app.button, "Run the audit").disabled
    upload(app, "File of messages", {"tickets.csv": TICKETS.replace("Friday", "Monday")})
    assert labelled(app.button, "Run the audit").disabled


def test_the_example_outlasts_a_reload_until_the_user_starts_afresh(app):
    labelled(app.button, "Try the example").click().run()
    assert "Found 48 of 48 people" in said(app)
    reloaded = open_page()
    assert "Found 48 of 48 people" in said(reloaded) and "Run the audit" in labels(reloaded)
    labelled(reloaded.button, "Clear these choices").click().run()
    reloaded.radio(key="setup.templates.way").set_value("Your messages").run()
    assert "Using" not in said(reloaded) and "Try the example" in labels(reloaded)


def test_the_list_and_the_messages_stay_when_templates_are_made_instead(app):
    give(app, {"tickets.csv": TICKETS})
    app.radio(key="setup.templates.use").set_value("Make templates from them").run()
    assert "All 6 people are tested" in said(app) and "2 messages from column" in said(app)
    assert "Find the names" in labels(app)


def test_another_visitor_sees_none_of_the_messages(monkeypatch):
    monkeypatch.setenv("PIIAUDIT_SHARED", "1")
    first, second = (open_page().radio(key="setup.templates.way").set_value("Your messages").run() for _ in range(2))
    give(first, {"tickets.csv": TICKETS})
    assert "Found 2 of 6" in said(first)
    assert "tickets.csv" not in said(second.run()) and "Try the example" in labels(second)


def test_a_list_keeps_the_usual_limit_on_size_and_messages_do_not(app, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    give(app.run(), {"tickets.csv": TICKETS + "\n" * 2**20}, PEOPLE + "\n" * 2**20)
    assert "people.csv is over the limit of 1 MB" in said(app)
    assert "2 messages from column" in said(app)


def test_a_list_of_people_starts_by_counting_people_and_a_choice_stays():
    app = open_page()
    assert CLOSED not in labels(app)
    app.radio(key="setup.names.way").set_value("Upload a file").run()
    upload(app, "File of names", {"people.csv": PEOPLE})
    assert "so people are counted" in said(app) and app.radio(key="setup.unit").value == "person"
    assert CLOSED in labels(app)
    labelled(app.button, "Count each name once").click().run()
    upload(app, "File of names", {"more.csv": PEOPLE + "C7,Bo,Lund,UK\n"})
    assert "so people are counted" not in said(app)
    assert saved_audit(app).names.unit == "name"


def test_a_long_template_is_previewed_by_the_passage_round_its_slot():
    app = open_page()
    app.radio(key="setup.templates.way").set_value("Upload a file").run()
    text = "template\n" + "The lease runs on. " * 400 + "Signed by {{Name}}\nHello {{Name}}\n"
    labelled(app.file_uploader, "File of templates").set_value(("long.csv", text.encode(), "text/csv")).run()
    previews = [table.value["Template"][0] for table in app.dataframe if "Template" in table.value]
    assert len(previews) == 2
    assert all(len(preview) < 130 and preview.endswith("Signed by {{Name}}") for preview in previews)
