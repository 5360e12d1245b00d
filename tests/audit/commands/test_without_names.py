"""Results that are to hold no names, and none a local path."""

import gzip
import json
import re
import shutil
import zipfile

import pandas as pd
import pytest

from piiaudit.audit.files_with_names import BOOKKEEPING, WITH_NAMES, WITHOUT_NAMES
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.sanitised_audit import SanitisedAudit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import MEETING_NOTES
from piiaudit.audit.views.summary import summary
from piiaudit.corpus.finders import MAY_HOLD_NAMES
from piiaudit.engine import store, stored
from piiaudit.fix.recipe_files import without_local_paths
from piiaudit.inputs.harmless import is_harmless
from piiaudit.inputs.names.personal_columns import identifies_people
from piiaudit.maskers.local_paths import without_folders
from piiaudit.maskers.recipe.file import Part, Recipe, parse_recipe
from piiaudit.maskers.spec import Spec
from piiaudit.presentation.numbering import Numbering
from tests.building import ROOT, audit_of, cli, made_up, name_table, write_inputs
from tests.maskers.services import masker_service
from tests.toy_maskers import erratic, nothing, spec

CASES = ROOT / "tests" / "cases" / "names"
MANUAL = (ROOT / "docs" / "without-names.md").read_text("utf-8")


def text_of(path):
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist())).decode()
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".piiaudit" else path.read_bytes()).decode()


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("hr_small_pii.csv", []),
        ("hr_small_pii.csv", ["--by", "SSN", "--by", "Email+gender", "--by", "Date of Birth"]),
        ("hr120_manager.csv", []),
        ("hr120_manager.csv", ["--by", "Manager Name"]),
    ],
)
@pytest.mark.slow
def test_nothing_of_the_users_is_filed_or_printed(file, options, tmp_path):
    shutil.copy(CASES / file, tmp_path / "staff.csv")
    (tmp_path / "texts.txt").write_text("tell Orrin Velde that {name} has gout\nask {name}\nask {name}\n")
    inputs = ("--names", tmp_path / "staff.csv", "--templates", tmp_path / "texts.txt", "--out", tmp_path / "out")
    done = cli("run", *inputs, *options, "--masker", spec("erratic"), "--masker", spec("down"), "--no-names", status=2)
    (run,) = store.list_runs()
    staff = pd.read_csv(tmp_path / "staff.csv", dtype=str).drop(columns=["Employee ID", "Gender"])
    run.put(MEETING_NOTES, f"We spoke of {staff['Name'][0]}'s case.")
    again = cli("resume", run.id, status=2)
    gate = cli("gate", tmp_path / "out", "--baseline", tmp_path / "out", "--max-fnr", 100, "--max-gap", 100, status=3)

    filed = " ".join(text_of(tmp_path / "out" / name) for name in ("report.html", "tables.xlsx", "summary.json"))
    printed = " ".join(part for each in (done, again, gate) for part in (each.stdout, each.stderr))
    assert [secret for secret in {*staff.stack(), "Orrin", "gout"} if secret in filed + printed] == []
    # She is a manager too, and as a group she has a number.
    assert ("We spoke of No. " if "Manager Name" in options else "We spoke of [name]") in filed
    assert "mention an audited name" in again.stderr
    assert "may hold names: setup.toml, audit.piiaudit, outcomes.csv" in done.stderr
    assert [path.name for path in (tmp_path / "out").iterdir() if str(tmp_path) in text_of(path)] == []
    if not options:
        assert {result["by"] for result in json.loads(text_of(tmp_path / "out/summary.json"))["results"]} == {"gender"}
        assert "Email (holds e-mail addresses)" in done.stderr
        kept = " ".join(map(text_of, (tmp_path / "out").iterdir())) + str(run.get(stored.PLAN))
        assert [
            cell for cell in staff.drop(columns=["Name"]).stack() if cell in kept and cell not in set(staff["Name"])
        ] == []


