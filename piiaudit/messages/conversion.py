"""This module converts a file of messages to a file of templates, for the command line and the library."""

from collections.abc import Sequence
from pathlib import Path

from piiaudit.corpus import catalog
from piiaudit.corpus.name_files import read_rows
from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted
from piiaudit.inputs.messages.reader import read_messages, uploads_at
from piiaudit.inputs.options import ReadingOptions
from piiaudit.messages.generated_templates import GeneratedTemplates
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.sample import SampleOptions, sample_messages
from piiaudit.presentation.spreadsheet import write_csv
from piiaudit.presentation.wording import listed
from piiaudit.progress import Progress, silent


def read_all_names(source: str, columns: ReadingOptions | None = None) -> list[str]:
    """Return every name in the user's file, and not only those that an audit would draw."""
    if source in catalog.NAME_SETS:
        raise InputError(f"--names is for a file of your own people, and {source} is built in. Leave it out.")
    return list(read_rows(Path(source).expanduser(), columns).frame["name"].unique())


def write_templates(
    source: Path,
    out: Path,
    choices: ReadingOptions,
    options: SampleOptions,
    split: Sequence[str] | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Write the templates of the messages in `source` to `out`, and return the sentences to tell the user."""
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise InputError(f"The templates are written as CSV, so --out needs a file such as templates.csv, not {out}.")
    if out.resolve() == source.resolve():
        raise InputError("--out would overwrite the messages. Name another file.")
    messages = read_messages(uploads_at(source), choices)
    metadata = MessageMetadata(messages.other_columns, split)
    sample = sample_messages(messages, metadata, options, progress)
    generated = GeneratedTemplates(sample, sample.drafts)
    if not generated.templates:
        raise InputError(
            f"Read {messages.reading.sentence} {generated.summary()[0]} Check that these are the messages and that "
            "they are parted rightly, or give your own list of names with --names."
        )
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(out, [generated.table()])
    sentences = [f"Read {messages.reading.sentence}", *messages.notes, *metadata.notes, *generated.summary()]
    if metadata.split:
        sentences.append(f"Results can be split by {listed(map(quoted, metadata.split))}.")
    return sentences
