"""Small maskers for `python:tests.toy_maskers:NAME`. They run in worker processes, so files carry their state."""

import os
import random
import re
import time
import zlib
from pathlib import Path

NAME = re.compile(r"[A-Z][a-z]+")


def spec(function, **options):
    query = "&".join(f"{key}={value}" for key, value in options.items())
    return f"python:tests.toy_maskers:{function}" + (f"?{query}" if query else "")


def _flag(name):
    return Path(os.environ["PIIAUDIT_HOME"]).parent / name


def everything(texts):
    return [[(0, len(text), "PERSON", 1.0)] for text in texts]


def nothing(texts):
    return [[] for _ in texts]


def capitals(texts):
    """Hides every capitalised word, and logs what it was sent."""
    with _flag("sent.txt").open("a", encoding="utf-8") as log:
        log.writelines(f"{text}\n" for text in texts)
    return [[(*match.span(), "PERSON", 0.8) for match in NAME.finditer(text)] for text in texts]


def biased(texts):
    """Takes names that start with B for places, and is unsure of those that start with C."""
    kinds = {"B": ("LOCATION", 0.9), "C": ("PERSON", 0.4)}
    return [[(*m.span(), *kinds.get(m[0][0], ("PERSON", 0.9))) for m in NAME.finditer(text)] for text in texts]


def erratic(texts):
    """Misses a fixed third of the sentences."""
    return [[(*m.span(), "PERSON", 0.9) for m in NAME.finditer(t) if zlib.crc32(t.encode()) % 3] for t in texts]


def redacting(texts):
    return [NAME.sub(lambda match: match[0] if match[0].startswith("B") else "<PERSON>", text) for text in texts]


def substituting(texts):
    return [NAME.sub(lambda _: f"Q{random.getrandbits(40):x}", text) for text in texts]


def slow(texts):
    """Waits at names that start with C for as long as the file `hold` exists."""
    while _flag("hold").exists() and any(" C" in text for text in texts):
        time.sleep(0.05)
    return capitals(texts)


def paced(texts):
    time.sleep(0.1)
    with _flag("workers.txt").open("a") as log:
        log.write(f"{os.getpid()}\n")
    return erratic(texts)


def flaky(texts):
    if _flag("broken").exists() and any(" B" in text for text in texts):
        raise ConnectionError("the service is down")
    return capitals(texts)


def changing(texts):
    return nothing(texts) if _flag("changed").exists() else flaky(texts)


def dying(texts):
    os._exit(9)


def dying_once(texts):
    if not _flag("died").exists():
        _flag("died").touch()
        os._exit(9)
    return capitals(texts)


def hanging(texts):
    time.sleep(3600)


def own_label(texts):
    return [[(*m.span(), "KUNDE", 0.85) for m in NAME.finditer(text)] for text in texts]


def blanket(texts):
    """Hides the name as a person, and the whole sentence as something else."""
    return [[(0, len(t), "SECRET", 0.9), *((*m.span(), "PERSON", 0.9) for m in NAME.finditer(t))] for t in texts]


def mostly_down(texts):
    if any(zlib.crc32(text.encode()) % 50 for text in texts):
        raise ConnectionError(f"cannot mask: {texts[0]}")
    return erratic(texts)


def down(texts):
    raise ConnectionError(f"cannot mask: {texts[0]}")


def stubs(texts):
    """Covers only the first two letters of every capitalised word, and calls those that start with B places."""
    label = {True: "LOC", False: "PER"}
    return [[(m.start(), m.start() + 2, label[m[0][0] == "B"], 0.9) for m in NAME.finditer(text)] for text in texts]


def only_a(texts):
    return [[(*m.span(), "PERSON", 0.9) for m in NAME.finditer(text) if m[0][0] == "A"] for text in texts]


def only_b(texts):
    return [[(*m.span(), "PERSON", 0.9) for m in NAME.finditer(text) if m[0][0] == "B"] for text in texts]


def jumpy(texts):
    """Sure of the names, and half sure of every other word."""
    words = re.compile(r"\w+")
    return [[(*m.span(), "PERSON", 0.9 if m[0].istitle() else 0.5) for m in words.finditer(text)] for text in texts]


def by_heart(texts):
    """Like `stubs`, but only for the names in known.txt."""
    known = set(_flag("known.txt").read_text(encoding="utf-8").split())
    return [spans if known & set(NAME.findall(text)) else [] for text, spans in zip(texts, stubs(texts), strict=True)]
