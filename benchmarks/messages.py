"""How long `piiaudit templates` takes on 50,000 messages, beside 500, with the usual finders.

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
    chance, sets = random.Random(0), [load_templates(name).templates for name in ("support", "chat-de")]
    Faker.seed(0)
    fakers = [Faker("en_GB"), Faker("de_DE")]
    for number in range(count):
        german = chance.random() < 0.2
        name, filler = fakers[german].name(), fakers[german].paragraph(4)
        kind = chance.random() if with_names else 0.3
        own = chance.choice(sets[german]).fill(name)
        yield name, _AUTO_REPLY.format(name, number) if kind < 0.2 else filler if kind < 0.53 else f"{own}\n{filler}"


def write(path: Path, messages: Iterator[tuple[str, str]]) -> Path:
    if path.suffix == ".csv":
        pd.DataFrame(messages, columns=["requester", "body"]).to_csv(path, index_label="id")
        return path
    box = mailbox.mbox(path)
    for name, text in messages:
        mail = EmailMessage()
        mail["From"], mail["Subject"] = f'"{name}" <someone@example.com>', "My order"
        mail.set_content(text)
        box.add(mail)
    box.close()
    return path


def measure(file: Path) -> None:
    command = [sys.executable, "-m", "piiaudit", "templates", str(file), "--out", str(file.with_name("out.csv"))]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        said = [line.strip() for line in process.stdout if "Left out" in line]
        usage = os.wait4(process.pid, 0)[2]
    seconds, megabytes = time.perf_counter() - start, usage.ru_maxrss / 1024
    print(f"{file.name}, {file.stat().st_size / 2**20:.0f} MB: {seconds:.0f} s, {megabytes:.0f} MB.", *said, flush=True)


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
