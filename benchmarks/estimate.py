"""Compare the miss rate that templates estimate with the true one, on real text in which people have marked the names.

    python -m benchmarks.estimate FOLDER [--held-out] [--sentences N] [--seed N]

FOLDER has the public data sets, laid out as for PIIAUDIT_DATA. The truth is the masker run on the real text. It is
given by mention, and by case: a case is one person in one message, missed if any mention of them is, and each person
counts once. The estimate is an audit of the corpus's own names in templates made from its text: by the usual finders,
by those with the list of names, and from the gold spans. `--held-out` takes text that no rule was chosen on.
"""

import argparse
import json
import math
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import pandas as pd

import piiaudit
from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.creation import load_plan
from piiaudit.audit.results.rates import group_rates
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Setup
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.engine import codec, in_process
from piiaudit.engine.saving import describe_maskers
from piiaudit.inputs.annotated.reader import read_annotated_passages
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.sources import decode_file

Range = tuple[int, int]
ENGLISH = ("presidio:en_core_web_sm", "presidio:en_core_web_lg")
GERMAN = ("spacy:de_core_news_sm", "spacy:xx_ent_wiki_sm")
SOURCES = ("finders", "finders and list", "gold spans")
_PERSON_LABELS = ("PER", "PERSON")


class Corpus(NamedTuple):
    """A labelled corpus, and the maskers to try on it."""

    title: str
    files: tuple[str, ...]
    maskers: tuple[str, ...] = ENGLISH
    # A pattern for the ids of the documents to take.
    documents: str = ""


CORPORA = (
    Corpus("WNUT-17, test and dev", ("wnut17/emerging.test.annotated", "wnut17/emerging.dev.conll")),
    Corpus("WikiGold", ("wikigold/wikigold.conll.txt",)),
    Corpus("Universal NER, PUD", ("universal-ner/en_pud-ud-test.iob2",)),
    Corpus("EWT mail, dev", ("universal-ner/en_ewt-ud-dev.iob2",), documents="email"),
)
HELD_OUT = (
    Corpus("WNUT-17, train", ("wnut17/wnut17train.conll",)),
    Corpus("EWT but mail, dev", ("universal-ner/en_ewt-ud-dev.iob2",), documents="(?!email)"),
    Corpus("GermEval, dev", ("germeval/NER-de-dev.tsv",), GERMAN),
)


class GoldText(NamedTuple):
    """A passage of a corpus, with the number of its document and the gold spans of its names."""

    text: str
    document: str
    mentions: list[Range]

    def people(self) -> dict[str, list[Range]]:
        """Group the mentions by person, under the fullest name. A mention belongs to a name that has all its words."""
        people: dict[str, list[Range]] = defaultdict(list)
        for start, end in sorted(self.mentions, key=lambda mention: mention[0] - mention[1]):
            written = self.text[start:end]
            fuller = (name for name in people if set(written.lower().split()) <= set(name.lower().split()))
            people[next(fuller, written)].append((start, end))
        return people


def is_person(label: str) -> bool:
    """Say whether a corpus's or a masker's label is the one for people."""
    return label.upper() in _PERSON_LABELS


def read_corpus(folder: Path, corpus: Corpus) -> list[GoldText]:
    """Read a corpus's passages."""
    texts = []
    for file in corpus.files:
        content = (folder / file).read_text(encoding="utf-8")
        if corpus.documents:
            documents = re.split(r"(?m)^(?=# newdoc id = )", content)
            content = "".join(text for text in documents if re.match(f"# newdoc id = {corpus.documents}", text))
        annotations = read_annotated_passages(decode_file(content.encode(), file, None), ReadingOptions(), is_person)
        assert annotations
        for record in annotations.records:
            mentions = [(start, end) for start, end, label in record.spans if is_person(label)]
            texts.append(GoldText(record.text, f"{file} {record.document}", mentions))
    return texts


def missed_mentions(texts: Sequence[GoldText], masker: str) -> list[set[Range]]:
    """Run the masker on the real texts, and return each one's mentions that person spans do not wholly cover."""
    missed = []
    for gold, spans in zip(texts, in_process.detect(masker, [gold.text for gold in texts]), strict=True):
        assert isinstance(spans, list | tuple)
        hidden = {index for span in spans if is_person(span.label) for index in range(span.start, span.end)}
        visible = {index for index, character in enumerate(gold.text) if not character.isspace()} - hidden
        missed.append({mention for mention in gold.mentions if not visible.isdisjoint(range(*mention))})
    return missed


