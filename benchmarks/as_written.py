"""Time `piiaudit run --messages` on invented tickets with their redacted output, beside Presidio's batch engine.

python -m benchmarks.as_written [MESSAGES ...] [--style tags|substitutes] [--sample N] [--keep FOLDER]

There are as many people as messages. Each ticket has a sentence of random English words, so that the vocabulary grows
as that of real text does. The command is given no hint about the columns, and its time runs from its start to its
report. Presidio's time leaves out loading its model, and it looks only for names. Both run in one process, and are
compared by CPU time. The table also says whether exposed.csv lists exactly the mentions that were left.
"""

import argparse
import os
import random
import re
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path

import pandas as pd
import wordfreq

from benchmarks.processes import timed
from benchmarks.throughput import presidio_ways
from piiaudit.corpus import census
from piiaudit.maskers.spec import DEFAULT_MASKER, Spec

COUNTRIES = ("Brazil", "Germany", "India", "Japan", "Kenya", "Mexico", "Nigeria", "Poland", "UK", "Vietnam")
TOWNS = ("Leeds", "Cardiff", "Dundee", "Port Ellen", "Norwich", "Belfast")
OPENINGS = (
    "Hello, this is {full} and I am writing about order {number}.",
    "{full} rang this morning about invoice {number}.",
    "Ticket {number} was opened by {full} through the app.",
    "Dear {full},\nwe have looked into claim {number}.",
)
MIDDLES = (
    "The parcel should have reached {town} last week, but the tracking page has not changed since.",
    "The card was charged twice, and only one of the payments shows on the account.",
    "We tried to reach {first} on {phone} and left a message.",
    "A replacement will be sent as soon as the old unit is back in our store.",
    "The password was reset, yet the app still logs out after a few minutes.",
    "Please note that Ms {last} has moved to {town} and wants no more letters.",
    "The engineer found no fault on the line, and suggests trying another router.",
)
CLOSINGS = ("Kind regards,\n{agent}", "Passed on to {agent} for a reply.", "Thank you for your help.")
MISSED = 0.05
AGENTS = 40

# A mention that stays visible: its message, start and end.
Place = tuple[str, int, int]


def invented_names(count: int, rng: random.Random) -> list[tuple[str, str]]:
    """Return so many different pairs of a Census first name and surname."""
    first, last = (list(table.commonest()[:20_000]) for table in (census.first_names(), census.surnames()))
    names: dict[tuple[str, str], None] = {}
    while len(names) < count:
        names[rng.choice(first), rng.choice(last)] = None
    return list(names)


@cache
def vocabulary() -> tuple[list[str], list[float]]:
    """Return English words with their cumulative frequencies."""
    words = [word for word in wordfreq.top_n_list("en", 50_000) if word.isascii() and word.isalpha()]
    return words, list(accumulate(wordfreq.word_frequency(word, "en") for word in words))


def random_sentence(values: dict[str, str], rng: random.Random) -> str:
    """Return words drawn by their frequency, none of which is part of a name in this ticket."""
    words, frequencies = vocabulary()
    names = f"{values['full']} {values['agent']}".lower().split()
    drawn = rng.choices(words, cum_weights=frequencies, k=rng.randint(8, 20))
    return " ".join(word for word in drawn if word not in names).capitalize() + "."


def ticket_parts(values: dict[str, str], rng: random.Random) -> Iterator[tuple[str, str]]:
    """Yield the pieces of one ticket, each with its kind, which is "" for ordinary text."""
    middles = [*rng.sample(MIDDLES, rng.randint(1, 4)), random_sentence(values, rng)]
    form = " ".join([rng.choice(OPENINGS), *middles, rng.choice(CLOSINGS)])
    for index, part in enumerate(re.split("[{}]", form)):
        yield (part, values[part]) if index % 2 else ("", part)


def details(name: tuple[str, str], agent: str, rng: random.Random) -> dict[str, str]:
    """Return what fills each kind of slot in one ticket."""
    first, last = name
    return {
        "full": f"{first} {last}",
        "first": first,
        "last": last,
        "agent": agent,
        "number": str(rng.randrange(10**6, 10**7)),
        "phone": f"020 7946 {rng.randrange(10_000):04}",
        "town": rng.choice(TOWNS),
    }


