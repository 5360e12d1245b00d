"""The one reader of messages, whatever kind of file holds them."""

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
from piiaudit.inputs.texts import DecodedFile, TextReading, source_of

FILE_TYPES = (*TABLE_TYPES, "eml", "mbox", "conll", "iob2")
_MARKED = re.compile(r'"(start|begin)\w*"+\s*:\s*\d|\[\s*\d+\s*,\s*\d+\s*,|\b[BIS]-[A-Za-z]|\sO$|"tokens"', re.I | re.M)


def uploads_at(path: Path) -> list[Upload]:
    """A file, or the mail in a folder."""
    if not path.is_dir():
        return [Upload(path.name, files.read_bytes(path))]
    found = sorted(file for file in path.rglob("*") if file.suffix.lower() in (".eml", ".mbox") and file.is_file())
    if not found:
        raise InputError(f"{path} is a folder with no .eml or .mbox file in it. Give the path of a file.")
    return [Upload(file.name, files.read_bytes(file)) for file in found]


def read_messages(uploads: Sequence[Upload], choices: MessageChoices) -> Messages:
    label = uploads[0].name if len(uploads) == 1 else files.counted(len(uploads), "file")
    if large := [name for name, content in uploads if len(content) > limits.FILE_BYTES]:
        raise InputError(f"{large[0]} is over the limit of {limits.FILE_BYTES // 2**20} MB. Use a part of it.")
    if outlook := [name for name, _ in uploads if name.lower().endswith((".msg", ".pst"))]:
        raise InputError(f"{outlook[0]} is in Outlook's own format. Save the mail as .eml, or export it as CSV.")
    if all(map(mail.is_mail, uploads)):
        return mail.read_mail(uploads, label)
    if len(uploads) > 1:
        raise InputError("Only mail can be read from several files at once. Give one file, or only .eml and .mbox.")
    source = source_of(uploads[0].content, label, choices.encoding)
    if not choices.message_break:
        if annotated := _annotated(source, choices):
            return annotated
        if exports.is_table(source, choices):
            return exports.read_export(source, choices)
    if source.workbook:
        raise InputError(f"{label} is a workbook, with a message in each row. Leave out --message-break.")
    return replace(plain.read_plain(source.text, label, choices.message_break), notes=source.notes)


def _annotated(source: DecodedFile, choices: MessageChoices) -> Messages | None:
    def is_person(label: str) -> bool:
        return persons.person_extent(label, choices.person_labels) is not None

    # A helpdesk's tickets have tags and labels too.
    found = read_annotated(source, choices, is_person) if source.workbook or _MARKED.search(source.text) else None
    labels = [label for record in found.records for _, _, label in record.spans] if found else []
    if not found or not labels:
        return None
    others = persons.other_labels(labels, choices.person_labels, source.file)
    marked = files.counted(sum(map(is_person, labels)), "marked name")
    sentence = f"{files.counted(len(found.records), 'text')} with {marked}, from {source.file}, read as {found.layout}."
    return Messages(
        [record.text for record in found.records],
        TextReading(sentence, found.controls, others),
        (*found.notes, *persons.label_notes(others, choices.person_labels)),
        pd.DataFrame({THREAD: [str(record.document) for record in found.records]}),
        [[(a, b, "PERSON" if is_person(label) else label) for a, b, label in record.spans] for record in found.records],
    )
