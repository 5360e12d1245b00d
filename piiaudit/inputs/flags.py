"""Groups the fields of `ReadingOptions` and names their flags. It imports nothing, so that `--help` is quick."""

# The fields of `ReadingOptions` that apply to every kind, and those for annotated text.
TABLE_OPTIONS = ("encoding", "sheet", "header_row", "where")
ANNOTATION_OPTIONS = ("tag_column", "tag_names", "offsets", "person_labels")

# A deny list is read as names, but has flags of its own.
DENY_LIST_KIND = "names to always hide"

_NOT_SPELT_AS_THE_FIELD = {
    "name": "--name-column",
    "count": "--count-column",
    "picked": "--by",
    "ignored": "--ignore-column",
    "capitalise": "--keep-capitals",
    "person_labels": "--person-label",
}


def flag_of(field: str) -> str:
    """Return a field's flag in a command that reads only one file. One that reads two has a prefix for the second."""
    return _NOT_SPELT_AS_THE_FIELD.get(field, f"--{field.replace('_', '-')}")
