"""Works out what a fix may use of an audit, which depends on whether that is a folder, a file or a saved run."""

from dataclasses import dataclass
from pathlib import Path

from piiaudit.audit import setup_file
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import NamesPlan
from piiaudit.corpus import catalog
from piiaudit.engine import attachments, store
from piiaudit.engine.store import LOCAL, Run
from piiaudit.errors import AuditError
from piiaudit.fix import attempts
from piiaudit.fix.attempts import AttemptEntry
from piiaudit.maskers.registry import with_files_moved, without_paths
from piiaudit.maskers.spec import Spec
from piiaudit.presentation.sanitising import sanitised_maskers


@dataclass(frozen=True, eq=False)
class AuditAccess:
    """Says which of an audit's maskers may be run, where its names came from, and where its attempts are recorded.

    An audit file may come from anybody, so its maskers are never run and no path in it is opened.
    """

    audit: Audit
    # What messages call the audit.
    label: str
    # Whose runs the further maskers and the validation become.
    owner: str
    # How to run each of the audit's maskers, or None for one that must not be run.
    masker_specs: tuple[str | None, ...]
    # The built-in set or the file that the audit's names were drawn from. None if it cannot be found or opened.
    names_location: str | None
    attempt_folders: tuple[Path, ...]
    # The audit's run, if it was made on this machine and is still saved.
    saved_run: Run | None = None
    # Maskers that a folder's setup.toml names, but for which the audit has no results.
    unaudited_specs: tuple[str, ...] = ()
    # An audit file on its own is searched, but no recipe from it is validated.
    is_search_only: bool = False
    # Attempts that no folder records, such as the one that comes with the example.
    built_in_attempts: tuple[AttemptEntry, ...] = ()

    @property
    def may_run_maskers(self) -> bool:
        """Whether the maskers are the user's own, and not those of somebody's audit file."""
        return any(self.masker_specs) or bool(self.unaudited_specs)

    def read_attempts(self) -> list[AttemptEntry]:
        """Return the validations that have been started for this audit, oldest first."""
        recorded = attempts.read(self.attempt_folders, attempts.audit_key(self.audit.plan))
        built_in_ids = {entry.attempt.id for entry in self.built_in_attempts}
        return [*self.built_in_attempts, *(entry for entry in recorded if entry.attempt.id not in built_in_ids)]


def access_to_saved_audit(audit: Audit) -> AuditAccess:
    """Describe an audit that was read from a saved run, as the app's are."""
    run = audit.source
    assert isinstance(run, Run)
    if audit.setup.names in catalog.NAME_SETS:
        names_location = audit.setup.names
    elif run.imported:
        names_location = None
    else:
        names_location = str(_names_file(run, audit.setup.names))
    return AuditAccess(
        audit=audit,
        label=run.title,
        owner=run.owner,
        masker_specs=runnable_specs(run),
        names_location=names_location,
        attempt_folders=(run.folder,),
        saved_run=run,
    )


def access_to_results(path: Path, audit: Audit) -> AuditAccess:
    """Describe an audit that was read from a results folder or an audit file. Only setup.toml says what may be run."""
    setup_path = path / "setup.toml"
    setup_specs = setup_file.read_maskers(setup_path) if setup_path.is_file() else ()
    masker_specs, unaudited_specs = _match_specs(audit, setup_specs)
    saved_run = _saved_run_of(audit)

    if audit.setup.names in catalog.NAME_SETS:
        names_location: str | None = audit.setup.names
    elif setup_specs:
        names_location = _find_names_file(path, audit, saved_run)
    else:
        names_location = None

    attempt_folders = []
    if path.is_dir():
        attempt_folders.append(path)
    if saved_run:
        attempt_folders.append(saved_run.folder)
    return AuditAccess(
        audit=audit,
        label=str(path),
        owner=LOCAL,
        masker_specs=masker_specs,
        names_location=names_location,
        attempt_folders=tuple(attempt_folders),
        saved_run=saved_run,
        unaudited_specs=unaudited_specs,
        is_search_only=not setup_specs,
    )


def runnable_specs(run: Run) -> tuple[str | None, ...]:
    """Return how to run each masker of a saved run again, with None for one that must not or cannot be run."""
    specs: list[str | None] = []
    for record in run.maskers():
        try:
            specs.append(None if run.imported else attachments.spec_with_own_copies(run, record.spec))
        except AuditError:
            specs.append(None)
    return tuple(specs)


def _saved_run_of(audit: Audit) -> Run | None:
    """Return the run that wrote these results, if it was made on this machine and is still saved."""
    try:
        run = store.open_run(audit.header.id)
        return None if run.imported else run
    except AuditError:
        return None


def _names_file(run: Run, given_path: str) -> Path:
    return run.working_folder / Path(given_path).expanduser()


def _find_names_file(folder: Path, audit: Audit, saved_run: Run | None) -> str | None:
    """Look for the user's file of names. Results hold only its name, but the saved run knows where it was."""
    places = []
    if saved_run:
        places.append(_names_file(saved_run, saved_run.plan(NamesPlan).setup.names))
    file_name = Path(audit.setup.names).name
    places += [folder / file_name, folder.parent / file_name, Path.cwd() / file_name]
    return next((str(place) for place in places if place.is_file()), None)


def _match_specs(audit: Audit, setup_specs: tuple[str, ...]) -> tuple[tuple[str | None, ...], tuple[str, ...]]:
    """Return the spec in setup.toml for each of the audit's maskers, if it has one, and the specs that are left."""
    unmatched = list(setup_specs)
    matched: list[str | None] = []
    for record in sanitised_maskers(audit.maskers):
        # Specs that differ only in their files' folders are filed with a number after them.
        audited = _without_folders(record.spec.partition(" #")[0])
        match = next((spec for spec in unmatched if _without_folders(spec) == audited), None)
        matched.append(match)
        if match:
            unmatched.remove(match)
    return tuple(matched), tuple(unmatched)


def _without_folders(spec: str) -> Spec:
    """Reduce each file in a spec to its name, since the files may have been moved."""
    try:
        return Spec.parse(with_files_moved(without_paths(spec), lambda file: Path(file.name)))
    except AuditError:
        return Spec.parse(spec)