@pytest.mark.slow
def test_a_service_that_echoes_the_text_in_its_error_is_not_quoted(tmp_path):
    inputs = write_inputs(tmp_path, name_table(A=2000), ["tell Orrin that {name} has gout"])
    with masker_service("presidio server", tmp_path) as (service, masker):
        service.fault = lambda request: (400, {"error": f"refused: {request.body['text']}"})
        named, bare = (
            cli("run", *inputs, "--masker", masker, *options, "--out", tmp_path / "out", status=2)
            for options in ([], ["--no-names"])
        )
    assert "has gout" in named.stderr
    assert "refused" in bare.stderr
    assert not re.search("Orrin|Aua|gout", bare.stdout + bare.stderr)


def test_numbering_the_groups_changes_no_figure():
    # The numbers put the groups into another order, which the seeded test across names must not notice.
    table = name_table(A=20, B=20, C=20).assign(team=["Billing", "Team Haugland", "Sales"] * 20)
    named = AuditResults(audit_of(table, erratic))
    before, after = (summary(results)["results"][0] for results in (named, named.without_names()))
    assert list(after["groups"]) == ["Billing", "No. 3", "Sales"]
    assert json.loads(json.dumps(before).replace("Team Haugland", "No. 3")) == json.loads(json.dumps(after))
    assert named.without_names().audit.key().to_numpy().tolist() == [["Group under team", "No. 3", "Team Haugland"]]


def test_a_listed_name_is_not_harmless_even_if_its_words_are():
    table = name_table(A=40).assign(team=["North West", "South East"] * 20)
    table.loc[0, "name"] = "North West"
    assert set(SanitisedAudit(audit_of(table, nothing)).names.table["team"]) == {"No. 1", "South East"}


def test_a_maskers_file_is_filed_without_its_folder(tmp_path):
    inputs = write_inputs(tmp_path, name_table(A=20))
    cli("sentences", *inputs, "--out", tmp_path / "sentences.csv")
    ids, texts = pd.read_csv(tmp_path / "sentences.csv")[["id", "text"]].to_numpy().T
    for release, redacted in (("old one", texts), ("new", pd.Series(texts).str.replace(r"Au\w+", "***", regex=True))):
        (tmp_path / release).mkdir()
        pd.DataFrame({"id": ids, "redacted": redacted}).to_csv(tmp_path / release / "results.csv", index=False)
    maskers = [
        part for release in ("old one", "new") for part in ("--masker", f"recorded:{tmp_path / release}/results.csv")
    ]
    cli("run", *inputs, *maskers, "--out", tmp_path / "out")
    # The set-up must name the file to repeat the audit.
    assert [path.name for path in (tmp_path / "out").iterdir() if str(tmp_path) in text_of(path)] == ["setup.toml"]
    assert list(pd.read_csv(tmp_path / "out/outcomes.csv").groupby("masker", sort=False)["missed"].mean()) == [1, 0]
    cli("gate", tmp_path / "out", *maskers[:2], status=1)


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ("Read /home/ann lee/hr/staff.csv, then 3/4 of it.", "Read staff.csv, then 3/4 of it."),
        (r"C:\Users\Ann\model is gone", "model is gone"),
        (r'{"error": "no \/home\/ann\/model.bin"}', '{"error": "no model.bin"}'),
        (r'{"error": "C:\\Users\\Ann Lee\\model is gone"}', '{"error": "model is gone"}'),
        (r'"Traceback:\n/home/ann/app.py"', r'"Traceback:\napp.py"'),
        ("en=hf%3A%2Fhome%2Fann%2Fmodel&de=x", "en=hf%3Amodel&de=x"),
        ("dslim/bert-base-NER at https://example.test/a/b, and/or </b>",) * 2,
    ],
)
def test_folders_are_taken_out_of_text(text, bare):
    assert without_folders(text) == bare


@pytest.mark.parametrize(
    ("heading", "values", "identifying"),
    [
        ("Reach", ["a@x.test", "b@x.test"], True),
        ("Tel", ["555-1234", "555-9876"], True),
        ("Nr", ["+44 20 7946 0018", "+44 20 7946 0019"], True),
        ("Geboren", ["02.03.1984", "15.07.1990"], True),
        ("Chef", ["Wong, Sara", "OKAFOR, JOHN"], True),
        ("Spouse", ["Maria", "John"], True),
        ("Desk", made_up("D", 30), True),
        ("Born", ["1970-1979", "1980–1989"], False),
        ("Income", ["$25,000 to $49,999", "$50,000-$74,999"], False),
        ("Manager", ["Yes", "No"], False),
        ("Department name", ["Human Resources", "Customer Care", "Sales"], False),
        ("Ethnicity", ["Black Caribbean", "Asian Indian", "White British", "Native American"], False),
        ("Office", ["Virginia", "Georgia", "Austin"], False),
        ("Country of birth", ["Sri Lanka", "New Zealand", "Sierra Leone"], False),
    ],
)
def test_columns_that_point_at_people(heading, values, identifying):
    table = name_table(A=30).assign(**{heading: (values * 15)[:30]})
    assert bool(identifies_people(table, heading)) == identifying


