"""Opens a user's file, once for every reader that tries it."""

from dataclasses import dataclass, replace
from pathlib import Path

from piiaudit.errors import InputError
from piiaudit.inputs import files, sheets, workbooks
from piiaudit.inputs.reading import Control, Reading, attaching
from piiaudit.inputs.sheets import IsHeading, Sheet


@dataclass(frozen=True, eq=False)
class DecodedFile:
    """The text of a file, or the sheets of a workbook."""

    file: str
    # Empty for a workbook.
    text: str
    workbook: list[Sheet]
    # Shows the user how some words were decoded, if the encoding is not Unicode.
    notes: tuple[str, ...] = ()
    # None for a workbook.
    encoding: str | None = None

    @property
    def reading(self) -> Reading:
        """What is understood of the file before its layout is looked at."""
        controls = (encoding_control(self.encoding),) if self.encoding else ()
        return Reading(encoding=self.encoding, controls=controls)

    def sheets(self, is_heading: IsHeading) -> list[Sheet]:
        """Return a workbook's sheets, or the text parsed as one sheet of JSON or of separated values."""
        if self.workbook:
            return self.workbook
        sheet = sheets.json_sheet(self.text, self.file, is_heading)
        sheet = sheet or sheets.text_sheet(self.text, self.file, is_heading)
        return sheets.non_empty_sheets([replace(sheet, encoding=self.encoding)], self.file)


def open_source(path: Path | str, encoding: str | None) -> DecodedFile:
    """Read and decode the file at a path."""
    return decode_file(files.read_bytes(path), Path(path).name, encoding)


def decode_file(data: bytes, file: str, encoding: str | None, *, as_written: bool = False) -> DecodedFile:
    """Decode a file that is in memory. Its content tells the format, since extensions are often wrong.

    `as_written` is as in `files.decode`.
    """
    if workbooks.is_workbook(data):
        return DecodedFile(file, "", sheets.workbook_sheets(data, file))
    with attaching(Reading(controls=(encoding_control(encoding or ""),))):
        encoding = files.find_encoding(data, file, encoding)
        text, notes = files.decode(data, file, encoding, as_written=as_written)
    return DecodedFile(file, sheets.checked_text(text, file), [], notes, encoding)


def encoding_control(encoding: str) -> Control:
    """Make the control that offers the other encodings."""
    by_title = {title: name for name, title in files.ENCODINGS.items()}
    selected = by_title.get(files.encoding_title(encoding), "")
    return Control("encoding", "Encoding", files.ENCODINGS, selected)


def guessed_encoding(path: Path) -> str | None:
    """Return the encoding of a text file if it could only be guessed, and otherwise None."""
    try:
        data = files.read_bytes(path)
        encoding = None if workbooks.is_workbook(data) else files.find_encoding(data, path.name)
    except InputError:  # reading the file reports it
        return None
    return encoding if files.is_legacy(encoding) else None
