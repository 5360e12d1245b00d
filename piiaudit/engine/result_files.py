"""Lists what each kind of run may put into its results folder, so that a clash is found before the work starts."""

import json
from pathlib import Path
from typing import Any

from piiaudit.engine import study
from piiaudit.maskers.recipe import file as recipe_file

SUMMARY = "summary.json"
REPORT = "report.html"
SETUP = "setup.toml"
AUDIT_FILE = "audit.piiaudit"
EXPOSED = "exposed.csv"
POSSIBLY_VISIBLE = "possibly-visible.csv"
HANDOVER = "handover.zip"
WORKBOOK = "tables.xlsx"
OUTCOMES = "outcomes.csv"
ATTEMPTS = "attempts.json"
# The key to the numbers in files without names.
NUMBERS = "numbers.csv"
# The templates that a hand-over leaves out, since some had no review.
PROOF_TEMPLATES = "proof-templates.csv"

_MODELS = ("model", "model-without-synthetic")
# The entries below that are folders.
FOLDERS = (recipe_file.CONFIGURATIONS, recipe_file.TRAINED_MODEL, *_MODELS)

AUDIT = (SETUP, AUDIT_FILE, OUTCOMES, SUMMARY, WORKBOOK, REPORT, NUMBERS)
MESSAGE_AUDIT = (*AUDIT, EXPOSED, POSSIBLY_VISIBLE)
RECIPE = (recipe_file.FILE_NAME, recipe_file.CONFIGURATIONS)
DENY_LISTS = (recipe_file.DENY_LIST, recipe_file.TESTED_DENY_LIST, recipe_file.TESTED_FILE_NAME)
AUDIT_OR_FIX = (*MESSAGE_AUDIT, ATTEMPTS, HANDOVER, PROOF_TEMPLATES, *RECIPE, *DENY_LISTS, recipe_file.TRAINED_MODEL)
PASSAGES = ("sets.csv", "pairs.csv", "subsets.csv", "names.csv", SUMMARY, REPORT)
RETRAINING = (
    *_MODELS,
    "train.jsonl",
    "train.spacy",
    "test.jsonl",
    "measures.csv",
    "sets.csv",
    "seeds.csv",
    SUMMARY,
    REPORT,
)
PII_TYPES = (
    "outcomes.csv",
    "by_type.csv",
    "by_dimension.csv",
    "by_type_and_dimension.csv",
    "confusion.csv",
    "labels.csv",
    SUMMARY,
    REPORT,
)
REPLICATION = ("rates.csv", "fned.csv", "tests.csv")

BY_STUDY: dict[str, tuple[str, ...]] = {
    study.NAME_AUDIT: AUDIT,
    study.PASSAGES: PASSAGES,
    study.RETRAINING: RETRAINING,
    study.PII_TYPES: PII_TYPES,
    study.TRAINING: (recipe_file.TRAINED_MODEL, SUMMARY),
}


def files_at(entry: Path) -> list[Path]:
    """Return the files in one of `FOLDERS`, or else the entry itself. Links are not followed."""
    if entry.name in FOLDERS and entry.is_dir() and not entry.is_symlink():
        return sorted(path for path in entry.rglob("*") if path.is_symlink() or not path.is_dir())
    return [entry]


def read_summary_file(folder: Path) -> dict[str, Any]:
    """Return the folder's summary.json, or an empty dictionary if it has none that can be read."""
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError):
        return {}
    return summary if isinstance(summary, dict) else {}
