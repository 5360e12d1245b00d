"""From a user's file to its text, whatever the encoding."""

import codecs
import re
from pathlib import Path

from piiaudit import limits
from piiaudit.errors import InputError

SAVE_AS = "Save it as CSV UTF-8, XLSX, TXT or JSON."
ZIP_START = b"PK\x03\x04"

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old-style or password-protected Office file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "a rich-text document",
    b"\x1f\x8b": "a compressed archive",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    ZIP_START: "an archive or an Office document",
}
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# In order of preference, where several read equally well.
_LATIN = {
    "cp1252": "Windows-1252",
    "cp1254": "Windows-1254",
    "cp1250": "Windows-1250",
    "mac_roman": "Mac Roman",
    "cp850": "DOS 850",
}
_NON_LATIN = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp950", "cp949"]
_SAMPLE = 200_000
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")


def read_bytes(path: Path | str) -> bytes:
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the path of a file.")
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the path, or upload the file again.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Close any program that has it open.") from None
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"{path.name} is over the limit of {limits.FILE_BYTES // 2**20} MB. Use a part of it.")
    return data


def read_text(path: Path | str) -> str:
    """A text file's content, with every line end as a line feed."""
    return decode(read_bytes(path), Path(path).name)[0]


def decode(data: bytes, file: str) -> tuple[str, tuple[str, ...]]:
    """The text of `file`, and a note for the user where its encoding was a guess."""
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{file} is {kind}, which cannot be read here. {SAVE_AS}")
    notes: tuple[str, ...] = ()
    if wide := _wide_encoding(data):
        try:
            text = data.decode(wide)
        except UnicodeDecodeError:
            raise InputError(f"{file} is cut short, or is not text. {SAVE_AS}") from None
    else:
        data = data.removeprefix(codecs.BOM_UTF8)
        try:
            text = data.decode()
        except UnicodeDecodeError:
            _refuse_binary(data[:_SAMPLE].decode("latin-1"), file)
            text, encoding = _decode_legacy(data, file)
            notes = (f"{file} was read as {encoding}. If letters look wrong, save it as CSV UTF-8.",)
    _refuse_binary(text[:_SAMPLE], file)
    if repaired := _undo_double_encoding(text):
        text, notes = repaired, (f"Garbled accents in {file}, such as Ã± for ñ, were repaired.",)
    # Joined files have byte-order marks inside; old exports pad with NUL and end with Ctrl-Z.
    text = text.replace("\ufeff", "").replace("\x00", "").removesuffix("\x1a")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise InputError(f"{file} is empty. Check that it was saved with its content.")
    return text, notes


def quoted(text: str, width: int = 60) -> str:
    """A user's text as a message shows it."""
    text = _CONTROL.sub("\ufffd", " ".join(text.split()))
    return f"“{text}”" if len(text) <= width else f"“{text[: width - 1]}…”"


def some(items: list[str], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero byte beside each comma, digit and line end.
    head = data[:4000]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(1, len(head) / 20) and min(even, odd) <= max(even, odd) / 5 and len(data) % 2 == 0:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _refuse_binary(sample: str, file: str) -> None:
    # NUL padding and colour codes occur in real exports.
    if len(_CONTROL.findall(sample.replace("\x00", "").replace("\x1b", ""))) > max(2, len(sample) / 50):
        raise InputError(f"{file} is not a text file. {SAVE_AS}")


def _decode_legacy(data: bytes, file: str) -> tuple[str, str]:
    lines = data.splitlines(keepends=True)
    legacy = {number: line for number, line in enumerate(lines, 1) if not _is_utf8(line)}
    sample = b"".join(legacy.values())[:_SAMPLE]
    # Statistical detectors misjudge short lists of Latin names. Accents are few in a word; other scripts fill it.
    words = [(len(word), sum(byte > 127 for byte in word)) for word in re.findall(rb"[A-Za-z\x80-\xff]+", sample)]
    high = sum(count for _, count in words)
    foreign = sum(count for length, count in words if count > max(1, length / 2))
    oddities = {encoding: _oddities(sample.decode(encoding, "replace")) for encoding in _LATIN}
    best = min(oddities, key=lambda encoding: oddities[encoding])
    if foreign <= high / 2 and oddities[best] <= high / 4:
        # Line by line, because a file that was edited on two systems is partly UTF-8.
        decoded = (line.decode(best if n in legacy else "utf-8", "replace") for n, line in enumerate(lines, 1))
        return "".join(decoded), _LATIN[best]

    import charset_normalizer

    match = charset_normalizer.from_bytes(data, cp_isolation=_NON_LATIN).best()
    if match is None or match.coherence < 0.3:
        raise InputError(
            f"{file}, line {next(iter(legacy))}: the letters are in an encoding that cannot be told for sure. "
            "Save the file as CSV UTF-8 or XLSX."
        )
    return str(match), match.encoding


def _is_utf8(line: bytes) -> bool:
    try:
        line.decode()
    except UnicodeDecodeError:
        return False
    return True


def _oddities(text: str) -> float:
    """How many characters stand where no writer would put them, such as a symbol or a capital inside a word."""
    # Turkish read as Windows-1252 has Icelandic letters, beside ones that Icelandic lacks.
    count = float(len(re.findall("[ðþÞ]", text))) if re.search("[üçÜÇ]", text) else 0.0
    padded = f" {text} "
    for match in re.finditer("[^\x00-\x7f]", padded):
        before, character, after = padded[match.start() - 1], match[0], padded[match.end()]
        if character in "\ufffdƒˆªºµ":
            count += 1
        elif character.isalpha():
            count += character.isupper() and before.islower()
        elif character in "’´\xa0":
            continue
        elif character in "‘“”–—…«»€£°©®™":
            count += 0.25 * (before.isalpha() and after.isalpha())
        else:
            count += before.isalpha() or after.isalpha()
    return count


def _undo_double_encoding(text: str) -> str | None:
    """Excel makes MuÃ±oz of Muñoz when it takes UTF-8 for Windows-1252, and saves it so."""
    if not re.search("[ÂÃÄÅ][^\x00-\x7f]|â€", text):
        return None
    try:
        return text.encode("cp1252").decode()
    except UnicodeError:
        return None
