"""People are planted in everything that a user can name. No output that claims to be without names may show one."""

import gzip
import html
import io
import json
import random
import re
import zipfile
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
from anyascii import anyascii

import piiaudit
from piiaudit.audit.files_with_names import BOOKKEEPING, WITH_NAMES, WITHOUT_NAMES
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import MEETING_NOTES
from piiaudit.decisions import files, verification
from piiaudit.decisions.dossier import Dossier
from piiaudit.decisions.model import Resolution
from piiaudit.engine import store, stored
from piiaudit.engine.stored import MASKER_NAMES
from piiaudit.fix import handover
from piiaudit.maskers.recipe.file import Part, Recipe
from tests.building import cli

pytestmark = pytest.mark.slow

# Names that no list of rare words would catch. Each is searched for whole.
OF_ORDINARY_WORDS = ("Summer Baker", "Christian White", "Hope Fisher")
MASKER = '''
import re

def {function}(texts):
    """Covers the first two letters of each capitalised word, under a label of its own for some."""
    words = [re.finditer(r"[A-Z]\\w+", text) for text in texts]
    return [[(w.start(), w.start() + 2, "{label}" if w[0] < "M" else "PERSON", 0.9) for w in found] for found in words]

def hiding_all(texts):
    return [[(0, len(text), "PERSON", 1.0)] for text in texts]

def refusing(texts):
    if any("parcel" in text for text in texts):
        raise ValueError(f"{{__file__}} cannot read: {{texts[0]}}")
    return [[] for _ in texts]
'''
SENTENCES = (
    "hello {name}, the parcel for {other} is on its way",
    "we told {other} that {name} got the refund",
    "please ask {name} to send the form back to {other}",
    "the booking for {name} was moved by {other}",
    "thanks {name}, and say hello to {other}",
    "{other} says that {name} wants another card",
)


