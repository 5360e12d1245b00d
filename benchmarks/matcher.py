"""Measure the name matcher on the public files in PIIAUDIT_DATA.

    python -m benchmarks.matcher gold [--errors FILE]   recall and precision against spans that people labelled
    python -m benchmarks.matcher notes                  the ACI-Bench visits, beside a plain search
    python -m benchmarks.matcher ties [--people N]      ties to a list of unrelated Census names
    python -m benchmarks.matcher speed [--people N] [--messages N]

A document's people come from its gold mentions. These are taken from the longest to the shortest, and one adds a person
unless all its words belong to a person already added. A mention made of initials alone adds nobody: it is *unlisted*.
So a person who is only ever called by one name is listed by that name. The matcher never sees where the spans are.

A mention is found if matches cover all its words but initials, titles, lower-case particles and a genitive s. A match
is right if it overlaps a gold person. Whose match it is goes unchecked, since the files do not say who is who.
With no column, a person who has only one name cannot be found, so that recall counts how many have a full name too.
The files seldom label a name inside an e-mail or web address, so precision is also given without such matches.
"""

import argparse
import os
import re
import resource
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from piiaudit.corpus.matcher import NameMatch, NameMatcher
from piiaudit.corpus.name_parts import PersonName, split_name
from piiaudit.inputs import census_tables
from piiaudit.inputs.annotated.reader import read_annotated
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.sources import decode_file

Range = tuple[int, int]


class Corpus(NamedTuple):
    title: str
    file: str
    language: str
    # Whether its errors were read while the rules were written.
    tuned_on: bool


class Document(NamedTuple):
    text: str
    gold: list[Range]


CORPORA = (
    Corpus("WikiGold", "wikigold/wikigold.conll.txt", "en", True),
    Corpus("Universal NER, EWT", "universal-ner/en_ewt-ud-dev.iob2", "en", True),
    Corpus("Universal NER, PUD", "universal-ner/en_pud-ud-test.iob2", "en", False),
    Corpus("GermEval", "germeval/NER-de-dev.tsv", "de", False),
    Corpus("WNUT-17, test", "wnut17/emerging.test.annotated", "en", False),
)
PERSON_LABELS = ("PER", "PERSON")
ADDRESS = re.compile(r"\S+@\S+|\S+://\S+")
NOT_NAME_WORDS = {"mr", "mrs", "ms", "dr", "sir", "jr", "sr", "st", "ii", "iii", "iv"}


def documents(data: Path, corpus: Corpus) -> list[Document]:
    """Read a file's documents. Where it marks none, each sentence is one."""
    source = decode_file((data / corpus.file).read_bytes(), corpus.file, None)
    annotations = read_annotated(source, ReadingOptions(), lambda label: label.upper() in PERSON_LABELS)
    assert annotations
    return [
        Document(text, [(start, end) for start, end, label in spans if label.upper() in PERSON_LABELS])
        for text, spans, _ in annotations.records
    ]


def name_words(text: str, start: int, end: int) -> list[re.Match[str]]:
    """Return the words of a gold mention that name somebody."""
    words = list(re.compile(r"[^\W\d_]{2,}").finditer(text, start, end))
    if len(words) == 1 and words[0][0].isupper() and len(words[0][0]) <= 2:
        return []
    words = [word for word in words if word[0].lower() not in NOT_NAME_WORDS]
    capitalised = [word for word in words if not word[0].islower()]
    return capitalised or words


def people_of(document: Document) -> list[PersonName]:
    """Derive a document's people from its fullest mentions."""
    people: list[PersonName] = []
    known: list[set[str]] = []
    mentions = [({word[0].lower() for word in name_words(document.text, *span)}, span) for span in document.gold]
    for words, (start, end) in sorted(mentions, key=lambda mention: -len(mention[0])):
        if words and not any(words <= other for other in known):
            known.append(words | {f"{word}s" for word in words})
            people.append(split_name(re.sub(r" ?['’]s?$", "", document.text[start:end])))
    return people


