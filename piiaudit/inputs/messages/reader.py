"""Reads real messages, whatever kind of file holds them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs import files
from piiaudit.inputs.annotated import persons
from piiaudit.inputs.annotated.reader import read_annotated
from piiaudit.inputs.messages import documents, exports, mail, mailboxes, markup, plain
from piiaudit.inputs.messages.export_kind import MESSAGE_FILES
from piiaudit.inputs.messages.line_ends import LineEnds
from piiaudit.inputs.messages.record import PERSON_LABEL, THREAD, Messages, Upload
from piiaudit.inputs.nested import parsing
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Reading, attaching
from piiaudit.inputs.sources import DecodedFile, decode_file
from piiaudit.inputs.table_reader import refuse_table_options

# The files of a folder that are read, beside those that hold mail.
FOLDER_SUFFIXES = (*documents.SUFFIXES, *parsing.SUFFIXES)
# To search the whole of a large export would take as long as to read it.
_SEARCHED_FOR_MARKS = 5_000_000
# Offsets as JSON fields, in lists or as a table's headings, and the tags of tokens.
_MARKED = re.compile(
    r'"(start|begin)\w*"+\s*:\s*\d|\[\s*\d+\s*,\s*\d+\s*,|\b(start|begin)\w*"?[,;\t]"?end'
    r'|\b[BIS]-[A-Za-z]|\sO$|"tokens"',
    re.IGNORECASE | re.MULTILINE,
)


def uploads_at(path: Path, *, any_kind: bool = False) -> list[Upload]:
    """Read a file into memory, or the files of a folder, each under its path from there.

    Of a folder, only mail, text and JSON are read, unless `any_kind` of file will do.
    """
    if not path.is_dir():
        return [Upload(path.name, files.read_bytes(path, limits.MESSAGE_BYTES))]
    found = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
    names = sorted(name for name in found if not any(part.startswith(".") for part in name.split("/")))
    if not any_kind:
        names = [name for name in names if name.lower().endswith(FOLDER_SUFFIXES) or mailboxes.holds_mail(found[name])]
    if not names:
        raise InputError(f"{path} is a folder with no .txt, .json, .eml or .mbox file in it. Give the path of a file.")
    if sum(found[name].stat().st_size for name in names) > limits.MESSAGE_BYTES:
        raise _too_large(str(path))
    return [Upload(name, files.read_bytes(found[name], limits.MESSAGE_BYTES), in_folder=True) for name in names]


def read_messages(
    uploads: Sequence[Upload],
    choices: ReadingOptions,
    *,
    as_written: bool = False,
    keep_empty: bool = False,
    not_text: Sequence[str] = (),
) -> Messages:
    """Read the messages in mail, text files, annotated text, a helpdesk's export or plain text.

    `as_written` leaves HTML, JSON within a message and invisible characters as they are. `keep_empty` keeps the rows
    and files that have no text. `not_text` has headings of redacted output, which looks like messages but is none.
    """
    with attaching(Reading(kind=MESSAGE_FILES.name)):
        MESSAGE_FILES.check(choices)
        messages = _read(uploads, exports.Request(choices, as_written, keep_empty, not_text))
    return replace(messages, reading=messages.reading.updated(kind=MESSAGE_FILES.name))


def _read(uploads: Sequence[Upload], request: exports.Request) -> Messages:
    choices, as_written, keep_empty, _ = request
    label = uploads[0].name if len(uploads) == 1 else files.counted(len(uploads), "file")
    if sum(len(upload.content) for upload in uploads) > limits.MESSAGE_BYTES:
        raise _too_large(label)
    if outlook := [upload.name for upload in uploads if upload.name.lower().endswith((".msg", ".pst"))]:
        raise InputError(f"{outlook[0]} is in Outlook's own format. Save the mail as .eml, or export it as CSV.")
    if mailboxes.is_mail_export(uploads):
        refuse_table_options(choices, label, "mail")
        return mail.read_mail(uploads, choices.encoding, as_written=as_written, keep_deleted=keep_empty)
    if len(uploads) > 1 or uploads[0].in_folder:
        messages = _several_files(uploads, request)
    else:
        messages = _one_file(uploads[0], request)
    return messages if as_written or messages.spans else markup.without_deep_html(messages)


def _too_large(label: str) -> InputError:
    return InputError(f"{label} is over the limit of {limits.MESSAGE_BYTES // 2**20} MB. Use a part of it.")


def _several_files(uploads: Sequence[Upload], request: exports.Request) -> Messages:
    """Read JSON files as one export, or text files as a document each, whichever there are more of."""
    in_json = [upload for upload in uploads if upload.name.lower().endswith(parsing.SUFFIXES)]
    in_text = [upload for upload in uploads if upload.name.lower().endswith(documents.SUFFIXES)]
    if len(in_json) + len(in_text) < len(uploads):
        raise InputError(
            "Only mail, text or JSON files can be read several at once. Give one file, or .eml, .mbox, .txt or .json."
        )
    if len(in_json) > len(in_text):
        messages, unread = exports.read_folder(in_json, request), in_text
    else:
        refuse_table_options(request.options, "The folder", "text files")
        messages, unread = documents.read_documents(in_text, request.options, request.keep_empty), in_json
    if not unread:
        return messages
    names = files.abridged_list([files.quoted(upload.name) for upload in unread], 3)
    return replace(messages, notes=(*messages.notes, f"These files are of another kind, and were not read: {names}."))


def _one_file(upload: Upload, request: exports.Request) -> Messages:
    choices = request.options
    source = decode_file(upload.content, upload.name, choices.encoding, as_written=request.as_written)
    line_ends = LineEnds.of(upload.content, source.encoding) if source.encoding else LineEnds()
    with attaching(source.reading):
        if not choices.message_break:
            if annotated := _annotated(source, choices):
                return annotated
            if exports.is_table(source, choices):
                return exports.read_file(source, line_ends, request)
        if source.workbook:
            raise InputError(f"{upload.name} is a workbook, with a message in each row. Leave out --message-break.")
        refuse_table_options(choices, upload.name, "plain text")
        messages = plain.read_plain(source.text, upload.name, choices.message_break, line_ends)
    reading = messages.reading.updated(encoding=source.encoding, more_controls=source.reading.controls)
    return replace(messages, reading=reading, notes=(*source.notes, *messages.notes))


def _annotated(source: DecodedFile, choices: ReadingOptions) -> Messages | None:
    """Read annotated text as messages. Returns None if the file marks no span."""

    def is_person(label: str) -> bool:
        return persons.person_extent(label, choices.person_labels) is not None

    if len(choices.text_columns) > 1:
        return None
    # A helpdesk's tickets have tags and labels too.
    if not source.workbook and not _MARKED.search(source.text, endpos=_SEARCHED_FOR_MARKS):
        return None
    annotations = read_annotated(source, choices, is_person)
    if annotations is None:
        return None
    records = annotations.records
    labels = [label for record in records for _, _, label in record.spans]
    if not labels:
        return None
    others = persons.other_labels(labels, choices.person_labels, source.file)
    marked = files.counted(sum(map(is_person, labels)), "marked name")
    sentence = f"{files.counted(len(records), 'text')} with {marked}, from {source.file}, read as {annotations.layout}."
    spans = [
        [(start, end, PERSON_LABEL if is_person(label) else label) for start, end, label in record.spans]
        for record in records
    ]
    return Messages(
        [record.text for record in records],
        source.reading.updated(summary=sentence, more_controls=annotations.controls, other_labels=others),
        notes=(*annotations.notes, *persons.label_notes(others, choices.person_labels)),
        other_columns=pd.DataFrame({THREAD: [str(record.document) for record in records]}),
        spans=spans,
    )