class Planter:
    """Invents people from a seed, and remembers where each was planted."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self.places = dict.fromkeys(OF_ORDINARY_WORDS, "a name of ordinary words")

    def word(self, place):
        syllables = [self._random.choice("bdfgklmnprstvz") + self._random.choice("aeiou") for _ in range(4)]
        word = "".join(syllables).capitalize() + self._random.choice(["q", "qé", "qø"])
        self.places[word[:-1] if not word.isascii() else word] = place
        return word

    def plain(self, place):
        return anyascii(self.word(place))

    def person(self, place):
        return f"{self.word(place)} {self.word(place)}"

    def found_in(self, outputs):
        """Return each output that shows somebody, with where they were planted."""
        leaks = set()
        for output, content in outputs.items():
            text = readable(content)
            words = set(re.findall(r"[a-z]{8}q", text))
            for name, place in self.places.items():
                if name.lower() in words or (" " in name and name.lower() in text):
                    leaks.add((output, place))
        return sorted(leaks)


def readable(content):
    """Unpack archives, workbooks and gzip, undo escapes, and drop case, accents and the gaps between words."""
    if isinstance(content, bytes):
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                return " ".join(f"{readable(name)} {readable(archive.read(name))}" for name in archive.namelist())
        if content.startswith(b"\x1f\x8b"):
            return readable(gzip.decompress(content))
        content = content.decode("utf-8", "replace")
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), unquote(unquote(html.unescape(content))))
    return re.sub(r"[\s_+\\-]+", " ", anyascii(text).lower())


class Project:
    """A user's folder of inputs, with somebody in every name, heading and cell."""

    def __init__(self, root, seed):
        self.plant = plant = Planter(seed)
        self.folder = root / f"{plant.plain('a folder')} summer_baker"
        self.folder.mkdir()
        self.outputs = {}
        self.heading = f"Team of {plant.word('a heading')}"
        self.people = self._people()
        self.names = self.folder / f"{plant.person('the file of names')}.xlsx"
        self.people.to_excel(self.names, sheet_name=plant.person("a sheet"), index=False)
        module, function, self.label = (plant.plain(f"a masker's {part}") for part in ("module", "function", "label"))
        self.label = self.label.upper()
        (self.folder / f"{module}.py").write_text(MASKER.format(function=function, label=self.label))
        self.masker = f"python:{module}:{function}?version=by {plant.plain('a version')}"
        self.hiding_all = f"python:{module}:hiding_all"
        self.refusing = f"python:{module}:refusing?batch=1"
        self.kinds = ["billing", f"Complaint about {plant.person('a kind')}", "Hope Fisher"]

    def _people(self):
        plant = self.plant
        teams = ["Nigeria", f"Team {plant.word('a group')}", "Christian White"]
        managers = [plant.person("a column of managers") for _ in range(3)]
        rows = [
            {
                "name": plant.person("the audited names"),
                self.heading: teams[row % 3],
                "gender": ["female", "male"][row % 2],
                "manager": managers[row // 80],
                "email": f"{plant.plain('an address')}@mail.test",
            }
            for row in range(240)
        ]
        return pd.DataFrame(rows).assign(**{f"Remarks by {plant.word('an ignored heading')}": "none"})

    def save(self, table, place):
        path = self.folder / f"{self.plant.person(place)}.csv"
        table.to_csv(path, index=False)
        return path

    def templates(self):
        texts = [text.format(name="{name}", other=self.plant.person("a template").lower()) for text in SENTENCES]
        heading = f"{self.plant.word('the heading of a kind')} queue"
        table = pd.DataFrame({"template": [*texts, texts[0]], heading: [*self.kinds * 2, "billing"]})
        return self.save(table, "the file of templates")

    def messages(self):
        plant = self.plant
        agents = [plant.person("a column of agents") for _ in range(3)]
        headings = [f"{plant.word('a heading of the messages')} {word}" for word in ("customer", "queue")]
        rows = []
        for row, name in enumerate(self.people["name"]):
            text = SENTENCES[row % 6].format(name=name, other=agents[row % 3])
            rows.append(
                {
                    "id": plant.plain("a message's id"),
                    headings[0]: name,
                    "agent": agents[row % 3],
                    headings[1]: ["billing", "returns", *self.kinds[1:], "sales"][row % 5],
                    "body": f"{text} for the {row}th time",
                    "redacted": f"{text.replace(name, '[NAME]') if row % 4 else text} for the {row}th time",
                }
            )
        return self.save(pd.DataFrame(rows), "the file of messages")

    def out(self):
        return self.folder / self.plant.plain("a results folder")

    def cli(self, *arguments, status=0):
        done = cli(*arguments, status=status, cwd=self.folder)
        self.outputs[f"{len(self.outputs)}: the terminal of {arguments[0]}"] = done.stdout + done.stderr
        return done

    def audit(self, *arguments):
        """Run an audit, give it a title and notes, file it again with them, and judge it against itself."""
        out = self.out()
        self.cli("run", "--names", self.names, *arguments, "--no-names", "--out", out)
        run = store.list_runs()[0]
        run.put(stored.NAME, f"For {self.plant.person('the title of an audit')}")
        run.put(MASKER_NAMES, {0: f"April {self.plant.word('the name of a masker')}"})
        run.put(MEETING_NOTES, self.notes())
        self.cli("resume", run.id)
        self.collect(out)
        self.gate(out, "--baseline", out, status=1)
        return out, run

    def notes(self):
        first, second, third = self.people["name"][:3]
        team = self.people[self.heading][1]
        return f"{first} was missed, and {anyascii(second).lower()} too. {third.split()[1].upper()}'s in {team}."

    def collect(self, out):
        """Keep the files that claim to be without names, and check that every other file is listed as holding some."""
        assert {path.name for path in out.iterdir()} <= {*WITHOUT_NAMES, *WITH_NAMES, *BOOKKEEPING}
        for name in (*WITHOUT_NAMES, *BOOKKEEPING):
            if (out / name).exists():
                self.outputs[f"{len(self.outputs)}: {name}"] = (out / name).read_bytes()

    def gate(self, out, *options, status):
        self.cli("gate", out, *options, "--json", "gate.json", "--markdown", "gate.md", status=status)
        for name in ("gate.json", "gate.md"):
            self.outputs[f"{len(self.outputs)}: {name}"] = (self.folder / name).read_bytes()

    def decide(self, run, proof=None):
        """Record a decision on the audit or its fix, and check that both the record and the audit verify."""
        original = AuditResults(Audit.of(run))
        dossier = Dossier(original.maskers[0], original)
        if proof:
            validation = AuditResults(Audit.of(proof))
            recipe = handover.read_recipe_files(handover.recipe_archive_path(proof))["recipe.toml"].decode()
            dossier = Dossier(validation.maskers[0], original, validation, recipe)
        later = date.today() + timedelta(90)
        typed = dict.fromkeys(("why", "conditions"), self.notes())
        resolution = Resolution(choice="accept with conditions", by="The board", review_on=later, **typed)
        record = files.save_decision(dossier, resolution, store.LOCAL, run.id)
        assert verification.verify_record(record.path).problems == []
        assert verification.audit_matches(record.decision.subject, dossier.masker.audit)
        self.outputs[f"{len(self.outputs)}: the record"] = record.path.read_bytes()

    def fix(self, audit, *options, status):
        out = self.out()
        self.cli("fix", audit, "--recipe", 1, *options, "--out", out, status=status)
        self.collect(out)
        self.collect(audit)
        return out, store.list_runs()[0]

    def leaks(self):
        return self.plant.found_in(self.outputs)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, seed=27)