def is_found(text: str, span: Range, matches: Sequence[NameMatch]) -> bool:
    """Say whether matches cover the words of a gold mention."""
    covered = {place for match in matches for place in range(match.start, match.end)}
    words = name_words(text, *span)
    return bool(words) and all(covered.issuperset(range(w.start(), w.end() - w[0].endswith("s"))) for w in words)


def overlaps(match: NameMatch, spans: Sequence[Range]) -> bool:
    return any(match.start < end and start < match.end for start, end in spans)


def in_context(text: str, start: int, end: int) -> str:
    return f"{text[max(start - 30, 0) : start]}[{text[start:end]}]{text[end : end + 25]}".replace("\n", " ")


def score(texts: Sequence[Document], language: str, by_column: bool, errors: list[str]) -> Counter[str]:
    """Count mentions and matches. With `by_column`, all of a document's people are tied to it, and otherwise none."""
    counts: Counter[str] = Counter()
    for text, gold in texts:
        people = people_of(Document(text, gold))
        matches = NameMatcher(people).find(text, range(len(people)) if by_column else (), language)
        listed = [span for span in gold if name_words(text, *span)]
        missed = [span for span in listed if not is_found(text, span, matches)]
        wrong = [match for match in matches if not overlaps(match, gold)]
        counts.update(gold=len(gold), listed=len(listed), found=len(listed) - len(missed), people=len(people))
        addresses = [address.span() for address in ADDRESS.finditer(text)]
        counts.update(matches=len(matches), right=len(matches) - len(wrong))
        counts.update(in_addresses=sum(overlaps(match, addresses) for match in wrong))
        errors += [f"missed  {in_context(text, *span)}" for span in missed]
        errors += [f"wrong   {in_context(text, match.start, match.end)}" for match in wrong]
    return counts


def gold_table(data: Path, errors_of: str | None) -> pd.DataFrame:
    """Score each corpus, with its people tied by a column and with the text alone to tie them."""
    rows = []
    for corpus in CORPORA:
        texts, errors = documents(data, corpus), list[str]()
        tied = score(texts, corpus.language, True, errors)
        untied = score(texts, corpus.language, False, [])
        if errors_of and errors_of in corpus.file:
            print(*errors, sep="\n")
        rows.append(
            {
                "Corpus": corpus.title,
                "Tuned on": corpus.tuned_on,
                "People": tied["people"],
                "Mentions": tied["gold"],
                "Unlisted": tied["gold"] - tied["listed"],
                "Recall": tied["found"] / tied["listed"],
                "With unlisted": tied["found"] / tied["gold"],
                "Precision": tied["right"] / tied["matches"],
                "Less addresses": tied["right"] / (tied["matches"] - tied["in_addresses"]),
                "Recall, no column": untied["found"] / untied["listed"],
                "Precision, no column": untied["right"] / untied["matches"],
            }
        )
    return pd.DataFrame(rows)


def compare_on_notes(data: Path) -> tuple[int, list[str]]:
    """Count the words on which the matcher and a plain search for the patient's names agree, and list the others."""
    visits = pd.read_csv(data / "aci-bench/valid.csv").merge(
        pd.read_csv(data / "aci-bench/valid_metadata.csv", na_filter=False), on="encounter_id"
    )
    names = list(zip(visits["patient_firstname"].str.strip(), visits["patient_familyname"].str.strip(), strict=True))
    matcher = NameMatcher([PersonName(" ".join(name).strip(), *name) for name in names])
    agreed, differences = 0, []
    for person, texts in enumerate(zip(visits["dialogue"], visits["note"], strict=True)):
        plain = re.compile(rf"\b(?:{'|'.join(map(re.escape, filter(None, names[person])))})\b", re.IGNORECASE)
        for text in texts:
            searched = {word.span() for word in plain.finditer(text)}
            matches = matcher.find(text, [person])
            matched = {word.span() for m in matches for word in re.compile(r"\S+").finditer(text, m.start, m.end)}
            agreed += len(searched & matched)
            differences += [f"search only   {in_context(text, *span)}" for span in sorted(searched - matched)]
            differences += [f"matcher only  {in_context(text, *span)}" for span in sorted(matched - searched)]
    return agreed, differences


