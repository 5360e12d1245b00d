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
from piiaudit.messages.word_file import WORDS_LISTED, read_word_file, write_word_file
from piiaudit.presentation.spreadsheet import write_csv
from piiaudit.presentation.wording import count, listed
from piiaudit.progress import Progress, silent


def read_all_names(source: str, columns: ReadingOptions | None = None) -> list[str]:
    """Return every name in the user's file, and not only those that an audit would draw."""
    if source in catalog.NAME_SETS:
        raise InputError(f"--names is for a file of your own people, and {source} is built in. Leave it out.")
    only_names = (columns or ReadingOptions()).model_copy(update={"count": "", "shares": (), "groups": ()})
    return list(read_rows(Path(source).expanduser(), only_names).frame["name"].unique())


def write_templates(
    source: Path,
    out: Path,
    choices: ReadingOptions,
    options: SampleOptions,
    split: Sequence[str] | None = None,
    progress: Progress = silent,
    words: Path | None = None,
) -> list[str]:
    """Write the templates of the messages in `source` to `out`, and return the sentences to tell the user.

    The decisions in the file `words` are applied. If there is no such file, it is written for the user to fill in.
    """
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise InputError(f"The templates are written as CSV, so --out needs a file such as templates.csv, not {out}.")
    if words and (words.suffix.lower() != ".csv" or words.resolve() == out.resolve()):
        raise InputError(f"--words needs a CSV file of its own, such as words.csv, not {words}.")
    decisions = read_word_file(words) if words and words.exists() else {}
    messages = read_messages(uploads_at(source), choices)
    metadata = MessageMetadata(messages.other_columns, split)
    sample = sample_messages(messages, metadata, options, progress)
    generated = GeneratedTemplates(sample, sample.drafts).with_decisions(decisions)
    if not generated.templates:
        raise InputError(
            f"Read {messages.reading.summary} {generated.summary()[0]} Check that these are the messages and that "
            "they are parted rightly, or give your own list of names with --names."
        )
    write_csv(out, [generated.table()])
    sentences = [f"Read {messages.reading.summary}", *messages.notes, *metadata.notes, *generated.summary()]
    if metadata.split:
        sentences.append(f"Results can be split by {listed(map(quoted, metadata.split))}.")
    if words:
        sentences.append(_offer_words(words, generated))
    return sentences


def _offer_words(path: Path, generated: GeneratedTemplates) -> str:
    """Write the list of words unless it is there already, and say what was done."""
    if path.exists():
        return f"Applied the decisions about {count(len(generated.decisions), 'word')} in {path}."
    words = generated.word_queue.most_urgent(WORDS_LISTED, ())
    write_word_file(path, words)
    return (
        f"Listed {count(len(words), 'word')} to decide about in {path}, which quotes the real messages. Under "
        "“decision”, write “name”, or “keep” for a word that may stay as written. Then make the templates again."
    )
