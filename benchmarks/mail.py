"""Time the reading of a large mailbox, and the work on one mail that names more and more people.

    python -m benchmarks.mail [COUNT]

The mails are those of `benchmarks.messages`. No model runs, so the times are piiaudit's own.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from faker import Faker

from benchmarks.messages import made_up, write
from piiaudit.audit.as_written.preparation import prepare_audit
from piiaudit.audit.setup import Setup
from piiaudit.errors import InputError
from piiaudit.inputs.messages.reader import read_messages, uploads_at
from piiaudit.inputs.options import ReadingOptions
from piiaudit.messages.generated_templates import GeneratedTemplates
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.sample import SampleOptions, sample_messages


def timed(title: str, work: Callable[[], object]) -> None:
    """Print the CPU time that some work takes, and its refusal if there is one."""
    start = time.process_time()
    refusal = ""
    try:
        work()
    except InputError as error:
        refusal = f" Refused: {error}"
    print(f"{title}: {time.process_time() - start:.2f} s.{refusal}", flush=True)


def read_every_text(path: Path) -> list[str]:
    """Read a mailbox as an audit of real messages does."""
    return list(read_messages(uploads_at(path), ReadingOptions(), as_written=True).texts)


def write_crowded_mail(folder: Path, people: int) -> tuple[Path, Path]:
    """Write a mail that goes to so many people and names each, and the list of them."""
    Faker.seed(0)
    faker = Faker(["en_US", "de_DE", "fr_FR", "it_IT"])
    names = [f"{faker.first_name()} {faker.last_name()}" for _ in range(people)]
    body = "".join(f"Please give the keys to {name} on Monday.\n" for name in names)
    recipients = ",\n ".join(f"{name} <{number}@example.com>" for number, name in enumerate(names))
    (folder / "crowd.eml").write_text(f"To: {recipients}\nSubject: Keys\n\n{body}", "utf-8")
    (folder / "people.csv").write_text("\n".join(["name", *names]), "utf-8")
    return folder / "crowd.eml", folder / "people.csv"


def make_templates(mail: Path, people: Path) -> object:
    """Take the steps of `piiaudit templates`."""
    messages = read_messages(uploads_at(mail), ReadingOptions())
    options = SampleOptions(names=people.read_text("utf-8").split("\n")[1:], maskers=())
    sample = sample_messages(messages, MessageMetadata(messages.other_columns, None), options)
    return GeneratedTemplates(sample, sample.drafts).table()


def plan(mail: Path, people: Path) -> object:
    """Take the steps of `piiaudit run --messages` that come before the masker."""
    return prepare_audit(Setup.model_validate({"templates": str(mail), "names": str(people), "messages": {}}))


def main(count: int, folder: Path) -> None:
    """Print all the times. The first mail is small, and pays for loading the word lists."""
    mailbox = write(folder / "all.mbox", made_up(count))
    timed(f"{count:,} mails, for templates", lambda: read_messages(uploads_at(mailbox), ReadingOptions()))
    timed(f"{count:,} mails, as written", partial(read_every_text, mailbox))
    for people in (10, 100, 1_000, 3_000):
        files = write_crowded_mail(folder, people)
        timed(f"{people:,} people, templates", partial(make_templates, *files))
        timed(f"{people:,} people, as written", partial(plan, *files))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(int(sys.argv[1]) if sys.argv[1:] else 50_000, Path(temporary))
