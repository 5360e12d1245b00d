"""Fix on real messages: what is held back, what the search estimates, and where their text may go."""

import gzip
import io
import itertools
import json
import re
import zipfile
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

import piiaudit
from piiaudit import paths
from piiaudit.audit.setup import Setup
from piiaudit.corpus.model import TESTED_SHARE
from piiaudit.engine import store
from piiaudit.fix.available_maskers import maskers_of
from piiaudit.fix.candidates import MaskerStep, RecipeDesign
from piiaudit.fix.holdout_messages import hold_back_messages
from piiaudit.fix.recipe_files import recipe_files
from piiaudit.fix.search import RecipeSearch
from piiaudit.maskers.registry import build_masker
from tests import toy_maskers as toys
from tests.building import audit_on, cli, message_plan_of, name_table
from tests.maskers.chat_server import completion, sentence_of
from tests.maskers.services import serving
from tests.toy_maskers import NAME, spec

PEOPLE = name_table(A=150, B=150)
MARKER = "zebrafinch"


def mark(row):
    return f"[{row}:{PEOPLE['name'][row]}]"


def sides(messages, **setup):
    """Return the plan of the largest validation, with the rows and the labels that the search may see."""
    plan = message_plan_of(PEOPLE, messages, **setup)
    holdout = hold_back_messages(plan, plan.setup.settings)
    validation = holdout.plan(holdout.draw(holdout.per_group_limit), Setup(settings=holdout.settings))
    searched_names = set(plan.names.table["name"][holdout.names_searched])
    searched_labels = {plan.templates.templates[n].label for n in np.flatnonzero(holdout.templates_searched)}
    assert searched_names.isdisjoint(validation.names.table["name"])
    assert searched_labels.isdisjoint(message.label for message in validation.templates.templates)
    return holdout, validation, searched_names


def test_people_who_share_messages_stay_together_and_each_keeps_all_of_theirs():
    messages = [f"{mark(n)} wrote {turn}" for n in range(300) for turn in range(1 + n % 3)]
    messages += [f"{mark(n)} met {mark(n + 150)} and [x:Olga]" for n in range(0, 150, 5)]
    holdout, validation, searched_names = sides(messages, settings={"closed_list": True, "scope": "these"})
    texts = list(validation.texts())
    assert searched_names.isdisjoint(NAME.findall(" ".join(texts)))
    held = set(validation.names.table["name"])
    assert len(texts) == sum(not held.isdisjoint(NAME.findall(message)) for message in messages)
    by_team = validation.names.table.groupby("team")
    assert by_team["weight"].sum().tolist() == pytest.approx([150, 150])
    assert by_team[TESTED_SHARE].max().tolist() == pytest.approx((by_team.size() / 150).tolist())
    assert holdout.settings.closed_list and "clean split" not in " ".join(holdout.notes)


def test_someone_who_is_in_every_message_does_not_prevent_the_split_and_is_mentioned():
    holdout, validation, searched_names = sides([f"{mark(n)} wrote to {mark(0)}" for n in range(1, 300)])
    assert 195 <= len(validation.names.table) <= 205 and "1 person with the most" in holdout.notes[1]
    scored = {
        validation.text(n)[start:end] for n in range(validation.size) for ((start, end),) in validation.mentions(n)
    }
    assert scored.isdisjoint(searched_names)


def test_where_everybody_meets_everybody_the_list_is_no_longer_taken_as_closed():
    pairs = np.random.default_rng(0).choice(300, (1500, 2))
    messages = [f"{mark(a)} met {mark(b)} at {n}" for n, (a, b) in enumerate(pairs) if a != b]
    holdout, validation, _ = sides(messages, settings={"closed_list": True})
    assert 170 < len(validation.names.table) < 230 and not validation.setup.settings.closed_list
    assert "judged as an open list" in holdout.notes[-1]


