"""Audits and files for tests, made without a model."""

import itertools
import re
import string
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

from piiaudit.audit.as_written.message_plan import OTHER_PERSON, make_message_plan, message_digest
from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.cases import all_combinations
from piiaudit.audit.plan import make_plan
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import HIDDEN, LEAKED, UNSCORED, Outcomes
from piiaudit.audit.setup import Setup
from piiaudit.corpus import catalog, people
from piiaudit.corpus.model import NameSet, PartRange, Template, TemplateSet
from piiaudit.corpus.template_syntax import parse_template
from piiaudit.engine import codec
from piiaudit.engine.saving import describe_maskers, new_run
from piiaudit.engine.store import LOCAL
from piiaudit.engine.stored import MaskerRecord, StoredPlan
from piiaudit.name_labels import USUAL
from tests.terminal import PIIAUDIT, in_new_process, in_this_process

ROOT = Path(__file__).resolve().parent.parent
TEMPLATES = ("hi, this is {name}", "please call {name} today", "the parcel is for {name}.", "ask {name} about it")
HOSTILE = ("<script>alert(1)</script>", "**x**", ":red[x]", "$a$", "=1+1", "[a](//evil.test)", "<img src=x>")


def made_up(initial, count):
    endings = itertools.product(string.ascii_lowercase, repeat=3)
    return [f"{initial}u{''.join(letters)}" for letters in itertools.islice(endings, count)]


def name_table(**groups):
    """`name_table(A=20)`: 20 names that start with A, in the team "A"."""
    rows = [(name, initial) for initial, count in groups.items() for name in made_up(initial, count)]
    return pd.DataFrame(rows, columns=["name", "team"])


def name_sets(*ids):
    """Built-in sets as test parameters. Those that are made from public data are slow."""
    sets = catalog.NAME_SETS
    return [pytest.param(each, marks=pytest.mark.slow if sets[each].download else ()) for each in ids or sets]


def hostile_table():
    """Markup as names, as group labels and in a column's name."""
    names = [*HOSTILE, *made_up("A", 60), *made_up("B", 59)]
    return pd.DataFrame({"name": names, "a.b[0] <i>": [HOSTILE[n // 18] for n in range(len(names))]})


def plan_of(table, templates=TEMPLATES, dealt=None, **setup):
    names = NameSet("Test names", table, tuple(c for c in table.columns[1:] if c not in ("count", "weight")))
    if (selection := setup.get("selection", {})) and dict(selection).get("unit") == "person":
        everyone = people.from_rows(names.title, table, names.attributes, "", ())
        names = people.draw(everyone, names.attributes, dict(selection).get("per_group"), 0)
    parsed = TemplateSet("Test templates", tuple(map(parse_template, templates)))
    return make_plan(Setup(**{"names": "names.csv", "templates": "templates.txt"} | setup), names, parsed, dealt)


def message_plan_of(table, messages, **setup):
    """Real messages, written as "[3:Ada] met [x:Bo]": a number is a row of the table, and a letter someone else."""
    everyone = people.from_rows("Test people", table, tuple(table.columns[1:]), "", ())
    names = people.draw(everyone, everyone.attributes, None, 0)
    templates, rows = [], []
    for number, message in enumerate(messages, 1):
        text, mentions = "", defaultdict(list)
        for plain, who, name in re.findall(r"(?s)(.*?)(?:\[(\w+):(.*?)\]|\Z)", message):
            text += plain + name
            if who:
                mentions[who].append(PartRange(0, len(text) - len(name), len(text)))
        marked = tuple(map(tuple, mentions.values()))
        templates.append(Template((text,), ((),), people=marked, label=f"M{number}", digest=message_digest(text)))
        rows.append([int(who) if who.isdigit() else OTHER_PERSON for who in mentions])
    defaults = {"names": "people.csv", "templates": "messages.csv", "selection": {"unit": "person"}}
    return make_message_plan(Setup(**defaults | setup), names, TemplateSet("Test messages", tuple(templates)), rows)[0]


def audit_of(table, *functions, templates=TEMPLATES, **setup):
    """Each function takes the texts and gives their results."""
    plan = plan_of(table, templates, maskers=[f"python:m:{f.__name__}" for f in functions], **setup)
    return audit_on(plan, *functions)


def audit_on(plan, *functions):
    records = [MaskerRecord(spec, spec.split(":")[-1], (USUAL,)) for spec in plan.setup.maskers]
    results = [[None if r is None else codec.encode(r) for r in function(list(plan.texts()))] for function in functions]
    return Audit.in_memory(AuditFile(AuditHeader(plan, records, datetime.now(UTC), plan.setup.settings), results))


def outcomes_of(**groups):
    """From a [name, template] array for each team: 1 missed, 0 hidden, NaN unscored."""
    cells = np.vstack([np.asarray(cells, float) for cells in groups.values()])
    return crossed_outcomes(name_table(**{initial: len(cells) for initial, cells in groups.items()}), cells)


def crossed_outcomes(people, cells):
    flat = np.asarray(cells, float).ravel()
    outcome = np.select([np.isnan(flat), flat == 1], [UNSCORED, LEAKED], HIDDEN)
    cases = *all_combinations(*cells.shape), np.arange(flat.size)
    return Outcomes(people, *cases, outcome, flat == 1, np.zeros(flat.size, int), np.full(cells.shape[1], 10))


def grid(outcomes, field="missed"):
    """[name, template], for an audit in which every name meets every template."""
    return getattr(outcomes, field).reshape(len(outcomes.people), -1)


def run_of(texts, *maskers, languages=None):
    """A saved run of no study."""

    class Bare(StoredPlan):
        KIND: ClassVar[str] = "test"

    records = describe_maskers(maskers)
    with new_run(Bare(), "Test", texts, records, owner=LOCAL, use_cache=True, languages=languages) as (_, run):
        return run


def write_inputs(folder, table, templates=TEMPLATES):
    table.to_csv(folder / "names.csv", index=False)
    (folder / "templates.txt").write_text("\n".join(templates), encoding="utf-8")
    return "--names", folder / "names.csv", "--templates", folder / "templates.txt"


def command(*arguments):
    return [*PIIAUDIT, *map(str, arguments)]


def cli(*arguments, status=0, cwd=ROOT, env=None, process=False):
    """Run `piiaudit`, with `env` added to the environment. `process` is for tests that are about the process."""
    # `probe` makes its process a worker, whose libraries never again find torch.
    run = in_new_process if process or arguments[:1] == ("probe",) else in_this_process
    done = run(list(map(str, arguments)), cwd, env or {})
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def paths_where(folder, holds):
    """Return the folder and the paths under it for which `holds` is true.

    SQLite removes a database's side files whenever another process closes it, even after a run is marked as done. Their
    content then moves into a file that may have been read already, so the search starts again.
    """
    for _ in range(100):
        with suppress(FileNotFoundError):
            return [path for path in (folder, *folder.rglob("*")) if holds(path)]
    pytest.fail(f"files in {folder} keep vanishing")


def open_to_others(folder):
    return paths_where(folder, lambda path: not path.is_symlink() and path.stat().st_mode & 0o077)


def files_holding(folder, text):
    return paths_where(folder, lambda path: path != folder and not path.is_dir() and text.encode() in path.read_bytes())


def wait_for(condition, seconds=420):
    """The limit catches a hung test; it is no speed target."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return found