def true_rates(texts: Sequence[GoldText], masker: str) -> tuple[float, float]:
    """Return the masker's miss rate on the real text: by mention, and by case."""
    named = [gold for gold in texts if gold.mentions]
    missed = missed_mentions(named, masker)
    cases_by_person = defaultdict(list)
    for gold, its_missed in zip(named, missed, strict=True):
        for name, mentions in gold.people().items():
            cases_by_person[name].append(not its_missed.isdisjoint(mentions))
    by_mention = sum(map(len, missed)) / sum(len(gold.mentions) for gold in named)
    return by_mention, mean(map(mean, cases_by_person.values()))


def write_inputs(texts: Sequence[GoldText], folder: Path) -> None:
    """Write the corpus's names, its bare texts, and its texts with their gold spans."""
    names = sorted({name for gold in texts for name in gold.people()})
    pd.DataFrame({"name": names}).to_csv(folder / "names.csv", index=False)
    bare = pd.DataFrame({"thread id": [gold.document for gold in texts], "text": [gold.text for gold in texts]})
    bare.to_csv(folder / "bare.csv", index=False)
    records = (
        {"text": gold.text, "doc_id": gold.document, "label": [[*mention, "PER"] for mention in gold.mentions]}
        for gold in texts
    )
    (folder / "gold.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")


def estimated_rates(setup: Setup) -> Iterator[tuple[float, float, float]]:
    """Run an audit, and yield each masker's miss rate with its interval."""
    plan = load_plan(setup)
    texts = list(plan.texts())
    results: list[list[str | None]] = [
        list(map(codec.encode, in_process.detect(masker, texts))) for masker in plan.setup.maskers
    ]
    header = AuditHeader(plan, describe_maskers(plan.setup.maskers), datetime.now(UTC), plan.setup.settings)
    audit = Audit.in_memory(AuditFile(header, results))
    for position in range(len(results)):
        everyone = group_rates(audit.outcomes(position), NO_GROUPING).table.iloc[0]
        yield everyone["fnr"], everyone["low"], everyone["high"]


def measure(data: Path, corpus: Corpus, sentences: int, seed: int) -> Iterator[dict[str, object]]:
    """Yield a row for each source of templates and each masker."""
    texts = read_corpus(data, corpus)
    truths = [true_rates(texts, masker) for masker in corpus.maskers]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(texts, folder)
        names = folder / "names.csv"
        templates = folder / "templates.csv"
        for source in SOURCES:
            messages = folder / ("gold.jsonl" if source == "gold spans" else "bare.csv")
            piiaudit.make_templates(messages, templates, names if source == "finders and list" else None, seed=seed)
            per_name = math.ceil(sentences / len(pd.read_csv(names)))
            values = {"names": str(names), "templates": str(templates), "maskers": corpus.maskers, "per_name": per_name}
            estimates = estimated_rates(Setup.model_validate(values | {"selection": {"seed": seed}}))
            for masker, (by_mention, by_case), (rate, low, high) in zip(corpus.maskers, truths, estimates, strict=True):
                row = {"text": corpus.title, "masker": masker, "source": source, "mention": by_mention, "case": by_case}
                yield row | {"estimate": rate, "low": low, "high": high}


def report(rows: pd.DataFrame) -> None:
    """Print the rates in percent, and for each source the mean error and how many intervals hold the truth."""
    rates = rows.pivot_table("estimate", ["text", "masker"], "source", sort=False)
    truths = rows.groupby(["text", "masker"], sort=False)[["mention", "case"]].first().add_prefix("truth by ")
    print((100 * truths.join(rates)).round(1).to_string())
    for truth in ("mention", "case"):
        for source, its_rows in rows.groupby("source", sort=False):
            errors = 100 * (its_rows["estimate"] - its_rows[truth])
            held = its_rows[truth].between(its_rows["low"], its_rows["high"]).sum()
            print(
                f"By {truth}, from the {source}: mean error {errors.abs().mean():.1f} points, from {errors.min():+.1f} "
                f"to {errors.max():+.1f}; {held} of {len(errors)} intervals hold the truth."
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--sentences", type=int, default=1_200, help="The fewest sentences in each audit.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    corpora = HELD_OUT if options.held_out else CORPORA
    measured = (row for corpus in corpora for row in measure(options.folder, corpus, options.sentences, options.seed))
    report(pd.DataFrame(measured))
