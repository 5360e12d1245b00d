"""Time `piiaudit templates` on 50,000 messages, beside 500, with the usual finders.

    python -m benchmarks.messages [COUNT]

The messages are made up: pieces of the `support` and `chat-de` templates with Faker's names, a third with no name,
and a fifth one auto-reply.
"""

import mailbox
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from email.message import EmailMessage
from pathlib import Path

import pandas as pd
from faker import Faker

from piiaudit.corpus.catalog import load_templates

_AUTO_REPLY = "Dear {}, thank you for your message. It has the number {}, and we will answer within two working days."


def made_up(count: int, with_names: bool = True) -> Iterator[tuple[str, str]]:
    """Yield pairs of a sender's name and a message, a fifth of them in German."""
    rng = random.Random(0)
    templates = {"en": load_templates("support").templates, "de": load_templates("chat-de").templates}
    Faker.seed(0)
    fakers = {"en": Faker("en_GB"), "de": Faker("de_DE")}
    for number in range(count):
        language = "de" if rng.random() < 0.2 else "en"
        name = fakers[language].name()
        filler = fakers[language].paragraph(4)
        kind = _draw_kind(rng) if with_names else "nameless"
        sentence = rng.choice(templates[language]).fill(name)
        texts = {"auto-reply": _AUTO_REPLY.format(name, number), "nameless": filler, "named": f"{sentence}\n{filler}"}
        yield name, texts[kind]


def _draw_kind(rng: random.Random) -> str:
    chance = rng.random()
    if chance < 0.2:
        return "auto-reply"
    return "nameless" if chance < 0.53 else "named"


def write(path: Path, messages: Iterator[tuple[str, str]]) -> Path:
    """Write the messages as a table or as a mailbox, according to the path's ending."""
    if path.suffix == ".csv":
        pd.DataFrame(messages, columns=["requester", "body"]).to_csv(path, index_label="id")
        return path
    box = mailbox.mbox(path)
    for name, text in messages:
        mail = EmailMessage()
        mail["From"] = f'"{name}" <someone@example.com>'
        mail["Subject"] = "My order"
        mail.set_content(text)
        box.add(mail)
    box.close()
    return path


def measure(file: Path) -> None:
    """Make templates from a file, and print the time and memory that it took."""
    command = [sys.executable, "-m", "piiaudit", "templates", str(file), "--out", str(file.with_name("out.csv"))]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        summary = [line.strip() for line in process.stdout if "Left out" in line]
        _, _, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    megabytes = usage.ru_maxrss / 1024
    print(
        f"{file.name}, {file.stat().st_size / 2**20:.0f} MB: {seconds:.0f} s, {megabytes:.0f} MB.", *summary, flush=True
    )


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 50_000
    with tempfile.TemporaryDirectory() as folder:
        for name, messages in {
            "500.csv": made_up(500),
            f"{count}.csv": made_up(count),
            f"{count}.mbox": made_up(count),
            f"{count}-without-names.csv": made_up(count, with_names=False),
        }.items():
            measure(write(Path(folder, name), messages))
