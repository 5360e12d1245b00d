"""This module loads a name audit's raw detections, from a saved run or an audit file, and scores them on demand."""

import copy
import itertools
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from piiaudit.audit import audit_file, creation, withholding
from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.plan import AS_WRITTEN, Plan
from piiaudit.audit.scoring import judging
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.scoring.roles import CharacterRoles
from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.stored import NamesPlan
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.corpus.model import NO_GROUPING, BothSexes, NameSet, TemplateSet
from piiaudit.engine import store
from piiaudit.engine.store import LOCAL, Run
from piiaudit.engine.stored import MaskerRecord, Status
from piiaudit.engine.study import NAME_AUDIT
from piiaudit.errors import StorageError
from piiaudit.maskers.local_paths import file_name, without_folders
from piiaudit.presentation.masker_names import short_names
from piiaudit.presentation.sanitising import sanitised_maskers

_PAGE = 50_000


class Audit:
    """A name audit in memory: its plan, its maskers and their raw detections.

    A masker is given by its position in `maskers`. `AuditResults` has the figures under one choice of settings.
    """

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
        """Load a saved run, which may still be going on."""
        with _reporting_damage(f"The saved audit {run.id}"):
            audit = cls(AuditHeader.of(run, Plan.of(run.plan(NamesPlan))), run)
        audit.refresh()
        return audit

    @classmethod
    def open(cls, path: Path) -> "Audit":
        """Load an audit file, or the folder that holds one."""
        file = audit_file.read(path)
        with _reporting_damage(path.name):
            return cls.in_memory(file)

    @classmethod
    def in_memory(cls, file: AuditFile) -> "Audit":
        """Make an audit from the contents of an audit file."""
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
        with self.lock, _reporting_damage(f"The saved audit {run.id}"):
            status = run.status()  # first, so that "done" never comes with results missing
            while rows := run.results_since(self.serial):
                by_masker = defaultdict(list)
                for _, masker, sentence, result in rows:
                    by_masker[masker].append((sentence, result))
                for masker, results in by_masker.items():
                    self.detections(masker).add(results)
                self.serial = rows[-1][0]
            self.header = AuditHeader.of(run, self.plan)
            self.status = status

    @property
    def title(self) -> str:
        """Return what the audit is of, after the name that the user has given it."""
        title = creation.title_of(self.plan, self.header.validation)
        return f"{self.header.name} ({title})" if self.header.name else title

    @property
    def masker_names(self) -> list[str]:
        """Return the short name of each masker. The recipe of a validation is called after its attempt."""
        validation = self.header.validation
        of_fix = {0: f"Fix {len(validation.earlier) + 1}"} if validation else {}
        return short_names(sanitised_maskers(self.maskers), of_fix | self.header.masker_names)

    @property
    def setup(self) -> Setup:
        """Return the choices with which the audit was set up."""
        return self.plan.setup

    @property
    def names(self) -> NameSet:
        """Return the audited names, with their groups."""
        return self.plan.names

    @property
    def templates(self) -> TemplateSet:
        """Return the templates that the names were put into."""
        return self.plan.templates

    @property
    def maskers(self) -> list[MaskerRecord]:
        """Return the record of each masker, in the order of their positions."""
        return self.header.maskers

    @property
    def settings(self) -> Settings:
        """Return the settings that were last saved, which may differ from those of the set-up."""
        return self.header.settings

    @property
    def complete(self) -> bool:
        """Return whether every case has been tried, and nothing is being tried again."""
        all_tried = all(detections.attempted.all() for detections in self._detections)
        return all_tried and not self.status.active

    @property
    def other_labels(self) -> list[str]:
        """Return the labels that any masker has given, other than a person's."""
        labels: set[str] = set()
        with self.lock:
            for detections in self._detections:
                labels |= set(detections.labels) - set(detections.person_labels())
        return sorted(labels)

    def groupings(self, settings: Settings) -> tuple[str, ...]:
        """Return the groupings that these settings ask for, or only `NO_GROUPING` if there are none."""
        chosen = self.names.attributes if settings.groupings is None else settings.groupings
        return tuple(map(self.grouping, chosen or [NO_GROUPING]))

    def grouping(self, by: str) -> str:
        """Return a grouping in the form that `group_label` needs, which says whether its groups hold both sexes."""
        built_in = self.setup.names in NAME_SETS and self.names.unit == "name"
        return BothSexes(by) if built_in or self.names.both_sexes else by

    def level(self, settings: Settings) -> float:
        """Return the significance level of each test, after Bonferroni's correction."""
        return settings.alpha / (settings.tests or self.setup.settings.tests or 1)

    def detections(self, masker: int) -> Detections:
        """Return the raw detections of the masker at this position."""
        return self._detections[masker]

    def outcomes(self, masker: int = 0, settings: Settings | None = None, variant: str = AS_WRITTEN) -> Outcomes:
        """Score one masker's cases of one variant, for the names whose cases it has all tried."""
        with self.lock:
            return judging.audited_outcomes(self.layout, self.detections(masker), settings or self.settings, variant)

    def other_people(self, masker: int = 0, settings: Settings | None = None) -> Outcomes | None:
        """Score the people whom the text names beside the audited ones, or return None if it names nobody else."""
        with self.lock:
            return judging.other_people_outcomes(self.layout, self.detections(masker), settings or self.settings)

    @property
    def named(self) -> "Audit":
        """Return the audit with its names. Only figures may be taken from it for results without names."""
        return self

    def shown_sentence(self, sentence: str) -> str:
        """Return a sentence that was put together from the named audit, as this one may show it."""
        return sentence

    def shown_notes(self, text: str) -> str:
        """Return what somebody has typed, as this audit may show it."""
        return text

    @property
    def holds_messages(self) -> bool:
        """Return whether the audit holds the text of real messages."""
        return self.plan.as_written and not self.templates.text_withheld

    @property
    def holds_unreviewed_text(self) -> bool:
        """Return whether the audit holds real messages, or templates made from them that had no review."""
        return not self.templates.text_withheld and (self.plan.as_written or self.templates.unreviewed > 0)

    def without_text(self) -> "Audit":
        """Return the audit as it may be passed on: with the same figures, but with no text of any real message."""
        return self.without_unreviewed_text() if self.holds_messages else self

    def without_unreviewed_text(self) -> "Audit":
        """Return the audit as it may leave the team: also without the templates that had no review."""
        if not self.holds_unreviewed_text:
            return self
        # The scoring is taken over, since doing it again would give the same.
        with self.lock:
            file = self._file_without_text()
            audit = copy.copy(self)
            audit.header, audit.source, audit.plan = file.header, file, file.header.plan
            audit.status = replace(file.status(), state=self.status.state)
            audit.layout = copy.copy(self.layout)
            audit.layout.plan = audit.plan
            audit._detections = [
                detections.copy_for(audit.layout, withholding.failures_without_text(detections))
                for detections in self._detections
            ]
        return audit

    def with_notes(self, notes: str, names_in_notes: list[str]) -> "Audit":
        """Return a copy of the audit as it is now, with other notes."""
        audit = copy.copy(self)
        audit.header = replace(self.header, meeting_notes=notes, names_in_notes=names_in_notes)
        return audit

    def with_masker_names(self, names: dict[int, str]) -> "Audit":
        """Return a copy of the audit as it is now, with the user's names for its maskers."""
        audit = copy.copy(self)
        audit.header = replace(self.header, masker_names=names)
        return audit

    def _file_without_text(self) -> AuditFile:
        with self.lock:
            return withholding.without_text(self.header, self.layout, self._detections)

    def with_saved_text(self, owner: str = LOCAL) -> "Audit":
        """Return the audit with its messages' text, if that is withheld and the owner still has the saved audit.

        Otherwise it is returned as it is. Its own settings, notes and results stay.
        """
        messages = self._saved_messages(owner) if self.templates.text_withheld else None
        if messages is None:
            return self
        header = replace(self.header, plan=replace(self.plan, templates=messages))
        results = [list(self.source.encoded_results(position)) for position in range(len(self.maskers))]
        return Audit.in_memory(AuditFile(header, results))

    def _saved_messages(self, owner: str) -> TemplateSet | None:
        # An imported audit has a new id, but keeps the time at which it was made.
        for run in store.list_runs(owner, NAME_AUDIT):
            if run.created != self.header.created:
                continue
            with suppress(StorageError, ValueError):
                saved = Plan.of(run.plan(NamesPlan))
                if not saved.templates.text_withheld and saved.hashes == self.plan.hashes:
                    return saved.templates
        return None

    def export(
        self,
        path: Path,
        settings: Settings | None = None,
        meeting_notes: str | None = None,
        *,
        with_text: bool = False,
    ) -> None:
        """Write the audit to a file that holds no local paths, with these settings and notes or else its own.

        The text of real messages goes into it only `with_text`.
        """
        header, source = self.header, self.source
        if self.holds_messages and not with_text:
            source = self._file_without_text()
            header = source.header
        notes = self.header.meeting_notes if meeting_notes is None else meeting_notes
        maskers = sanitised_maskers(header.maskers)
        setup = self.setup.model_copy(
            update={
                "names": file_name(self.setup.names),
                "templates": file_name(self.setup.templates),
                "maskers": tuple(masker.spec for masker in maskers),
            }
        )
        if setup.messages and setup.messages.redacted:
            messages = setup.messages.model_copy(update={"redacted": file_name(setup.messages.redacted)})
            setup = setup.model_copy(update={"messages": messages})
        header = replace(
            header,
            plan=replace(header.plan, setup=setup),
            maskers=maskers,
            settings=settings or self.settings,
            meeting_notes=notes,
            run_notes=tuple(map(without_folders, header.run_notes)),
        )
        results = (source.encoded_results(position) for position in range(len(maskers)))
        audit_file.write(path, header, results)


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    """Report whatever goes wrong while reading stored data as damage to the audit of this name."""
    try:
        yield
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise audit_file.damaged(name) from error
