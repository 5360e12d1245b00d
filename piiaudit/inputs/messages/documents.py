"""Reads text files as one document each."""

from collections.abc import Sequence

from piiaudit.errors import InputError
from piiaudit.inputs import files
from piiaudit.inputs.messages.record import Messages, Upload
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Reading

SUFFIXES = (".txt", ".text", ".md")


def read_documents(uploads: Sequence[Upload], choices: ReadingOptions, keep_empty: bool) -> Messages:
    """Read each file whole, line ends and all, as a message that goes by the file's name."""
    if choices.text_column or choices.message_break not in (None, "none"):
        raise InputError("Each of these text files is one message. Leave out --text-column and --message-break.")
    decoded = [_decoded(upload, choices.encoding) for upload in uploads]
    kept = [position for position, (text, _) in enumerate(decoded) if keep_empty or text.strip()]
    if not kept:
        raise InputError("All the text files are empty. Check that they were saved with their content.")
    notes = [note for _, file_notes in decoded for note in file_notes][:3]
    if len(kept) < len(uploads):
        notes.append(f"Left out {files.counted(len(uploads) - len(kept), 'empty file')}.")
    return Messages(
        [decoded[position][0] for position in kept],
        Reading(summary=f"{files.counted(len(kept), 'text file')}, each as one message."),
        tuple(notes),
        given_labels=[uploads[position].name for position in kept],
        labelled_by="file",
        empty_positions=frozenset(range(len(uploads))).difference(kept),
    )


def _decoded(upload: Upload, chosen: str | None) -> tuple[str, tuple[str, ...]]:
    """Return a file's text, and a note if its encoding is not Unicode."""
    if not upload.content.strip():
        return "", ()
    encoding = files.find_encoding(upload.content, upload.name)
    if chosen and files.is_legacy(encoding):  # one choice serves the folder, and must not garble a file in Unicode
        encoding = files.find_encoding(upload.content, upload.name, chosen)
    try:
        text = upload.content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(
            f"{upload.name} is cut short, or is not {files.encoding_title(encoding)}. Choose another encoding, or save "
            "it as UTF-8."
        ) from None
    return text, files.encoding_notes(upload.name, encoding, text.split())