def test_notes_lose_audited_names_in_any_spelling():
    folder = ROOT / "tests" / "cases" / "privacy"
    names = (folder / "notes-names.txt").read_text("utf-8").splitlines()
    audit = SanitisedAudit(audit_of(pd.DataFrame({"name": [*names, "Will Harrow"]}), nothing))
    assert audit.shown_notes((folder / "notes.txt").read_text("utf-8").strip()) == (
        "[name] was missed. Also [name] and [name], and Ms [name]. it misses [name] and [name] every time. "
        "Mr Al [name] too."
    )
    assert audit.names_in("Runa Fenlow will ask Will, MUELLER and Jos%C3%A9.") == ["Will", "MUELLER", "Jos%C3%A9"]


@pytest.mark.parametrize("file", ["default.piiaudit", "fixed.piiaudit"])
def test_built_in_sets_and_stock_maskers_keep_their_names(file):
    named = AuditResults(Audit.open(ROOT / "data" / "recorded" / file))
    sanitised = named.without_names()
    assert sanitised.audit.key().empty
    assert sanitised.audit.header.validation == named.audit.header.validation
    assert [masker.record for masker in sanitised.maskers] == [masker.record for masker in named.maskers]


def test_the_manual_lists_every_file_that_holds_names():
    section = MANUAL.partition("## Which files hold names")[2].partition("\n## ")[0]
    opening, table, closing = section.strip().split("\n\n")
    first_column = " ".join(row.split("|")[1] for row in table.splitlines())
    for text, files in ((opening, WITHOUT_NAMES), (first_column, WITH_NAMES), (closing, BOOKKEEPING)):
        assert sorted(re.findall(r"`([\w.][\w.-]*)/?`", text)) == sorted(files)


def test_the_manuals_examples_of_labels_are_true():
    row = MANUAL.partition("| Stays | Gets a number |")[2].splitlines()[2]
    stay, numbered = (re.findall("`(.+?)`", cell) for cell in row.split("|")[1:3])
    assert stay and numbered
    assert list(filter(is_harmless, [*stay, *numbered])) == stay


def test_our_own_sentences_lose_only_what_they_quote():
    numbering = Numbering()
    numbering.id("File", "Haugland staff.csv", "File 1")
    ours = f"The file {{}} was not at hand, so spaCy's counts may be rougher. {MAY_HOLD_NAMES} Will that settle it?"
    assert numbering.sentence(ours.format("Haugland staff.csv")) == ours.format("File 1")
    note = "Note: Even a perfect masker could not pass. Set AWS_SECRET_ACCESS_KEY or LLM_KEY."
    assert numbering.sentence(note) == note
    quoting = "Cannot read “Adaeze, summer baker” in /home/ann/okoro_list.csv for ann@mail.test or Hope."
    assert numbering.sentence(quoting) == "Cannot read “…, … …” in … for … or …."


def test_a_recipe_that_is_passed_on_holds_no_local_path():
    by_language = str(Spec("by-language", options={"de": "spacy:/home/ann/de", "en": "presidio:en_core_web_lg"}))
    specs = ["hf:/home/ann/ner", "python:rules:find?python=/home/ann/bin/python", by_language]
    recipe = Recipe(parts=tuple(Part(masker=masker) for masker in specs))
    files, to_supply = without_local_paths({"recipe.toml": recipe.to_toml().encode()})
    parts = parse_recipe(files["recipe.toml"].decode(), "recipe.toml").parts
    assert [part.masker for part in parts[:2]] == ["hf:./ner", "python:rules:find?python=./python"]
    assert to_supply == ["ner", "python", "de"] and b"ann" not in files["recipe.toml"]
