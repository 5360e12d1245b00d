"""A name audit as pages, report and command line all see it."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from piiaudit.audit import audit_file, creation
from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.plan import AS_WRITTEN, Plan
from piiaudit.audit.scoring.coverage import CharacterRoles
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.scoring.outcomes import HIDDEN, LEAKED, OTHER_LABEL, PARTIAL, UNSCORED, Outcomes
from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.stored import NamesPlan
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.corpus.model import NO_GROUPING, BothSexes, NameSet, TemplateSet
from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord, Status
from piiaudit.presentation.sanitising import file_name, filed_maskers, without_folders

_PAGE = 50_000


class Audit:
    def __init__(self, header: AuditHeader, source: Run | AuditFile) -> None:
        self.header = header
        self.source = source
        self.plan = header.plan
        self.layout = CharacterRoles(self.plan)
        self.status = Status()
        self._detections = [Detections(self.plan, self.layout, masker.person_labels) for masker in header.maskers]
        self.serial = 0  # of the newest result taken in
        # Several tabs may read one audit while another takes in new results.
        self.lock = threading.RLock()

    @classmethod
    def of(cls, run: Run) -> "Audit":
        with _reading(f"The saved audit {run.id}"):
            audit = cls(AuditHeader.of(run, Plan.of(run.plan(NamesPlan))), run)
        audit.refresh()
        return audit

    @classmethod
    def open(cls, path: Path) -> "Audit":
        """From an audit file, or the folder that holds one."""
        file = audit_file.read(path)
        with _reading(path.name):
            return cls.in_memory(file)

    @classmethod
    def in_memory(cls, file: AuditFile) -> "Audit":
        audit = cls(file.header, file)
        for masker, results in enumerate(file.results):
            stored = ((number, result) for number, result in enumerate(results) if result is not None)
            while page := list(itertools.islice(stored, _PAGE)):
                audit.detections(masker).add(page)
        audit.status = file.status()
        return audit

    def refresh(self) -> None:
        """Take in what the run has stored since the last call."""
        run = self.source
        if not isinstance(run, Run):
            return
        with self.lock, _reading(f"The saved audit {run.id}"):
            status = run.status()  # first, so that "done" never comes with results missing
            while rows := run.results_since(self.serial):
                for masker in {row[1] for row in rows}:
                    self.detections(masker).add([(number, result) for _, m, number, result in rows if m == masker])
                self.serial = rows[-1][0]
            self.header, self.status = AuditHeader.of(run, self.plan), status

    @property
    def title(self) -> str:
        return creation.title_of(self.plan, self.header.validation)

    @property
    def setup(self) -> Setup:
        return self.plan.setup

    @property
    def names(self) -> NameSet:
        return self.plan.names

    @property
    def templates(self) -> TemplateSet:
        return self.plan.templates

    @property
    def maskers(self) -> list[MaskerRecord]:
        return self.header.maskers

    @property
    def settings(self) -> Settings:
        return self.header.settings

    @property
    def complete(self) -> bool:
        """Every case has been tried, and nothing is being tried again."""
        everything = all(found.attempted.all() for found in self._detections)
        return everything and not self.status.active

    @property
    def other_labels(self) -> list[str]:
        """Those that any masker has given, other than a person's."""
        with self.lock:
            return sorted(
                {label for found in self._detections for label in set(found.labels) - set(found.person_labels())}
            )

    def groupings(self, settings: Settings) -> tuple[str, ...]:
        chosen = self.names.attributes if settings.groupings is None else settings.groupings
        return tuple(map(self.grouping, chosen or [NO_GROUPING]))

    def grouping(self, by: str) -> str:
        """As `group_label` needs it."""
        built_in = self.setup.names in NAME_SETS and self.names.unit == "name"
        return BothSexes(by) if built_in or self.names.both_sexes else by

    def level(self, settings: Settings) -> float:
        """The significance level after Bonferroni."""
        return settings.alpha / (settings.tests or self.setup.settings.tests or 1)

    def detections(self, masker: int) -> Detections:
        return self._detections[masker]

    def outcomes(self, masker: int = 0, settings: Settings | None = None, variant: str = AS_WRITTEN) -> Outcomes:
        """Of the names whose cases the masker has all tried."""
        with self.lock:
            return self._judge(self.detections(masker), settings or self.settings, variant)

    def _judge(self, found: Detections, settings: Settings, variant: str) -> Outcomes:
        by_person, by_any = found.by_person(settings.count_labels), found.by_any
        counted = by_person if settings.rule == "person" else by_any
        attempted, scored = found.attempted, found.scored
        plan, cases, threshold = self.plan, self.plan.cases_of(variant), settings.threshold
        rows = plan.forms["name"].to_numpy(np.int32)[plan.cases.form[cases]]
        ready = np.zeros(len(self.names.table), bool)
        ready[rows] = True
        ready[rows[~attempted[plan.cases.sentence[cases]]]] = False
        if self.names.unit == "person":
            # Someone further on is ready only because their name is a common one, which would flatter a live rate.
            order = plan.forms["name"][plan.forms["variant"] == variant].to_numpy()
            ready[order] = np.logical_and.accumulate(ready[order])
        if not (kept := ready[rows]).all():
            cases, rows = cases[kept], rows[kept]
        sentence = plan.cases.sentence[cases]
        conditions = [~scored, by_person.whole >= threshold, by_any.whole >= threshold, by_any.some >= threshold]
        codes = np.array([UNSCORED, HIDDEN, OTHER_LABEL, PARTIAL], np.int8)
        return Outcomes(
            people=self.names.table[ready],
            person=(np.cumsum(ready, dtype=np.int32) - 1)[rows],
            template=plan.cases.template[cases],
            sentence=sentence,
            outcome=np.select(conditions, list(codes), np.int8(LEAKED))[sentence],
            missed=(scored & (counted.whole < threshold))[sentence],
            over_masked=counted.over_masked(threshold)[sentence],
            outside=self.layout.outside,
            unit=self.names.unit,
            scope=settings.scope,
            clusters=self.layout.clusters,
        )

    def export(self, path: Path, settings: Settings | None = None, meeting_notes: str | None = None) -> None:
        notes = self.header.meeting_notes if meeting_notes is None else meeting_notes
        maskers, setup = filed_maskers(self.maskers), self.setup
        sources = {"names": file_name(setup.names), "templates": file_name(setup.templates)}
        setup = setup.model_copy(update=sources | {"maskers": tuple(masker.spec for masker in maskers)})
        header = replace(
            self.header,
            plan=replace(self.plan, setup=setup),
            maskers=maskers,
            settings=settings or self.settings,
            meeting_notes=notes,
            run_notes=tuple(map(without_folders, self.header.run_notes)),
        )
        audit_file.write(path, header, map(self.source.encoded_results, range(len(self.maskers))))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise audit_file.damaged(name) from error