def write_inputs(folder: Path, size: int, style: str) -> tuple[list[str], set[Place]]:
    """Write messages.csv and people.csv. Returns the messages, and the mentions that their output leaves visible."""
    rng = random.Random(0)
    names = invented_names(2 * size + AGENTS, rng)
    people, substitutes = names[:size], names[size : 2 * size]
    agents = [" ".join(name) for name in names[2 * size :]]
    tags = dict.fromkeys(("full", "first", "last", "agent"), "<PERSON>") | {"phone": "<PHONE_NUMBER>"}
    rows = []
    visible = set()
    for number, name in enumerate(people):
        values = details(name, rng.choice(agents), rng)
        replacements = tags
        if style == "substitutes":
            other = details(substitutes[number], " ".join(rng.choice(substitutes)), rng)
            replacements = {kind: other[kind] for kind in tags}
        text = redacted = ""
        for kind, piece in ticket_parts(values, rng):
            is_hidden = kind in replacements and rng.random() >= MISSED
            if kind in replacements and kind != "phone" and not is_hidden:
                visible.add((f"T{number}", len(text), len(text) + len(piece)))
            text += piece
            redacted += replacements[kind] if is_hidden else piece
        rows.append((f"T{number}", f"C{number}", values["agent"], text, redacted))
    messages = pd.DataFrame(rows, columns=["id", "customer_id", "agent", "text", "redacted"])
    messages.to_csv(folder / "messages.csv", index=False)
    listed = pd.DataFrame(people, columns=["first_name", "last_name"])
    listed = listed.assign(customer_id=messages["customer_id"], country=rng.choices(COUNTRIES, k=size))
    listed.to_csv(folder / "people.csv", index=False)
    return messages["text"].tolist(), visible


def cpu_of_children() -> float:
    """Return the CPU seconds of all the processes that this one has waited for."""
    times = os.times()
    return times.children_user + times.children_system


def measure(folder: Path, size: int, style: str) -> tuple[list[str], float, str]:
    """Run the whole command. Returns the messages, its rate, and the cells that describe it."""
    texts, visible = write_inputs(folder, size, style)
    inputs = ("--messages", folder / "messages.csv", "--names", folder / "people.csv", "--redacted", "redacted")
    before = cpu_of_children()
    seconds, peak = timed(folder, "run", *inputs, "--out", folder / "out")
    cpu = cpu_of_children() - before
    reopening, _ = timed(folder, "gate", folder / "out", "--max-gap", 100, "--max-fnr", 100)
    exposed = pd.read_csv(folder / "out" / "exposed.csv", na_filter=False)
    found = set(zip(exposed["message"], exposed["start"], exposed["end"], strict=True))
    unscored = (pd.read_csv(folder / "out" / "outcomes.csv", usecols=["outcome"])["outcome"] == "unscored").sum()
    speed = f"{size:,} | {seconds:.1f} | {cpu:.1f} | {size / cpu:,.0f} | {peak:,.0f} | {reopening:.1f}"
    accuracy = f"{len(found & visible):,} of {len(visible):,} | {len(found - visible):,} | {unscored:,}"
    return texts, size / cpu, f"{speed} | {accuracy}"


def presidio_rate(texts: list[str]) -> float:
    """Return how many of these messages Presidio's batch engine reads in a CPU second, once its model is loaded."""
    analyse = presidio_ways(Spec.parse(DEFAULT_MASKER))["BatchAnalyzerEngine, 128 at once"]
    analyse(texts[:20])
    cpu, wall = time.process_time(), time.perf_counter()
    analyse(texts)
    # Idle threads of a numerical library can burn CPU time, which must not count against it.
    return len(texts) / min(time.process_time() - cpu, time.perf_counter() - wall)


def main() -> None:
    """Print a row for each size."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000], metavar="MESSAGES")
    parser.add_argument("--style", choices=["tags", "substitutes"], default="tags")
    parser.add_argument("--sample", type=int, default=2_000, help="how many of the messages Presidio reads")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to leave the inputs and the results")
    arguments = parser.parse_args()
    print(
        "| Messages | Seconds | CPU seconds | A CPU second | Peak memory, MB | Seconds for `gate` "
        "| Visible mentions found | Others listed | Unscored | Presidio, a CPU second | Times its rate |"
    )
    print("|--:" * 11 + "|")
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (arguments.keep or Path(scratch)).resolve() / str(size)
            folder.mkdir(parents=True, exist_ok=True)
            texts, rate, cells = measure(folder, size, arguments.style)
        baseline = presidio_rate(texts[: arguments.sample])
        print(f"| {cells} | {baseline:,.0f} | {rate / baseline:.1f} |", flush=True)


if __name__ == "__main__":
    main()
