"""What the engineers get: the recipe as files and code, with the audit that put it to the proof."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from piiaudit import paths
from piiaudit.engine import attachments
from piiaudit.engine.store import Run
from piiaudit.maskers.base import HasDenyList
from piiaudit.maskers.recipe import masker as recipe
from piiaudit.maskers.recipe.export import MODULE, PRESIDIO, REQUIREMENTS, ExportedRecipe, export
from piiaudit.maskers.recipe.file import CONFIGURATIONS, DENY_LIST, FILE_NAME
from piiaudit.maskers.registry import build_masker, files_of
from piiaudit.maskers.spec import Spec
from piiaudit.presentation.wording import listed
from piiaudit.progress import Progress
from piiaudit.version import __version__

ARCHIVE = "handover.zip"
PERSONAL_DATA = (
    "This holds a deny list. A list of customers is personal data: store and share it as you would the customer "
    "records, and keep it out of public repositories."
)
# Beside a run's database: all of the hand-over that does not depend on its results.
_KEPT = "recipe.zip"
_README, _AUDIT, _SETUP = "README.md", "confirming-audit", "setup.toml"
_CONFIGURED = (FILE_NAME, DENY_LIST, f"{CONFIGURATIONS}/")


def kept_with(run: Run) -> Path:
    return run.folder / _KEPT


def keep(run: Run, progress: Progress) -> None:
    """While the models are here, so that the versions are those which the proof runs on."""
    spec = attachments.runnable(run, run.maskers()[0].spec)
    file = recipe.read(Spec.parse(spec))
    exported, masker = export(file, progress), build_masker(spec)
    named = {path: path.is_relative_to(file.folder) for path in files_of(spec)}
    files = {path.relative_to(file.folder).as_posix(): path.read_bytes() for path, own in named.items() if own}
    lacking = [*exported.lacking, *(f"the file {path.name}" for path, own in named.items() if not own)]
    personal = isinstance(masker, HasDenyList) and bool(masker.denied())
    files |= exported.files | {_README: _instructions(exported, lacking, personal).encode()}
    with paths.replacing(kept_with(run)) as scratch:
        scratch.write_bytes(_zipped(files))


def recipe_in(kept: Path) -> dict[str, bytes]:
    """recipe.toml and the files that it names."""
    return {name: content for name, content in _unzipped(kept).items() if name.startswith(_CONFIGURED)}


def archive(kept: Path, results: Path, findings: list[str]) -> bytes:
    """`results` is the confirming audit's folder."""
    files = _unzipped(kept)
    files[_README] = "\n\n".join(["# A recipe for hiding names", *findings, ""]).encode() + files[_README]
    files[_SETUP] = (results / _SETUP).read_bytes()
    audit = ("audit.piiaudit", "report.html", "summary.json")
    return _zipped(files | {f"{_AUDIT}/{name}": (results / name).read_bytes() for name in audit})


def _instructions(exported: ExportedRecipe, lacking: list[str], personal: bool) -> str:
    said = [f"**{PERSONAL_DATA}**"] * personal + ["## In your product"]
    if MODULE in exported.files:
        own = ", ".join(f"{name}=your_call" for name in exported.own)
        said += [
            f"`{MODULE}` does what `{FILE_NAME}` says, without piiaudit. The versions are those that were audited.",
            _block("sh", f"pip install -r {REQUIREMENTS}", *exported.commands),
            _block("python", "from name_masker import NameMasker", "", f'NameMasker({own}).mask("Please call Ada")'),
            *(
                f"`{name}` is your own call of {title}, as the module describes."
                for name, title in exported.own.items()
            ),
        ]
    else:
        said.append(f"Use the masker in `{FILE_NAME}` as it is. It rewrites the text itself, so it needs no code.")
    if PRESIDIO in exported.files:
        said.append(f"Or load `{PRESIDIO}` into Presidio's `AnalyzerEngineProvider`, and hide all that it returns.")
    if lacking:
        said.append(f"This does not hold {listed(lacking, most=20)}, which you must supply.")
    run = f"piiaudit run --config {_SETUP} --yes --out results"
    said += [
        "## In your CI",
        f"With piiaudit {__version__} or later. The gate exits with 0 on a pass, 1 on a fail or a regression, and 3 "
        "without enough evidence.",
        _block("sh", run, f"piiaudit gate results --baseline {_AUDIT} --baseline-masker 1"),
    ]
    if MODULE in exported.files and not exported.own:
        said.append("To test the module in place of the recipe, add `--masker python:name_masker:detect` to the run.")
    said.append(f"`{_SETUP}` and `{_AUDIT}/audit.piiaudit` hold the audited names and templates.")
    return "\n\n".join(said) + "\n"


def _block(language: str, *lines: str) -> str:
    return "\n".join([f"```{language}", *lines, "```"])


def _zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in sorted(files.items()):
            zipped.writestr(name, content)
    return buffer.getvalue()


def _unzipped(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}
