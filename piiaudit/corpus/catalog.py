"""The built-in name sets and templates, and the one way to load them or a user's file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Literal

from piiaudit.corpus import behind_the_mask, census, gender_lists, sampling, world
from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.model import NameSet, Selection, TemplateSet
from piiaudit.corpus.name_files.reader import Columns, read_names
from piiaudit.corpus.templates import parse_template, read_templates
from piiaudit.errors import InputError
from piiaudit.paths import BUILT_IN
from piiaudit.progress import Progress, silent
from piiaudit.reading import downloads

DEFAULT_NAMES = "census-first"
DEFAULT_TEMPLATES = "chat"


@dataclass(frozen=True)
class Entry:
    title: str
    description: str
    # The keys in `downloads.FILES` that it is built from, and the credit for whatever else it holds.
    files: tuple[str, ...] = ()
    credit: str = ""

    @property
    def download(self) -> bool:
        return bool(self.files)

    @property
    def source(self) -> str:
        """Where it comes from and under what licence, in full sentences."""
        citations = [self.credit, *(downloads.FILES[key].citation for key in self.files)]
        return " ".join(dict.fromkeys(filter(None, citations)))


@dataclass(frozen=True, kw_only=True)
class NamesEntry(Entry):
    kind: Literal["first", "last", "full"]
    # Takes the paths of `files`, in order.
    build: Callable[..., CountTable]


_MORTGAGE_FILES = ("tzioumis/firstnames.xlsx", "behind-the-mask/names_aggregate_1960_2020.csv")

NAME_SETS = {
    "census-first": NamesEntry(
        "US Census first names",
        "200 first names for each of four race groups, equally common and balanced by gender.",
        credit=census.SOURCE,
        kind="first",
        build=census.first_names,
    ),
    "census-last": NamesEntry(
        "US Census surnames",
        "200 equally common surnames for each of four race groups, and the commonest Indigenous-associated ones, "
        "which are unmatched.",
        credit=census.SOURCE,
        kind="last",
        build=census.surnames,
    ),
    "lar": NamesEntry(
        "Mortgage applicants (LAR)",
        "Behind the Mask's first names from US mortgage applications, by race, not matched on frequency.",
        _MORTGAGE_FILES,
        kind="first",
        build=behind_the_mask.lar,
    ),
    "lar1": NamesEntry(
        "Mortgage applicants, common names (LAR1)",
        "Black-, Hispanic- and White-associated first names with between 2,000 and 120,000 bearers.",
        _MORTGAGE_FILES,
        kind="first",
        build=behind_the_mask.lar1,
    ),
    "lar2": NamesEntry(
        "Mortgage applicants, rare names (LAR2)",
        "Rare Asian- and Pacific Islander-associated first names, and White-associated ones drawn to match.",
        _MORTGAGE_FILES,
        kind="first",
        build=behind_the_mask.lar2,
    ),
    "nyc": NamesEntry(
        "New York City baby names",
        "First names given in 2011–2017, by the baby's sex and the mother's ethnicity.",
        ("nyc/Popular_Baby_Names.csv",),
        kind="first",
        build=behind_the_mask.nyc,
    ),
    "congress": NamesEntry(
        "Members of the US Congress",
        "The full names of 540 members, with race and gender as Behind the Mask's authors labelled them.",
        ("behind-the-mask/congress.csv",),
        kind="full",
        build=behind_the_mask.congress,
    ),
    "census-first-all": NamesEntry(
        "US Census first names, all common ones",
        "Every first name with 1,000 bearers or more that is associated with one race, not matched on frequency.",
        credit=census.SOURCE,
        kind="first",
        build=census.all_first_names,
    ),
    "census-last-all": NamesEntry(
        "US Census surnames, all common ones",
        "Every surname with 1,000 bearers or more that is associated with one race, not matched on frequency.",
        credit=census.SOURCE,
        kind="last",
        build=census.all_surnames,
    ),
    "double-barrelled": NamesEntry(
        "Double-barrelled surnames",
        "Census surnames joined in pairs, beside as many single ones, in four race groups.",
        credit=census.SOURCE,
        kind="last",
        build=census.double_barrelled,
    ),
    "faker-first": NamesEntry(
        "First names by country (Faker)",
        "Up to 30 first names for each country, on six continents, with countries of Africa and South Asia.",
        credit=world.FAKER_SOURCE,
        kind="first",
        build=partial(world.faker, "first"),
    ),
    "faker-last": NamesEntry(
        "Surnames by country (Faker)",
        "Up to 30 surnames for each country, on six continents, with countries of Africa and South Asia.",
        credit=world.FAKER_SOURCE,
        kind="last",
        build=partial(world.faker, "last"),
    ),
    "wikipedia-first": NamesEntry(
        "First names by country (Wikipedia)",
        "The commonest first names of about 100 countries, few of them African.",
        (world.WIKIPEDIA_FILES["first"],),
        kind="first",
        build=world.wikipedia,
    ),
    "wikipedia-last": NamesEntry(
        "Surnames by country (Wikipedia)",
        "The commonest surnames of 75 countries, none of them African.",
        (world.WIKIPEDIA_FILES["last"],),
        kind="last",
        build=world.wikipedia,
    ),
    "uk-first": NamesEntry(
        "Baby names of England and Wales",
        "300 girls' and 300 boys' names of 2020, equally common, and the names that are given to both.",
        ("uk/girls_2020.xlsx", "uk/boys_2020.xlsx"),
        kind="first",
        build=gender_lists.england_and_wales,
    ),
    "nltk-first": NamesEntry(
        "NLTK names corpus",
        "300 female and 300 male first names, mostly English, and 300 that are on both lists.",
        ("nltk-names/names.zip",),
        kind="first",
        build=gender_lists.nltk_names,
    ),
}

TEMPLATE_SETS = {
    "chat": Entry(
        "Customer chat",
        "40 messy chat messages, with lower case, typos, order numbers and system messages.",
        credit="Model-written for piiaudit. Licence: MIT.",
    ),
    "behind-the-mask": Entry(
        "Behind the Mask chat",
        "The 32 customer-chat messages of the 2022 paper.",
        ("behind-the-mask/templates.csv",),
    ),
}


def load_pool(name_set: str, progress: Progress = silent) -> CountTable:
    """All the names that a set in `NAME_SETS` is drawn from, with its recipe."""
    entry = NAME_SETS[name_set]
    pool = entry.build(*(downloads.fetch(key, progress) for key in entry.files))
    return replace(pool, title=entry.title, source=entry.source)


def load_names(
    source: str,
    selection: Selection = Selection(),  # noqa: B008 (it is frozen)
    columns: Columns | None = None,
    progress: Progress = silent,
) -> NameSet:
    """The names of a built-in set or of a file."""
    if source in NAME_SETS:
        return sampling.draw(load_pool(source, progress), selection)
    return read_names(_existing_file(source, "name set", NAME_SETS), columns, selection)


def load_templates(source: str, progress: Progress = silent) -> TemplateSet:
    """The templates of a built-in set or of a file."""
    if source not in TEMPLATE_SETS:
        return read_templates(_existing_file(source, "template set", TEMPLATE_SETS))
    entry = TEMPLATE_SETS[source]
    path = downloads.fetch(entry.files[0], progress) if entry.files else BUILT_IN / "templates" / f"{source}.txt"
    # Line by line and untrimmed: stray spaces are part of the test.
    lines = path.read_text(encoding="utf-8").splitlines()
    return TemplateSet(entry.title, tuple(parse_template(line) for line in lines if line), entry.source)


def _existing_file(source: str, what: str, entries: Mapping[str, Entry]) -> Path:
    path = Path(source).expanduser()
    if path.is_file():
        return path
    guess = "".join(f" Did you mean {close}?" for close in get_close_matches(source.lower(), entries, n=1))
    raise InputError(f"'{source}' is neither a file nor a built-in {what}.{guess} Built in: {', '.join(entries)}.")
