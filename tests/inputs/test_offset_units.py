import pytest

from piiaudit.inputs.offset_units import to_code_points

TEXT = "Zoë\r\n王伟 🙏🙏\nMuñoz\r \ud83d e\u0301\n"
LENGTHS = {
    "codepoints": len,
    "utf16": lambda text: len(text.encode("utf-16-le", "surrogatepass")) // 2,
    "bytes": lambda text: len(text.encode("utf-8", "surrogatepass")),
}
LINE_ENDS = {
    "as written": lambda text: text,
    "lf": lambda text: text.replace("\r\n", "\n"),
    "crlf": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"),
}


@pytest.mark.parametrize("line_ends", LINE_ENDS)
@pytest.mark.parametrize("unit", LENGTHS)
def test_only_the_offsets_between_characters_are_placed(unit, line_ends):
    # Where CR LF counts as one, its offset is the later of the two indexes that share it.
    expected = {LENGTHS[unit](LINE_ENDS[line_ends](TEXT[:index])): index for index in range(len(TEXT) + 1)}
    assert to_code_points(TEXT, range(-3, 100), unit, line_ends) == expected
