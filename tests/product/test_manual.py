"""The manual's links lead somewhere, and its walk-throughs do what they say."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from piiaudit.fix.training import plan
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.progress import silent
from tests.building import ROOT, cli

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "data/README.md"]
PIPELINE = "en_core_web_sm"
BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        (page.name, target.name, anchor)
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert set(ROOT.glob("docs/**/*.md")) <= {target for target, _ in links(ROOT / "README.md")}


def python(arguments, folder):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def walk_through(name, folder):
    """Run a walk-through's commands in order, and check the output and the files that it quotes.

    Return what each block of Python printed.
    """
    output = ""
    printed = []
    for language, block in BLOCK.findall((ROOT / "docs/walkthroughs" / name).read_text("utf-8")):
        if language == "text":
            assert " ".join(block.split()) in " ".join(output.split())
        elif language == "csv":
            assert any(block in file.read_text("utf-8-sig") for file in folder.glob("*/*.csv"))
        elif language == "python":
            printed.append(python(["-c", block], folder))
        else:
            output = ""
            for line in block.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                if program == "cd":
                    folder /= arguments[0]
                    # This stands in for the engineers' install, without which Presidio would download the pipeline.
                    (folder / PIPELINE).symlink_to(pipelines.find(PIPELINE, silent).folder)
                elif program == "python":
                    output += python(arguments, folder)
                else:
                    assert program == "piiaudit"
                    status = int(line.partition("# exits with ")[2] or 0)
                    done = cli(*arguments, status=status, cwd=folder, process="python:" in line)
                    output += done.stderr + done.stdout
    return printed


@pytest.mark.slow
def test_a_first_review_meeting(tmp_path):
    walk_through("review-meeting.md", tmp_path)
    assert "The privacy board" in (tmp_path / "decision.html").read_text("utf-8")


def test_checking_a_real_release(tmp_path):
    shutil.copytree(ROOT / "data/examples", tmp_path / "data/examples")
    walk_through("real-release.md", tmp_path)
    assert "Salami" not in (tmp_path / "filed/report.html").read_text("utf-8")
    cli("gate", tmp_path / "filed", "--max-fnr", 0, status=1)


@pytest.mark.slow
@pytest.mark.longest
def test_from_a_fail_to_a_trained_fix_in_ci(tmp_path, public_data, monkeypatch):
    monkeypatch.setattr(plan, "STEPS", 200)  # a quarter of the training is enough for short chat
    printed = walk_through("trained-fix.md", tmp_path)
    assert (tmp_path / "name-masker/results/summary.json").is_file()
    (masked,) = printed
    assert "[hidden]" in masked and "oluwaseun" not in masked and "about the" in masked