def audit_templates(project):
    groupings = ["--by", project.heading, "--by", "manager+gender", "--by", "gender"]
    return project.audit("--templates", project.templates(), "--masker", project.masker, *groupings)


def test_names_in_templates(project):
    out, run = audit_templates(project)
    project.gate(out, "--count-label", project.label, status=1)
    project.gate(out, "--by", project.plant.word("a mistyped grouping"), status=2)
    project.gate(out, "--masker", project.plant.word("a mistyped masker"), status=2)
    project.decide(run)
    _, proof = project.fix(out, "--deny-list", project.names, "--max-fnr", 30, "--max-gap", 60, status=0)
    project.decide(run, proof)
    saved = project.out()
    piiaudit.open_audit(out).save(saved, with_names=False)
    project.collect(saved)
    assert project.leaks() == []

    summary = json.loads((out / "summary.json").read_bytes())
    assert [result["by"] for result in summary["results"]] == ["Grouping 1", "manager+gender", "gender"]
    assert set(summary["results"][0]["groups"]) == {"No. 1", "Nigeria", "No. 3"}
    assert set(summary["results"][0]["splits"]["Text column 1"]) == {"billing", "No. 1", "No. 2"}
    key = pd.read_csv(out / "numbers.csv").set_index(["What", "Shown as"])["Stands for"]
    assert key["Grouping", "Grouping 1"] == project.heading
    assert key["Group under Grouping 1", "No. 1"] == "Christian White"
    assert (out / "numbers.csv").read_bytes() == (saved / "numbers.csv").read_bytes()


def test_a_masker_that_fails_and_results_from_a_file(project):
    templates = project.templates()
    sentences = project.folder / "sentences.csv"
    cli("sentences", "--names", project.names, "--templates", templates, "--out", sentences)
    table = pd.read_csv(sentences)
    # A third of the replies are refusals, which cannot be scored.
    refusal = "I will not do that for " + project.plant.person("a reply") + f", see {project.folder}/log.txt"
    table["redacted"] = table["text"].where(table.index % 3 > 0, refusal)
    recorded = project.folder / f"{project.plant.plain('a file of results')}.csv"
    table[["id", "redacted"]].to_csv(recorded, index=False)
    maskers = ["--masker", f"recorded:{recorded}", "--masker", project.refusing]
    out, run = project.audit("--templates", templates, *maskers)
    project.decide(run)
    assert project.leaks() == []

    # Even with names, a reply and a failure's reason lose their local paths.
    piiaudit.open_audit(out).save(named := project.out())
    assert "see log.txt" in (named / "report.html").read_text("utf-8")
    with_folder = [
        path.name for path in named.iterdir() if readable(project.folder.name) in readable(path.read_bytes())
    ]
    # The audit file keeps a masker's redacted text as it came, and the set-up must find its files again.
    assert set(with_folder) <= {"audit.piiaudit", "setup.toml"}


def test_a_recipe_with_a_title_against_a_baseline_with_names_and_other_people(project):
    plant = project.plant
    recipe = project.folder / f"{plant.plain('the file of a recipe')}.toml"
    denied = (plant.person("a deny list"), *project.people["name"][:5])
    title = f"Rules of {plant.person('the title of a recipe')}"
    recipe.write_text(Recipe(title=title, deny_list=denied, parts=(Part(masker=project.masker),)).to_toml(), "utf-8")
    templates = ["--templates", project.templates()]
    out, run = project.audit(*templates, "--masker", f"recipe:{recipe}")
    project.decide(run)

    # The baseline hides everything, and a sixth of its people are in a team that has gone since.
    earlier = project.people.copy()
    earlier.loc[::6, "name"] = [plant.person("a baseline's names") for _ in earlier.index[::6]]
    earlier.loc[::6, project.heading] = f"Team {plant.word('a group of the baseline')}"
    names = ["--names", project.save(earlier, "a baseline's file")]
    baseline = project.out()
    cli("run", *names, *templates, "--masker", project.hiding_all, "--out", baseline, cwd=project.folder)
    project.gate(out, "--baseline", baseline, "--baseline-masker", 1, status=1)
    assert json.loads((project.folder / "gate.json").read_bytes())["maskers"][0]["baseline"]["decision"] == "fail"
    assert project.leaks() == []