def test_a_further_attempt_gets_unused_people_and_messages_or_none():
    plan = message_plan_of(PEOPLE, [f"{mark(n)} wrote {turn}" for n in range(300) for turn in range(2)])
    first = hold_back_messages(plan, plan.setup.settings).draw(60)
    digests = [message.digest for message in plan.templates.templates]
    used = {digests[n] for n in first.messages}
    second = hold_back_messages(plan, plan.setup.settings, used).draw(60)
    assert (len(first.rows), len(second.rows)) == (120, 80)
    assert set(first.rows).isdisjoint(second.rows) and set(first.messages).isdisjoint(second.messages)
    assert hold_back_messages(plan, plan.setup.settings, used | {digests[n] for n in second.messages}).names is None


@pytest.mark.parametrize("whole_words", [False, True])
def test_the_estimates_are_those_of_running_the_recipe_on_the_searched_messages(whole_words, tmp_path):
    messages = [
        f"Dear {mark(n)}'s Aunt,\n[x:Olga] and [y:{'Otto' if n % 2 else 'otto'}] say {turn} to {mark(n)}"
        for n in range(300)
        for turn in range(1 + n % 4)
    ]
    specs = [spec("stubs"), spec("erratic")]
    audit = audit_on(message_plan_of(PEOPLE, messages, maskers=specs), toys.stubs, toys.erratic)
    holdout = hold_back_messages(audit.plan, audit.settings)
    search = RecipeSearch(audit, maskers_of(audit, specs), holdout)
    steps = MaskerStep(search.maskers[0], ("PER",)), MaskerStep(search.maskers[1], ("PERSON",))
    recipe = RecipeDesign(steps, whole_words)
    paths.write_files(tmp_path, recipe_files(search, recipe))
    masker = build_masker(f"recipe:{tmp_path / 'recipe.toml'}")

    own, others, needless, plain = defaultdict(list), [], 0, 0
    for text in map(audit.plan.text, np.flatnonzero(holdout.templates_searched)):
        hidden = {at for span in masker.detect([text])[0] for at in range(span.start, span.end)}
        places = defaultdict(set)
        for found in re.finditer(r"[AB]ua[a-z]{2}|Olga|[Oo]tto", text):
            places[found[0]].update(range(*found.span()))
        for name, characters in places.items():
            (others if name[0] in "Oo" else own[name]).append(not characters <= hidden)
        outside = {at for at, letter in enumerate(text) if not letter.isspace()}.difference(*places.values())
        needless, plain = needless + len(outside & hidden), plain + len(outside)
    estimate = search.estimator.estimate(recipe).estimate
    assert 0 < estimate.fnr == pytest.approx(np.mean([np.mean(missed) for missed in own.values()]))
    assert 0 < estimate.other_people.value == pytest.approx(np.mean(others))
    assert 0 < estimate.over_masking.value == pytest.approx(needless / plain)


