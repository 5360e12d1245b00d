"""The steps from a user's files to a saved audit of real messages.

`read_files` loads the files that a set-up names, where the app has uploads instead. `read_inputs` reads them,
`match_inputs` finds the people, and `plan_audit` plans. Each works in memory, and may raise a `Question`. Nothing is
written down until `PreparedAudit.save`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from piiaudit.audit import creation, release
from piiaudit.audit.as_written.matching import MatchedMessages, is_too_long, match_people
from piiaudit.audit.as_written.message_plan import OTHER_PERSON, make_message_plan
from piiaudit.audit.as_written.message_set import message_templates
from piiaudit.audit.as_written.swapped_output import refuse_swapped_output
from piiaudit.audit.plan import Plan, check_grouping
from piiaudit.audit.release import AlignedRelease
from piiaudit.audit.setup import NO_LIST, MessageSource, Setup
from piiaudit.corpus import seeded
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.corpus.model import NameSet, TemplateSet
from piiaudit.corpus.people import draw_rows
from piiaudit.corpus.people_list import PeopleList, read_people
from piiaudit.engine.garbage import collecting_rarely
from piiaudit.engine.store import LOCAL, Run
from piiaudit.errors import InputError
from piiaudit.inputs.messages.reader import read_messages, uploads_at
from piiaudit.inputs.messages.record import Messages, Upload
from piiaudit.inputs.released import Release, ReleaseFiles, read_release, release_source
from piiaudit.progress import Progress, silent

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, eq=False)
class MessageFiles:
    """The files of an audit of real messages, in memory."""

    # The name of the messages' file or folder.
    title: str
    uploads: Sequence[Upload]
    people: PeopleList | None = None
    # Uploaded redacted output. Without it, the set-up's `redacted` is a column or a path.
    redacted: ReleaseFiles | None = None


@dataclass(frozen=True, eq=False)
class MessageInputs:
    """What was read of the files."""

    title: str
    messages: Messages
    people: PeopleList | None
    release: Release | None

    @property
    def sentences(self) -> list[str]:
        """What was read, in sentences that quote no person and no message."""
        return [f"Read {self.messages.reading.summary}", *([self.release.sentence] if self.release else [])]


@dataclass(frozen=True, eq=False)
class PreparedAudit:
    """An audit that is ready to be saved and run."""

    plan: Plan
    # The results of the redacted output, if there is any.
    release: AlignedRelease | None = None
    # What was read, as in `MessageInputs.sentences`.
    sentences: Sequence[str] = ()

    @collecting_rarely()
    def save(self, *, owner: str = LOCAL, use_cache: bool = True) -> Run:
        """Save the audit as a run that has not started."""
        return creation.create_audit(self.plan, owner=owner, use_cache=use_cache, release=self.release)


def prepare_audit(setup: Setup, progress: Progress = silent) -> PreparedAudit:
    """Take every step for the files that a set-up names."""
    setup = with_message_defaults(setup)
    inputs = read_inputs(setup, read_files(setup, progress), progress)
    return plan_audit(setup, inputs, match_inputs(setup, inputs, progress), progress)


def _source(setup: Setup) -> MessageSource:
    return setup.messages or MessageSource()


def with_message_defaults(setup: Setup) -> Setup:
    """Fill in what the user has left open, for an audit of real messages.

    Redacted output is a finished release: its people are everybody, and its messages are all that there are. A masker
    will meet other people in other text.
    """
    source = _source(setup)
    names = setup.names if "names" in setup.model_fields_set else NO_LIST
    if names in NAME_SETS:
        raise InputError(f"With --messages, --names is a file of the people in them, and {names} is built in.")
    has_no_masker = source.redacted is not None and "maskers" not in setup.model_fields_set
    maskers = () if has_no_masker else setup.maskers
    if source.redacted is not None and setup.selection.per_group:
        raise InputError("Redacted output is checked for everyone, since nothing has to be run. Leave out --per-group.")
    is_finished = source.redacted is not None and all(map(release.is_release, maskers))
    defaults = {"closed_list": is_finished, "scope": "these" if is_finished else "similar"}
    unset = {key: value for key, value in defaults.items() if key not in setup.settings.model_fields_set}
    changes = {
        "names": names,
        "messages": source,
        "maskers": maskers,
        "selection": setup.selection.model_copy(update={"unit": "person"}),
        "settings": setup.settings.model_copy(update=unset),
    }
    setup = setup.model_copy(update=changes)
    return setup if names == NO_LIST else setup.with_grouping_columns()


def read_files(setup: Setup, progress: Progress = silent) -> MessageFiles:
    """Load the messages and the list of people that a set-up names."""
    path = Path(setup.templates).expanduser()
    people = None
    if setup.names != NO_LIST:
        progress("Reading the list of people", None)
        people = read_people(Path(setup.names).expanduser(), setup.columns)
    return MessageFiles(path.resolve().name, uploads_at(path), people)


@collecting_rarely()
def read_inputs(setup: Setup, files: MessageFiles, progress: Progress = silent) -> MessageInputs:
    """Read the messages as they were written, and the redacted output of each."""
    source = _source(setup)
    progress("Reading the messages", None)
    not_text = [source.redacted] if source.redacted and not files.redacted else []
    messages = read_messages(files.uploads, source.reading, as_written=True, not_text=not_text)
    messages = replace(messages, texts=[_storable(text) for text in messages.texts])
    if source.redacted is None:
        return MessageInputs(files.title, messages, files.people, release=None)
    progress("Reading the redacted output", None)
    output = read_release(
        files.redacted or release_source(source.redacted, messages), messages, source.redacted_reading
    )
    if output.column:
        messages = messages.without_output(output.column)
    return MessageInputs(files.title, messages, files.people, output)


def _storable(text: str) -> str:
    """Replace half a surrogate pair, which a mail or JSON can spell and no database can hold. Offsets stay."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


