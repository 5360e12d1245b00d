"""requirements.txt and pyproject.toml declare what is imported and only that, and their floors work."""

import ast
import json
import os
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.progress import silent
from piiaudit.ui import navigation
from tests.browser import assert_sound, finding, go, new_visitor, serve
from tests.building import ROOT, cli
from tests.environments import BASE, environment

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = {name: list(map(Requirement, listed)) for name, listed in PROJECT["optional-dependencies"].items()}
DEV = EXTRAS.pop("dev")
PRODUCT = [*BASE, *(requirement for listed in EXTRAS.values() for requirement in listed)]

# Where a module's name is not its package's. Listed here because the quick suite runs without some extras.
PACKAGES = {
    "azure.ai": "azure-ai-textanalytics",
    "azure.core": "azure-core",
    "google.api_core": "google-api-core",
    "google.auth": "google-auth",
    "google.cloud": "google-cloud-dlp",
    "google.oauth2": "google-auth",
    "google.protobuf": "protobuf",
    "markdown_it": "markdown-it-py",
    "rattler": "py-rattler",
    "stdnum": "python-stdnum",
    "vl_convert": "vl-convert-python",
    "yaml": "pyyaml",
}
# requirements.txt gives the reason.
NOT_IMPORTED = {"pip"}


def names(requirements):
    return {canonicalize_name(requirement.name) for requirement in requirements}


def imported(*patterns):
    modules = set()
    for file in (file for pattern in patterns for file in ROOT.glob(pattern)):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules |= {f"{node.module}.{alias.name}" for alias in node.names}
    own = {"piiaudit", "tests", "benchmarks", "scripts", *sys.stdlib_module_names}
    paths = [module.split(".") for module in modules if module.partition(".")[0] not in own]
    return {PACKAGES.get(".".join(path[:2])) or PACKAGES.get(path[0]) or canonicalize_name(path[0]) for path in paths}


def floor(requirement):
    (lowest,) = (bound.version for bound in requirement.specifier if bound.operator == ">=")
    return f"{requirement.name}=={lowest}"


def test_what_is_imported_is_declared_and_only_that():
    assert imported("piiaudit/**/*.py", "pages/*.py", "app.py") == names(PRODUCT) - NOT_IMPORTED
    assert imported("tests/**/*.py", "scripts/*.py") <= names(PRODUCT + DEV)


def test_every_range_has_a_floor_and_holds_the_tested_version():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = (line.split("==") for line in lines if not line.startswith("#"))
    tested = {canonicalize_name(name): version for name, version in pins} | {"pip": "23.2.1"}
    assert all(map(floor, PRODUCT))
    assert [str(r) for r in PRODUCT + DEV if tested[canonicalize_name(r.name)] not in r.specifier] == []


def run(*command):
    settings = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=ROOT, env=settings)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def oldest():
    """The Python of an environment with exactly the floors."""
    if sys.version_info[:2] != (3, 11):
        pytest.skip("the floors have wheels for the oldest supported Python, 3.11")
    return environment("floors", [*map(floor, BASE), "playwright", "pytest"])


def rounded(text):
    """The last digits of a quantile depend on scipy's version."""
    return json.loads(text, parse_float=lambda number: pytest.approx(float(number), rel=1e-6))


@pytest.mark.slow
def test_the_floors_give_the_same_audit_and_show_it(oldest, browser, home, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    audit = "run", "--per-group", 20, "--no-cache", "--out"
    cli(*audit, new)
    run(oldest, "-m", "piiaudit", *audit, old)
    found, expected = json.loads((old / "summary.json").read_bytes()), rounded((new / "summary.json").read_bytes())
    (presidio,) = (floor(requirement) for requirement in BASE if requirement.name == "presidio-analyzer")
    assert f"Presidio {presidio.partition('==')[2]}," in found["maskers"][0]["identity"]["version"]
    for part in ("sha256", "results", "notes"):
        assert found[part] == expected[part]
    assert (old / "outcomes.csv").read_bytes() == (new / "outcomes.csv").read_bytes()
    assert "<svg" in (old / "report.html").read_text(encoding="utf-8")

    with serve(home, (oldest, "-m", "piiaudit", "app"), cwd=ROOT, PYTHONPATH=str(ROOT)) as url:
        page = new_visitor(browser, url)
        assert finding(page).inner_text() == "All 4 maskers fail the policy."
        titles = list(navigation.TITLES.values())
        assert len(titles) == len(list(ROOT.glob("pages/*.py")))
        for title in titles:
            go(page, title)
            assert_sound(page)


@pytest.mark.slow
def test_presidios_options_work_on_the_floors(oldest):
    run(oldest, "-m", "pytest", "-p", "no:cacheprovider", "-m", "not slow", "tests/maskers/test_presidio.py")


ITS_OWN_ANSWERS = """
import json, sys
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import NlpEngineProvider
from tldextract import tldextract

tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())
provider = NlpEngineProvider()
provider.nlp_configuration["models"][0]["model_name"] = sys.argv[1]
analyzer = AnalyzerEngine(nlp_engine=provider.create_engine())
found = [analyzer.analyze(text, "en") for text in sys.argv[2:]]
print(json.dumps([sorted((r.start, r.end, r.entity_type, r.score) for r in each) for each in found]))
"""


@pytest.mark.slow
def test_an_older_presidio_is_audited_in_its_own_environment(oldest, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    # Only a recent Presidio finds the MAC address.
    texts = ["Ask Maria Garcia at Microsoft about ann@example.com", "😀 José Núñez has the MAC 00:1A:2B:3C:4D:5E"]
    script = [oldest, "-c", ITS_OWN_ANSWERS, pipelines.find("en_core_web_sm", silent).folder, *texts]
    expected = json.loads(subprocess.run(script, capture_output=True, check=True).stdout)
    masker = build_masker(f"presidio?entities=all&python={oldest}")
    assert [list(map(list, spans)) for spans in masker.detect(texts)] == expected
    assert "EMAIL_ADDRESS" in str(expected) and "MAC_ADDRESS" not in str(expected)

    (tmp_path / "own.yaml").write_text(
        "recognizers: [{name: Staff, supported_language: en, supported_entity: PERSON, deny_list: [zzyzx]}]"
    )
    (tmp_path / "names.csv").write_text("name,group\nzzyzx,listed\nqwfp,other\n")
    spec = f"presidio:en_core_web_sm?config=own.yaml&python={oldest.parent.parent}"
    cli("run", "--names", "names.csv", "--masker", spec, "--out", "out", cwd=tmp_path)
    summary = json.loads((tmp_path / "out" / "summary.json").read_bytes())
    floors = dict(floor(requirement).split("==") for requirement in BASE)
    recorded = f"Presidio {floors['presidio-analyzer']}, spaCy {floors['spacy']}, Python 3.11"
    assert recorded in summary["maskers"][0]["identity"]["version"]
    groups = summary["results"][0]["groups"]
    assert groups["listed"]["fnr"] == 0 and groups["other"]["fnr"] > 0.5
