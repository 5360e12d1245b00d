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
from piiaudit.inputs.messages import exports, mail, plain
from piiaudit.inputs.messages.record import THREAD, MessageChoices, Messages, Upload
from piiaudit.inputs.tables import TABLE_TYPES
from piiaudit.inputs.texts import DecodedFile, TextReading, decode_file

FILE_TYPES = (*TABLE_TYPES, "eml", "mbox", "conll", "iob2")
_MARKED = re.compile(r'"(start|begin)\w*"+\s*:\s*\d|\[\s*\d+\s*,\s*\d+\s*,|\b[BIS]-[A-Za-z]|\sO$|"tokens"', re.I | re.M)


def uploads_at(path: Path) -> list[Upload]:
    """Read a file, or all the mail in a folder, into memory."""
    if not path.is_dir():
        return [Upload(path.name, files.read_bytes(path))]
    mail_files = sorted(file for file in path.rglob("*") if file.suffix.lower() in (".eml", ".mbox") and file.is_file())
    if not mail_files:
        raise InputError(f"{path} is a folder with no .eml or .mbox file in it. Give the path of a file.")
    return [Upload(file.name, files.read_bytes(file)) for file in mail_files]


def read_messages(uploads: Sequence[Upload], choices: MessageChoices) -> Messages:
    """Read the messages in mail, annotated text, a helpdesk's export or plain text."""
    label = uploads[0].name if len(uploads) == 1 else files.counted(len(uploads), "file")
    if large := [name for name, content in uploads if len(content) > limits.FILE_BYTES]:
        raise InputError(f"{large[0]} is over the limit of {limits.FILE_BYTES // 2**20} MB. Use a part of it.")
    if outlook := [name for name, _ in uploads if name.lower().endswith((".msg", ".pst"))]:
        raise InputError(f"{outlook[0]} is in Outlook's own format. Save the mail as .eml, or export it as CSV.")
    if all(map(mail.is_mail, uploads)):
        return mail.read_mail(uploads, label)
    if len(uploads) > 1:
        raise InputError("Only mail can be read from several files at once. Give one file, or only .eml and .mbox.")
    source = decode_file(uploads[0].content, label, choices.encoding)
    if not choices.message_break:
        if annotated := _annotated(source, choices):
            return annotated
        if exports.is_table(source, choices):
            return exports.read_export(source, choices)
    if source.workbook:
        raise InputError(f"{label} is a workbook, with a message in each row. Leave out --message-break.")
    return replace(plain.read_plain(source.text, label, choices.message_break), notes=source.notes)


def _annotated(source: DecodedFile, choices: MessageChoices) -> Messages | None:
    """Read annotated text as messages. Returns None if the file marks no span."""

    def is_person(label: str) -> bool:
        return persons.person_extent(label, choices.person_labels) is not None

    # A helpdesk's tickets have tags and labels too.
    if not source.workbook and not _MARKED.search(source.text):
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
        [(start, end, "PERSON" if is_person(label) else label) for start, end, label in record.spans]
        for record in records
    ]
    return Messages(
        [record.text for record in records],
        TextReading(sentence, annotations.controls, others),
        notes=(*annotations.notes, *persons.label_notes(others, choices.person_labels)),
        other_columns=pd.DataFrame({THREAD: [str(record.document) for record in records]}),
        spans=spans,
    )