@collecting_rarely()
def match_inputs(setup: Setup, inputs: MessageInputs, progress: Progress = silent) -> MatchedMessages:
    """Find the people in the messages. Raises InputError, with the likely cause, if hardly anyone is found."""
    return match_people(
        inputs.messages, inputs.title, inputs.people, _source(setup), setup.settings.groupings, progress
    )


@collecting_rarely()
def plan_audit(
    setup: Setup, inputs: MessageInputs, matched: MatchedMessages, progress: Progress = silent
) -> PreparedAudit:
    """Plan the audit of a set-up that has been through `with_message_defaults`, and align its redacted output."""
    if inputs.release:
        refuse_swapped_output(matched, inputs.release.texts)
    drawn, names = _draw(matched.names, setup)
    place = {row: place for place, row in enumerate(drawn)} | {OTHER_PERSON: OTHER_PERSON}
    unsampled = set(range(len(matched.names.table))) - place.keys()
    rows = _messages_to_run(matched, unsampled, keeps_all=inputs.release is not None)
    templates = message_templates(matched, rows, unsampled, progress)

    progress("Planning the audit", None)
    notes = (*matched.messages.notes, *matched.metadata.notes)
    message_set = TemplateSet(inputs.title, tuple(templates), f"The user's messages in {inputs.title}.", notes)
    people = [[place[person.row] for person in matched.people[row] if person.row in place] for row in rows]
    if inputs.release:
        setup = release.with_release(setup, inputs.release.name)
    plan, order = make_message_plan(setup, names, message_set, people)
    if inputs.release is None:
        return PreparedAudit(replace(plan, matches=matched.counts), sentences=inputs.sentences)
    outputs = [inputs.release.texts[rows[position]] for position in order.tolist()]
    aligned = release.align_release(plan, outputs, progress)
    unjoined = inputs.release.unjoined + aligned.unjoined + _outputs_of_empty_messages(inputs.messages, inputs.release)
    counts = matched.counts.model_copy(update={"unjoined_outputs": unjoined})
    return PreparedAudit(replace(plan, matches=counts), aligned, inputs.sentences)


def _outputs_of_empty_messages(messages: Messages, output: Release) -> int:
    empty = (row for row, text in enumerate(messages.texts) if not text.strip() and row not in messages.unread)
    return sum(bool((output.texts[row] or "").strip()) for row in empty)


def _draw(names: NameSet, setup: Setup) -> tuple[list[int], NameSet]:
    """Draw `per_group` of the matched people from each group, each with all their messages. Returns their rows too."""
    per_group = setup.selection.per_group
    if per_group is None:
        return list(range(len(names.table))), names
    requested = names.attributes if setup.settings.groupings is None else setup.settings.groupings
    groupings = [check_grouping(names, by) for by in requested]
    generator = seeded.generator(setup.selection.seed, "people in messages")
    rows, weights = draw_rows(names.table.assign(count=np.int8(1)), groupings, per_group, generator)
    table = names.table.iloc[rows].assign(weight=weights).reset_index(drop=True)
    return rows.tolist(), replace(names, table=table)


def _messages_to_run(matched: MatchedMessages, unsampled: set[int], keeps_all: bool) -> list[int]:
    """Return the rows of the messages that name somebody to score, or of all, since a release may show other names."""
    if keeps_all:
        return [row for row, text in enumerate(matched.messages.texts) if text.strip() and not is_too_long(text)]
    # A sample is of listed people, and the other people are then those beside them.
    unscored = unsampled | {OTHER_PERSON} if unsampled else set()
    return [row for row, people in enumerate(matched.people) if any(person.row not in unscored for person in people)]
