"""An audit on the disk that needs a fix: what of it may be run, and where its attempts are recorded."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from piiaudit.audit import setup_file
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import NamesPlan
from piiaudit.corpus import catalog
from piiaudit.engine import store
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError, InputError
from piiaudit.fix import attempts, available_maskers
from piiaudit.fix.holdout import make_holdout
from piiaudit.fix.holdout_names import holdout_source
from piiaudit.fix.search import Candidate, RecipeSearch
from piiaudit.maskers.languages import folded
from piiaudit.maskers.recipe import masker
from piiaudit.maskers.registry import with_files, without_paths
from piiaudit.maskers.spec import Spec
from piiaudit.messages.conversion import listed_names


@dataclass(frozen=True)
class FixSession:
    path: Path
    results: AuditResults
    # The titles of maskers that the search had to leave out.
    left_out: list[str] = field(default_factory=list)

    @cached_property
    def named(self) -> tuple[str, ...]:
        """The maskers of the folder's set-up. An audit file's own are never run."""
        setup = self.path / "setup.toml"
        return setup_file.read_maskers(setup) if self.path.is_dir() and setup.is_file() else ()

    @cached_property
    def folders(self) -> list[Path]:
        return [self.path] * self.path.is_dir() + ([self._saved.folder] if self._saved else [])

    @cached_property
    def earlier(self) -> list[attempts.AttemptEntry]:
        return attempts.read(self.folders, available_maskers.key_of(self.results.audit.plan))

    def search(
        self,
        added: Sequence[str],
        run: Callable[[Plan], Run],
        deny_list: Path | None = None,
        names: str | None = None,
        templates: str | None = None,
    ) -> RecipeSearch:
        """`run` carries out an audit of further maskers."""
        audit, settings = self.results.audit, self.results.settings
        if audit.header.validation:
            raise InputError(
                f"{self.path} is the proof of a fix, and searching its names would use them twice. For another "
                "attempt, give the folder of the first audit again."
            )
        if not audit.complete:
            raise InputError("This audit has not finished. Resume it first.")
        denied = listed_names(str(deny_list.absolute())) if deny_list else []
        fresh = holdout_source(audit.plan, settings.groupings or (), self._own_names(), names)
        texts = catalog.load_templates(templates) if templates else None
        kept = make_holdout(audit.plan, settings, fresh, [entry.table for entry in self.earlier], texts)
        return RecipeSearch(audit, self._sources(folded(added), run), kept, denied)

    def cannot_prove(self, chosen: Candidate) -> str:
        """Why not; "" if it can be."""
        if not self.named:
            return "The maskers of an audit file are never run: to prove it, give the folder that `piiaudit run` wrote."
        return "" if all(way.source.spec for way in chosen.ways) else "Its maskers cannot be run on fresh sentences."

    @cached_property
    def _saved(self) -> Run | None:
        with suppress(AuditError):
            run = store.open_run(self.results.audit.header.id)
            return None if run.imported else run
        return None

    def _own_names(self) -> str | None:
        """Results hold only the name of a user's file. The saved audit knows where it was."""
        named = self.results.audit.setup.names
        if named in catalog.NAME_SETS:
            return named
        places = [folder / Path(named).name for folder in (self.path, self.path.parent, Path.cwd())]
        if self._saved:
            places.insert(0, self._saved.working_folder / Path(self._saved.plan(NamesPlan).setup.names).expanduser())
        return next((str(place) for place in places if self.named and place.is_file()), None)

    def _sources(self, added: Sequence[str], run: Callable[[Plan], Run]) -> list[available_maskers.AvailableMasker]:
        audit, unmatched = self.results.audit, list(self.named)
        specs: list[str | None] = []
        for record in [audited.record for audited in self.results.maskers]:
            filed = _bare(record.spec.partition(" #")[0])
            specs.append(spec := next((spec for spec in unmatched if _bare(spec) == filed), None))
            if spec:
                unmatched.remove(spec)
        # A recipe cannot hold a recipe, but it can use the same maskers.
        recipes = [Spec.parse(spec) for spec in (*self.named, *added) if masker.is_recipe(spec)]
        wanted = [part for spec in recipes for part in masker.read(spec).specs(to_run=True)]
        wanted += [spec for spec in (*unmatched, *added) if not masker.is_recipe(spec)]
        found = available_maskers.sources_of(audit, specs)
        if further := [spec for spec in dict.fromkeys(wanted) if spec not in specs]:
            plan = available_maskers.with_maskers(audit.plan, self.results.settings, further)
            found += available_maskers.sources_of(Audit.of(run(plan)), plan.setup.maskers)
        if self.named and (runnable := [source for source in found if source.spec]):
            self.left_out.extend(source.record.title for source in found if not source.spec)
            return runnable
        return found


def _bare(spec: str) -> Spec:
    """Its files may lie elsewhere by now."""
    with suppress(AuditError):
        return Spec.parse(with_files(without_paths(spec), lambda file: Path(file.name)))
    return Spec.parse(spec)