def census_people(size: int, by_frequency: bool = True) -> list[PersonName]:
    """Draw first names and surnames independently, as often as Americans bear them or else all alike."""
    random = np.random.default_rng(0)
    columns = []
    for table in ("first_names", "surnames"):
        counts = census_tables.read(table)["count"]
        chances = (counts / counts.sum()).to_numpy() if by_frequency else None
        columns.append(random.choice(counts.index.to_numpy(), size, p=chances).tolist())
    return [PersonName(f"{given} {family}", given, family) for given, family in zip(*columns, strict=True)]


def count_ties(matcher: NameMatcher, texts: Sequence[Document], language: str, errors: list[str]) -> Counter[str]:
    """Count ties to strangers. One on a gold person is a namesake, whom nothing tells apart; the rest are false."""
    counts = Counter(words=sum(len(text.split()) for text, _ in texts))
    for text, gold in texts:
        by_person: dict[int, list[NameMatch]] = {}
        for match in matcher.find(text, (), language):
            by_person.setdefault(match.person, []).append(match)
        for matches in by_person.values():
            is_namesake = any(overlaps(match, gold) for match in matches)
            counts["namesakes" if is_namesake else "false"] += 1
            if not is_namesake:
                errors.append(in_context(text, matches[0].start, matches[0].end))
    return counts


def ties_table(data: Path, size: int, errors_of: str | None) -> pd.DataFrame:
    """Count the ties in each corpus as it is, and in lower case."""
    matcher = NameMatcher(census_people(size))
    rows = []
    for corpus in CORPORA:
        texts, errors = documents(data, corpus), list[str]()
        counts = count_ties(matcher, texts, corpus.language, errors)
        lowered = [Document(text.replace("İ", "I").lower(), gold) for text, gold in texts]
        lower = count_ties(matcher, lowered, corpus.language, errors)
        if errors_of and errors_of in corpus.file:
            print(*errors, sep="\n")
        row = {"Corpus": corpus.title, "Words": counts["words"], "Namesakes": counts["namesakes"]}
        rows.append(row | {"False ties": counts["false"], "False ties in lower case": lower["false"]})
    return pd.DataFrame(rows)


def messages(data: Path, people: Sequence[PersonName], count: int) -> Iterator[tuple[str, int]]:
    """Make messages of about 400 characters from stretches of the English corpora, each naming its own person."""
    prose = " ".join(text for corpus in CORPORA if corpus.language == "en" for text, _ in documents(data, corpus))
    random = np.random.default_rng(1)
    for number, start in enumerate(random.integers(len(prose) - 400, size=count).tolist()):
        person = number % len(people)
        body = prose[start : start + 360].partition(" ")[2].rpartition(" ")[0]
        yield f"Hello, this is {people[person].written}. {body}\nThanks, {people[person].given}", person


def speed(data: Path, size: int, count: int, by_frequency: bool) -> str:
    """Time the index and the search, in seconds of one core."""
    people = census_people(size, by_frequency)
    texts = list(messages(data, people, count))
    memory, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    matcher = NameMatcher(people)
    indexed = time.process_time()
    matches = sum(len(matcher.find(text, [person], "en")) for text, person in texts)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return (
        f"{size:,} people indexed in {indexed - started:.1f} s. {count:,} messages searched in "
        f"{time.process_time() - indexed:.1f} s, with {matches:,} matches. "
        f"Peak memory {peak / 1024:.0f} MB, of which {memory / 1024:.0f} MB before the matcher."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["gold", "notes", "ties", "speed"])
    parser.add_argument("--errors", metavar="FILE", help="list the errors in the files whose path has this text")
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--rare-names", action="store_true", help="for speed: draw all Census names equally often")
    options = parser.parse_args()
    data = Path(os.environ["PIIAUDIT_DATA"])
    match options.measure:
        case "gold":
            print(gold_table(data, options.errors).to_string(index=False, float_format="{:.1%}".format))
        case "notes":
            agreed, differences = compare_on_notes(data)
            print(*differences, f"{agreed} words agree, and {len(differences)} differ.", sep="\n")
        case "ties":
            print(ties_table(data, options.people, options.errors).to_string(index=False))
        case "speed":
            print(speed(data, options.people, options.messages, not options.rare_names))


if __name__ == "__main__":
    main()
