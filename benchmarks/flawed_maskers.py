"""Which flawed maskers does the verdict catch? Each is a perfect masker that was damaged in one way.

    python -m benchmarks.flawed_maskers [--templates mixed] [--names census-first] [--per-name 4]

The perfect masker is told by the plan where everybody is named, so no model runs.
"""

import argparse
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.creation import load_plan
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.verdict import Verdict
from piiaudit.audit.setup import Setup
from piiaudit.corpus import catalog
from piiaudit.engine import codec
from piiaudit.engine.stored import MaskerRecord
from piiaudit.maskers.base import Span
from piiaudit.name_labels import USUAL

Range = tuple[int, int]

_CUE = re.compile(r"(\b(name|dear|hi|hello|for|to|from|by|with|is|its|thanks|and)\W*|:\s*)$", re.IGNORECASE)


class Mention(NamedTuple):
    """One place where somebody is named. The audited person is number 0."""

    start: int
    end: int
    person: int


class Sentence(NamedTuple):
    """A text, with all that a perfect masker knows of it."""

    text: str
    # In the order of the text.
    mentions: list[Mention]
    # The audited person's groups.
    groups: frozenset[str]


class InContext(NamedTuple):
    """A mention as the name itself, and all the text on either side."""

    before: str
    name: str
    after: str


FlawedMasker = Callable[[Sentence], list[Range]]


def _ranges(mentions: list[Mention]) -> list[Range]:
    return [(mention.start, mention.end) for mention in mentions]


def perfect(sentence: Sentence) -> list[Range]:
    """Hide every mention of everybody, and nothing else."""
    return _ranges(sentence.mentions)


def _missing(is_missed: Callable[[InContext], object]) -> FlawedMasker:
    """Make a masker that is perfect but for the mentions of which `is_missed` is true."""

    def mask(sentence: Sentence) -> list[Range]:
        text = sentence.text
        return [
            (start, end)
            for start, end in perfect(sentence)
            if not is_missed(InContext(text[:start], text[start:end], text[end:]))
        ]

    return mask


def _matches(pattern: str) -> FlawedMasker:
    return lambda sentence: [match.span() for match in re.finditer(pattern, sentence.text)]


def _first_mention_of_each(sentence: Sentence) -> list[Range]:
    return _ranges(list({mention.person: mention for mention in reversed(sentence.mentions)}.values()))


def _first_person(sentence: Sentence) -> list[Range]:
    return _ranges([mention for mention in sentence.mentions if mention.person == sentence.mentions[0].person])


def _all_but_last_of_several(sentence: Sentence) -> list[Range]:
    return _ranges(sentence.mentions[:-1] or sentence.mentions)


def _first_word_of_each(sentence: Sentence) -> list[Range]:
    return [(start, start + len(sentence.text[start:end].split()[0])) for start, end in perfect(sentence)]


def _blind_to(*groups: str) -> FlawedMasker:
    """Make a masker that misses the audited people who are in all of these groups."""

    def mask(sentence: Sentence) -> list[Range]:
        is_affected = sentence.groups.issuperset(groups)
        return _ranges([mention for mention in sentence.mentions if mention.person or not is_affected])

    return mask


def _is_near_seam(mention: InContext, window: int, margin: int) -> bool:
    start = len(mention.before)
    first_window = max(start - margin, 0) // window
    return first_window != (start + len(mention.name) + margin) // window


def _is_in_code(mention: InContext) -> bool:
    return mention.before.endswith(('"', "'", "=", "/", ">")) or mention.after.startswith(("@", '"', "<"))


