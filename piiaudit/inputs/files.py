"""Reads and decodes a user's file, and words the pieces of it that messages show."""

import codecs
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from piiaudit import limits
from piiaudit.errors import InputError

SAVE_AS = "Save it as CSV UTF-8, XLSX, TXT or JSON."
READ_AS = "was read as"
ZIP_START = b"PK\x03\x04"

# What is detected and offered, by Python's name.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-32": "UTF-32",
    "cp1252": "Windows-1252 (Western European)",
    "cp1250": "Windows-1250 (Central European)",
    "cp1254": "Windows-1254 (Turkish)",
    "iso8859-9": "ISO 8859-9 (Turkish)",
    "cp1257": "Windows-1257 (Baltic)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1253": "Windows-1253 (Greek)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp1258": "Windows-1258 (Vietnamese)",
    "cp874": "Windows-874 (Thai)",
    "mac-roman": "Mac Roman",
    "cp850": "DOS 850",
    "cp932": "Shift JIS (Japanese)",
    "gb18030": "GB 18030 (Simplified Chinese)",
    "big5hkscs": "Big5 (Traditional Chinese)",
    "cp949": "Windows-949 (Korean)",
}
DETECTED = (*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "iso2022_jp_2")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")


def read_bytes(path: Path | str, limit: int | None = None) -> bytes:
    """Read a file, and say plainly if it is missing, unreadable or over the limit on size, by default the usual one."""
    path = Path(path)
    limit = limit or limits.FILE_BYTES
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the path of a file.")
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the path, or upload the file again.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Close any program that has it open.") from None
    if len(data) > limit:
        raise InputError(f"{path.name} is over the limit of {limit // 2**20} MB. Use a part of it.")
    return data


def read_text(path: Path | str, encoding: str | None = None) -> str:
    """Read a text file, with every line end as a line feed."""
    return decode(read_bytes(path), Path(path).name, encoding)[0]


def find_encoding(data: bytes, file: str, chosen: str | None = None, among: Iterable[str] = DETECTED) -> str:
    """Return Python's name for the encoding that the user chose, or else for the one that chardet finds."""
    if chosen:
        try:
            "a".encode(chosen)
        except (LookupError, ValueError):
            raise InputError(f"{quoted(chosen)} is not an encoding. Choose one of {', '.join(ENCODINGS)}.") from None
        return codecs.lookup(chosen).name
    import chardet

    detection = chardet.detect(
        data,
        max_bytes=limits.FILE_BYTES,
        include_encodings=among,
        compat_names=False,
        prefer_superset=False,
    )
    if detection["encoding"] is None:
        raise InputError(f"{file} is not a text file ({detection['mime_type']}). {SAVE_AS}")
    return detection["encoding"]


def decode(
    data: bytes, file: str, encoding: str | None = None, *, as_written: bool = False
) -> tuple[str, tuple[str, ...]]:
    """Decode the content of `file`. Returns the text, and a note for the user if the encoding is not Unicode.

    `as_written` keeps the NULs and byte-order marks that may be part of a value, so that offsets into it hold.
    """
    encoding = find_encoding(data, file, encoding)
    try:
        text = data.decode(encoding)
    except UnicodeError:
        raise InputError(
            f"{file} is cut short, or is not {encoding_title(encoding)}. Choose another encoding, or save it as UTF-8."
        ) from None
    # Joined files have byte-order marks inside; old exports pad with NUL and end with Ctrl-Z.
    text = _without_marks_between_records(text) if as_written else text.replace("\ufeff", "").replace("\x00", "")
    text = text.removesuffix("\x1a")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise InputError(f"{file} is empty. Check that it was saved with its content.")
    return text, encoding_notes(file, encoding, (word[0] for word in re.finditer(r"[^\s,;|\"]+", text)))


def _without_marks_between_records(text: str) -> str:
    """Drop the NULs at the end, and the byte-order marks that open the text, its repeated header or a record."""
    text = text.lstrip("\ufeff").rstrip("\x00")
    if "\ufeff" not in text:
        return text
    header = text[:200].splitlines()[0]
    return re.sub(rf'(?<=[\r\n])\ufeff(?=["{{\[]|{re.escape(header)})', "", text)


def is_legacy(encoding: str | None) -> bool:
    """Say whether an encoding is one from before Unicode, which can only be guessed from the bytes."""
    return encoding is not None and not encoding.startswith(("utf", "ascii"))


def encoding_title(encoding: str) -> str:
    """Return the name under which users know an encoding."""
    family = "utf-8" if encoding == "ascii" else re.sub("-(sig|le|be)$", "", encoding)
    return ENCODINGS.get(family, encoding)


def accented_examples(words: Iterable[str], most: int = 5) -> list[str]:
    """Pick a few words with letters beyond ASCII, by which a reader can tell whether the encoding is right."""
    return list(dict.fromkeys(islice((word for word in words if not word.isascii()), 200)))[:most]


def encoding_notes(file: str, encoding: str | None, words: Iterable[str]) -> tuple[str, ...]:
    """Show the user some words as a legacy encoding gave them, so that a wrong guess is noticed."""
    if not encoding or not is_legacy(encoding):
        return ()
    examples = accented_examples(words)
    if not examples:
        return ()
    shown = ", ".join(quoted(word, 30) for word in examples)
    return (f"{file} {READ_AS} {encoding_title(encoding)}: {shown}. If that looks wrong, choose another encoding.",)


def quoted(text: str, width: int = 60) -> str:
    """Quote a user's text for a message, on one line and cut to `width` characters."""
    text = _CONTROL.sub("\ufffd", " ".join(text.split()))
    return f"“{text}”" if len(text) <= width else f"“{text[: width - 1]}…”"


def abridged_list(items: list[str], most: int = 5) -> str:
    """List the first few items, and say how many more there are."""
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, such as "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