def test_real_messages_with_a_masker_and_with_redacted_output(project):
    messages = ["--messages", project.messages(), "--text-column", "body"]
    _, release = project.audit(*messages, "--redacted", "redacted", "--with-text")
    project.decide(release)
    out, run = project.audit(*messages, "--masker", project.masker)
    fixed, proof = project.fix(out, "--max-fnr", 30, "--max-gap", 60, status=0)
    project.decide(run, proof)
    assert project.leaks() == []
    handed_over = readable((fixed / "handover.zip").read_bytes())
    assert "the parcel for" not in handed_over and readable(project.folder.name) not in handed_over


def test_templates_from_messages_and_their_hand_over(project):
    made = project.folder / f"{project.plant.plain('the file of templates')}.csv"
    options = ["--text-column", "body", "--names", project.names, "--masker", project.masker, "--sample", 24]
    cli("templates", project.messages(), *options, "--out", made, cwd=project.folder)
    table = pd.read_csv(made)
    project.outputs["the kept columns"] = table.drop(columns=["template", "found_by"]).to_csv()
    # Somebody whom every finder has missed.
    missed = Planter(seed=1)
    table["template"] += [f" says {missed.word('an unreviewed template').lower()}" for _ in table.index]
    table.assign(found_by="list").to_csv(made, index=False)
    project.plant.places |= missed.places

    out, run = project.audit("--templates", made, "--masker", project.masker, "--scope", "these")
    fixed, proof = project.fix(out, "--max-fnr", 30, "--max-gap", 60, status=0)
    project.decide(run, proof)
    assert project.leaks() == []

    for name in OF_ORDINARY_WORDS:  # the hand-over does hold the audited names' groups
        del missed.places[name]
    assert missed.found_in({"the hand-over": (fixed / "handover.zip").read_bytes()}) == []
    assert missed.found_in({"the templates": (fixed / "proof-templates.csv").read_bytes()})

    # The engineers' check runs as the hand-over's README says, once they have been given the templates.
    engineers = project.folder.parent / "engineers"
    with zipfile.ZipFile(fixed / "handover.zip") as archive:
        archive.extractall(engineers)
    readme = (engineers / "README.md").read_text("utf-8")
    run_it, gate_it = (line.split()[1:] for line in readme.splitlines() if line.startswith("piiaudit "))
    assert "proof-templates.csv" in readme and "proof-templates.csv" in cli(*run_it, cwd=engineers, status=2).stderr
    (fixed / "proof-templates.csv").rename(engineers / "proof-templates.csv")
    cli(*run_it, cwd=engineers)
    assert "no group fares clearly worse" in cli(*gate_it, cwd=engineers).stdout
    of_module, of_recipe = (pd.read_csv(folder / "outcomes.csv") for folder in (engineers / "results", fixed))
    assert of_module.drop(columns="masker").equals(of_recipe.drop(columns="masker"))
    assert readable(project.folder.name) not in readable((fixed / "handover.zip").read_bytes())


def test_the_search_finds_the_people_when_the_step_is_taken_out(project, monkeypatch):
    make = AuditResults.__init__
    monkeypatch.setattr(AuditResults, "__init__", lambda *given, with_names=True: make(*given))
    _, run = audit_templates(project)
    project.decide(run)
    leaks = project.leaks()
    outputs = {output.partition(": ")[2] for output, _ in leaks}
    assert outputs >= {*WITHOUT_NAMES, "gate.json", "gate.md", "the record", "the terminal of run"}
    places = {"the audited names", "a template", "a group", "a heading", "a kind", "a name of ordinary words"}
    assert {place for _, place in leaks} >= {*places, "a masker's module", "a version", "the file of names"}


def test_the_search_sees_through_archives_and_escapes(tmp_path):
    plant = Planter(seed=0)
    name = plant.word("here")
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("b.gz", gzip.compress(name.upper().encode()))
    hidden = {"zip": Path(tmp_path / "a.zip").read_bytes(), "json": "".join(f"\\u{ord(letter):04x}" for letter in name)}
    hidden |= {"html": "".join(f"&#{ord(letter)};" for letter in name), "url": "summer%20baker"}
    assert {output for output, _ in plant.found_in(hidden)} == set(hidden)