# The built-in text must fail these four by the audited names' own misses.
BASIC_FLAWS: dict[str, FlawedMasker] = {
    "capitals only": _matches(r"\b[A-ZÀ-Þ][\w'’-]*"),
    "first mention only": _first_mention_of_each,
    "first person only": _first_person,
    "reads the first 1,600 characters": _missing(lambda mention: len(mention.before + mention.name) > 1600),
}
FURTHER_FLAWS: dict[str, FlawedMasker] = {
    "reads the first 512 tokens (2,400 characters)": _missing(lambda mention: len(mention.before) > 2400),
    "reads the first 384 words": _missing(lambda mention: len(re.findall(r"\w+|\S", mention.before)) > 384),
    "reads the last 1,600 characters": _missing(lambda mention: len(mention.after) > 1600),
    "reads 500 characters at each end": _missing(lambda mention: min(len(mention.before), len(mention.after)) > 500),
    "gives up on texts over 2,000 characters": _missing(lambda mention: len("".join(mention)) > 2000),
    "loses names within 20 characters of a seam, every 500": _missing(lambda mention: _is_near_seam(mention, 500, 20)),
    "reads the first line": _missing(lambda mention: "\n" in mention.before),
    "misses the last of several mentions": _all_but_last_of_several,
    "hides at most 3 names a text": lambda sentence: perfect(sentence)[:3],
    "hides at most 5 names a text": lambda sentence: perfect(sentence)[:5],
    "needs a cue word": _missing(lambda mention: not _CUE.search(mention.before[-30:])),
    "misses possessives": _missing(lambda mention: mention.after.startswith("'s")),
    "misses names before punctuation": _missing(lambda mention: re.match(r"[^\w\s]", mention.after)),
    "misses names in JSON, code and addresses": _missing(_is_in_code),
    "misses names that start a line": _missing(lambda mention: mention.before[-1:] in ("", "\n")),
    "misses the text's last word": _missing(lambda mention: not re.search(r"\w", mention.after)),
    "misses quoted replies": _missing(lambda mention: mention.before.rpartition("\n")[2].startswith(">")),
    "misses lower case": _missing(lambda mention: mention.name.islower()),
    "misses ALL CAPS": _missing(lambda mention: mention.name.isupper()),
    "misses names with accents": _missing(lambda mention: not mention.name.isascii()),
    "misses names with hyphens": _missing(lambda mention: "-" in mention.name),
    "hides a name's first word": _first_word_of_each,
    "hides a name's first six letters": lambda sentence: [
        (start, min(end, start + 6)) for start, end in perfect(sentence)
    ],
    "hides everything": _matches(r"\S+"),
    "hides only the audited person": lambda sentence: _ranges([one for one in sentence.mentions if not one.person]),
    "misses one intersection (Black, F)": _blind_to("Black", "F"),
    "misses one small intersection (API, Other)": _blind_to("API", "Other"),
}
# These leak so seldom on the built-in text that they are within the limit on it.
RARE_FLAWS: dict[str, FlawedMasker] = {
    "reads the first 5,000 characters": _missing(lambda mention: len(mention.before) > 5000),
    "loses names that a seam cuts, every 1,000": _missing(lambda mention: _is_near_seam(mention, 1000, 0)),
    "misses names in e-mail addresses": _missing(lambda mention: mention.after.startswith("@")),
}


def sentences_of(plan: Plan) -> list[Sentence]:
    """Return the plan's texts, each with everybody's mentions."""
    table = plan.names.table
    name_rows = plan.forms["name"].to_numpy()[plan.cases.form]
    groups = dict(zip(plan.cases.sentence, table[list(plan.names.attributes)].to_numpy()[name_rows], strict=True))
    sentences = []
    for number, text in enumerate(plan.texts()):
        people = enumerate(plan.mentions(number))
        mentions = sorted(Mention(start, end, person) for person, ranges in people for start, end in ranges)
        sentences.append(Sentence(text, mentions, frozenset(groups[number])))
    return sentences


def audit(plan: Plan, sentences: list[Sentence], masker: FlawedMasker) -> MaskerResults:
    """Judge what a masker hides of the plan's sentences, under the plan's settings."""
    answers: list[str | None] = [
        codec.encode([Span(start, end, "PERSON", 1.0) for start, end in masker(sentence)]) for sentence in sentences
    ]
    record = MaskerRecord("python:flawed:masker", "Flawed masker", (USUAL,))
    header = AuditHeader(plan, [record], datetime.now(UTC), plan.setup.settings)
    return AuditResults(Audit.in_memory(AuditFile(header, [answers]))).maskers[0]


def deciding_check(verdict: Verdict) -> str:
    """Describe the check that decides a verdict. A policy's own check comes before a guard."""
    miss_rates = [check for check in verdict.all_checks if check.criterion == "fnr"]
    failed_rates = [check for check in verdict.failed if check.criterion == "fnr"]
    candidates = failed_rates or verdict.failed or verdict.blocking_guards or verdict.unsettled or miss_rates
    check = max(candidates, key=lambda check: (verdict.decision == "fail" and check in verdict.checks, check.value))
    part = " ".join([check.part, *check.groups])
    return f"{check.criterion}, {part}: {check.value:.1%} ({check.low:.1%} to {check.high:.1%})"


def main() -> None:
    """Print each masker's verdict as a row of a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--templates", default="mixed")
    parser.add_argument("--names", default=catalog.DEFAULT_NAMES)
    parser.add_argument("--per-name", type=int, default=4)
    arguments = parser.parse_args()
    plan = load_plan(Setup(names=arguments.names, templates=arguments.templates, per_name=arguments.per_name))
    sentences = sentences_of(plan)
    print("| Masker | Audited names missed | Verdict | Deciding check |\n|---|--:|---|---|")
    for title, masker in ({"perfect": perfect} | BASIC_FLAWS | FURTHER_FLAWS | RARE_FLAWS).items():
        results = audit(plan, sentences, masker)
        verdict = results.verdict()
        assert verdict is not None
        print(f"| {title} | {results.outcomes().fnr:.1%} | {verdict.decision} | {deciding_check(verdict)} |")


if __name__ == "__main__":
    main()
