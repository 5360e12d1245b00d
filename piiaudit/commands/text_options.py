"""The options that say how a file of passages or cases is read."""

from typing import Annotated, Any

import typer


def _option(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Reading your file", show_default=False)


Encoding = Annotated[str | None, _option("--encoding", "E", "Such as cp1250. Default: found from the bytes.")]
Sheet = Annotated[str | None, _option("--sheet", "S", "The sheet of a workbook.")]
TextColumn = Annotated[
    str | None, _option("--text-column", "C", "The heading or JSON field of the text; in a token file, its number.")
]
SeedColumn = Annotated[str | None, _option("--seed-column", "C", "The column with the item of PII.")]
TypeColumn = Annotated[str | None, _option("--type-column", "C", "The column with its type.")]
DimensionColumn = Annotated[
    str | None, _option("--dimension-column", "C", "The column with the kind of text, or none.")
]
TagColumn = Annotated[str | None, _option("--tag-column", "N", "The number of a token file's column of tags.")]
TagNames = Annotated[str | None, _option("--tag-names", "O,B-PER,…", "The names of numbered tags, in order.")]
Offsets = Annotated[
    str | None,
    _option(
        "--offsets",
        "UNIT",
        "codepoints, utf16, bytes, lf or crlf; utf16 and bytes also with +lf or +crlf. Default: found from the spans.",
    ),
]
PersonLabels = Annotated[
    list[str] | None, _option("--person-label", "LABEL", "Take this label of the file for a person too; repeatable.")
]