def write_messages(folder, count=500):
    """Half of the people's names start with B, and the redacted output leaves those."""
    endings = ["i".join(letters) for letters in itertools.product("bdfgklmnprt", repeat=3)][: count // 2]
    firsts = [f"{initial}r{ending}a" for initial in "AB" for ending in endings]
    names = [f"{first} {first}son" for first in firsts]
    pd.DataFrame({"name": names, "team": [name[0] for name in names]}).to_csv(folder / "people.csv", index=False)
    texts = [f"hello, this is {name} about the {MARKER} in my order of last week" for name in names]
    table = pd.DataFrame({"ticket": [f"T-{n}" for n in range(count)], "text": texts, "redacted": toys.redacting(texts)})
    table.to_csv(folder / "release.csv", index=False)
    table.drop(columns="redacted").to_csv(folder / "messages.csv", index=False)
    return "--names", folder / "people.csv"


def contents(name, content):
    """Yield a file's bytes, unpacked however deep."""
    if name.endswith((".zip", ".xlsx")):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for inner in archive.namelist():
                yield from contents(inner, archive.read(inner))
    else:
        yield gzip.decompress(content) if name.endswith(".piiaudit") else content


def with_marker(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {
        file.name for file in files if any(MARKER.encode() in one for one in contents(file.name, file.read_bytes()))
    }


@pytest.mark.slow
def test_from_a_fail_to_a_pass_with_the_text_kept_at_home_and_deleted_with_the_audit(tmp_path, home):
    first, out = tmp_path / "first", tmp_path / "out"
    messages = "--messages", tmp_path / "messages.csv", *write_messages(tmp_path)
    cli("run", *messages, "--masker", spec("only_a"), "--out", first)
    (audit,) = store.list_runs()
    assert "no other names" in cli("fix", first, "--templates", "chat", "--out", out, status=2).stderr
    said = " ".join(cli("fix", first, "--masker", spec("only_b"), "--out", out).stdout.split())
    assert (
        "333 people in 333 messages that played no part in choosing it" in said
        and "None of them is still named" in said
    )
    assert "People still named" in said and "250 of 500" in said
    assert not with_marker(first) and not with_marker(out) and (first / "attempts.json").is_file()
    assert (
        "no message is used twice"
        in cli("fix", first, "--masker", spec("only_b"), "--out", tmp_path / "x", status=2).stderr
    )

    with zipfile.ZipFile(out / "handover.zip") as archive:
        archive.extractall(there := tmp_path / "engineers")
    made_by_fix = {run.id for run in store.list_runs()} - {audit.id}
    assert len(made_by_fix) == 3 and with_marker(home)
    cli("delete", audit.id)
    assert not store.list_runs() and not with_marker(home)
    cli("gate", out)
    assert "saved audit that has it is not here" in cli("fix", first, "--out", tmp_path / "x", status=2).stderr

    for file in ("messages.csv", "people.csv"):
        (tmp_path / file).rename(there / file)
    for line in (there / "README.md").read_text(encoding="utf-8").splitlines():
        if line.startswith("piiaudit "):
            cli(*line.split()[1:], cwd=there)


@pytest.mark.slow
def test_redacted_output_leads_to_a_masker_and_its_closed_list_carries_over(tmp_path):
    first, out = tmp_path / "first", tmp_path / "out"
    people = write_messages(tmp_path)
    cli("run", "--messages", tmp_path / "release.csv", *people, "--redacted", "redacted", "--out", first)
    said = cli("fix", first, "--out", out, status=1).stdout
    assert said.startswith("Add a masker") and "exposed.csv" in said and "250 of 500 people" in said
    with pytest.raises(piiaudit.AuditError, match="Add a masker"):
        piiaudit.fix_audit(first)

    said = cli("fix", first, "--masker", spec("stubs"), "--with-text", "--out", out).stdout
    assert "where Redacted output missed 50.0%" in " ".join(said.split())
    assert json.loads((out / "summary.json").read_bytes())["closed_list"]
    assert "audit.piiaudit" in with_marker(out) and "handover.zip" not in with_marker(out)
    cli("run", "--config", out / "setup.toml", "--out", tmp_path / "again", cwd=tmp_path)
    cli("gate", tmp_path / "again")


@pytest.mark.slow
def test_real_messages_go_to_a_service_only_after_a_yes(tmp_path):
    def model(service, request):
        return completion(json.dumps(NAME.findall(sentence_of(request))))

    first = tmp_path / "first"
    messages = "--messages", tmp_path / "messages.csv", *write_messages(tmp_path, 120)
    cli("run", *messages, "--masker", spec("nothing"), "--out", first)
    with serving(model) as server:
        masker = f"llm:m?url={server.url}/v1&reply=names&rate=5000&repeat=0"
        assert "real messages" in cli("fix", first, "--masker", masker, "--out", tmp_path / "out", status=2).stderr
        with pytest.raises(piiaudit.AuditError, match="send_messages=True"):
            piiaudit.fix_audit(first, masker, send_unreviewed=True)
        assert not server.requests
        fixed = piiaudit.fix_audit(first, masker, send_messages=True, policy=piiaudit.Policy(max_gap=0.3, max_fnr=0.3))
    assert list(fixed.verdicts().values()) == ["pass"]
