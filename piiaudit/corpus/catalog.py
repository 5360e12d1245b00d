"""Lists the built-in name sets and templates, and loads one of them or a user's file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Literal

from piiaudit.corpus import behind_the_mask, census, gender_lists, people, sampling, world
from piiaudit.corpus.counts import CountTable, associate
from piiaudit.corpus.model import NameSet, Selection, TemplateSet
from piiaudit.corpus.name_files import by_person, read_names, read_rows
from piiaudit.corpus.people import People
from piiaudit.corpus.template_syntax import parse_template
from piiaudit.corpus.templates import read_templates
from piiaudit.downloads import public_files
from piiaudit.errors import InputError
from piiaudit.inputs.options import ReadingOptions
from piiaudit.paths import BUILT_IN
from piiaudit.progress import Progress, silent

DEFAULT_NAMES = "census-first"
DEFAULT_TEMPLATES = "mixed"


@dataclass(frozen=True)
class CatalogEntry:
    """A built-in set as it is offered to the user, with what it is built from."""

    title: str
    description: str
    # The keys in `public_files.FILES` that it is built from, and the credit for whatever else it holds.
    files: tuple[str, ...] = ()
    credit: str = ""

    @property
    def download(self) -> bool:
        """Whether the set needs a public file that does not come with piiaudit."""
        return bool(self.files)

    @property
    def source(self) -> str:
        """Where it comes from and under what licence, in full sentences."""
        citations = [self.credit, *(public_files.FILES[key].citation for key in self.files)]
        return " ".join(dict.fromkeys(citation for citation in citations if citation))


@dataclass(frozen=True, kw_only=True)
class NamesEntry(CatalogEntry):
    """A built-in name set, with the function that builds its table."""

    kind: Literal["first", "last", "full"]
    # Takes the paths of `files`, in order.
    build: Callable[..., CountTable]


@dataclass(frozen=True, kw_only=True)
class TemplatesEntry(CatalogEntry):
    """A built-in set of templates, with its language and its file."""

    language: str = "en"
    # In data/templates, unless it is downloaded.
    file: str = ""


_ONLY_SAMPLES = "They are samples, and do not stand for a country's population."
_MORTGAGE_FILES = ("tzioumis/firstnames.xlsx", "behind-the-mask/names_aggregate_1960_2020.csv")

NAME_SETS = {
    "census-first": NamesEntry(
        "US Census first names",
        "First names for four race groups, equally common and balanced by gender.",
        credit=census.SOURCE,
        kind="first",
        build=census.first_names,
    ),
    "census-last": NamesEntry(
        "US Census surnames",
        "Equally common surnames for four race groups, and the commonest Indigenous-associated ones, "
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
        f"Up to 30 first names for each of about 50 countries, on six continents. {_ONLY_SAMPLES}",
        credit=world.FAKER_SOURCE,
        kind="first",
        build=partial(world.faker, "first"),
    ),
    "faker-last": NamesEntry(
        "Surnames by country (Faker)",
        f"Up to 30 surnames for each of about 50 countries, on six continents. {_ONLY_SAMPLES}",
        credit=world.FAKER_SOURCE,
        kind="last",
        build=partial(world.faker, "last"),
    ),
    "wikipedia-first": NamesEntry(
        "First names by country (Wikipedia)",
        f"The commonest first names of about 100 countries, few of them African. {_ONLY_SAMPLES}",
        (world.WIKIPEDIA_FILES["first"],),
        kind="first",
        build=world.wikipedia,
    ),
    "wikipedia-last": NamesEntry(
        "Surnames by country (Wikipedia)",
        f"The commonest surnames of 75 countries, none of them African. {_ONLY_SAMPLES}",
        (world.WIKIPEDIA_FILES["last"],),
        kind="last",
        build=world.wikipedia,
    ),
    "uk-first": NamesEntry(
        "Baby names of England and Wales",
        "Girls' and boys' names of 2020, equally common, and the names that are given to both.",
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

# The sets that say how many people bear each name, as they are offered for an audit of people.
PEOPLE_SETS = {
    "census-first": replace(
        NAME_SETS["census-first"],
        title="US Census people (first names)",
        description="Everyone whose first name the 2020 Census lists, in six race groups and by sex.",
    ),
    "census-last": replace(
        NAME_SETS["census-last"],
        title="US Census people (surnames)",
        description="Everyone whose surname the 2020 Census lists, in six race groups.",
    ),
    "uk-first": replace(
        NAME_SETS["uk-first"],
        title="Babies born in England and Wales",
        description="The girls and boys of 2020 whose first name was given at least three times.",
    ),
    "congress": NAME_SETS["congress"],
}

_MODEL_WRITTEN = "Model-written for piiaudit. Licence: MIT."
_UNCHECKED = "Model-written, and not checked by a native speaker."

TEMPLATE_SETS = {
    "mixed": TemplatesEntry(
        "Messages and documents",
        "204 chats, e-mails, forms, logs and long documents. Many name the person several times, or name others too.",
        credit=_MODEL_WRITTEN,
        file="mixed.csv",
    ),
    "chat": TemplatesEntry(
        "Customer chat",
        "40 messy chat messages, with lower case, typos, order numbers and system messages.",
        credit=_MODEL_WRITTEN,
        file="chat.txt",
    ),
    "support": TemplatesEntry(
        "Support text of all kinds",
        "180 harder texts: chats, e-mails, forms, logs, transcripts, notes and long paragraphs. Many write the name "
        "in lower case or capitals, or have products and places that look like names.",
        credit=_MODEL_WRITTEN,
        file="support.csv",
    ),
    **{
        f"chat-{code}": TemplatesEntry(
            f"Customer chat in {language}",
            f"44 messy chat messages in {language}. {_UNCHECKED}",
            credit="Model-written for piiaudit, and not checked by a native speaker. Licence: MIT.",
            language=code,
            file=f"chat-{code}.txt",
        )
        for code, language in (("de", "German"), ("es", "Spanish"), ("fr", "French"))
    },
    "behind-the-mask": TemplatesEntry(
        "Behind the Mask chat",
        "The 32 customer-chat messages of the 2022 paper.",
        ("behind-the-mask/templates.csv",),
    ),
}


def split_groups(source: str) -> tuple[str, tuple[str, ...]]:
    """Split a source such as "faker:Nigeria,Ghana" into a built-in set and groups of it. Any other has no groups.

    The name of a family of sets, such as "faker", stands for its first names.
    """
    prefix, _, groups = source.partition(":")
    name_set = next((key for key in (prefix, f"{prefix}-first") if key in NAME_SETS), None)
    if name_set is None or not groups.strip():
        return source, ()
    return name_set, tuple(group.strip() for group in groups.split(","))


def load_pool(name_set: str, progress: Progress = silent) -> CountTable:
    """Load all the names that a set in `NAME_SETS` is drawn from, with its sampling defaults."""
    entry = NAME_SETS[name_set]
    pool = entry.build(*(public_files.fetch(key, progress) for key in entry.files))
    return replace(pool, title=entry.title, source=entry.source)


def load_people(source: str, columns: ReadingOptions | None = None, progress: Progress = silent) -> People:
    """Load everyone whom a set of `PEOPLE_SETS`, or a user's file, counts."""
    if source not in NAME_SETS:
        return by_person(read_rows(_existing_file(source, "name set", NAME_SETS), columns))
    source = source.removesuffix("-all")
    if source not in PEOPLE_SETS:
        raise InputError(
            f"{NAME_SETS[source].title} does not count the people who bear each name. To count people, use "
            f"{', '.join(PEOPLE_SETS)}, or a list or a table of counts of your own."
        )
    entry = PEOPLE_SETS[source]
    is_census = source.startswith("census")
    everyone = census.everyone(entry.kind) if is_census else _people_in(load_pool(source, progress))
    return replace(everyone, title=entry.title, source=entry.source)


def _people_in(pool: CountTable) -> People:
    """Count a table's bearers, or one person a name where it has no counts."""
    if pool.count is not None:
        return people.from_counts(pool)
    return people.from_rows("", associate(pool, Selection()), pool.attributes, "", pool.notes)


def load_names(
    source: str,
    selection: Selection = Selection(),  # noqa: B008 (it is frozen)
    columns: ReadingOptions | None = None,
    progress: Progress = silent,
) -> NameSet:
    """Load the names to audit, from a built-in set or from a file.

    Args:
        source: The key of a built-in set, such as "census-first" (see `NAME_SETS`), or the path of a list or table of
            names. A built-in set that needs public data downloads it on first use. "faker:Nigeria" takes one group of
            a set.
        selection: Which of the names to take. By default a built-in set follows its own sampling defaults, and a file
            is not sampled. With `unit="person"`, `per_group` people are drawn for each group, or else everyone.
        columns: How to read a file, such as which column holds the names. What it leaves open is worked out from the
            file. It has no effect on a built-in set.
        progress: Called with a message and the fraction done, or None, while a public file is downloaded.

    Returns:
        The names. Their `table` has a column `name` and a column for each attribute, such as `race`, and their `notes`
        say what was left out or changed.

    Raises:
        Question: The file can be read in two ways. The message lists the answers; give one through `columns`.
        InputError: The source is neither a built-in set nor a readable file, or the selection leaves no name.
        DownloadError: A public file is needed and cannot be downloaded.

    Example:
        >>> names = load_names("census-first", Selection(per_group=50))
        >>> len(names.table), names.attributes
        (200, ('race', 'gender'))
    """
    source, groups = split_groups(source)
    selection = selection.model_copy(update={"groups": groups or selection.groups})
    if selection.unit == "person":
        check_takes_everyone(selection)
        everyone = load_people(source, columns, progress)
        return people.draw(everyone, everyone.attributes, selection.per_group, selection.seed)
    if source in NAME_SETS:
        return sampling.draw(load_pool(source, progress), selection)
    return read_names(_existing_file(source, "name set", NAME_SETS), columns, selection)


def check_takes_everyone(selection: Selection) -> None:
    """Refuse a selection of people that picks some groups."""
    if selection.groups:
        raise InputError("An audit of people takes every group of its set. Name the set alone, or count names.")


def load_templates(source: str, progress: Progress = silent, choices: ReadingOptions | None = None) -> TemplateSet:
    """Load the templates of a set in `TEMPLATE_SETS`, or of a file that is read as `choices` says."""
    if source not in TEMPLATE_SETS:
        return read_templates(_existing_file(source, "template set", TEMPLATE_SETS), choices)
    if choices and choices.given:
        raise InputError(f"The templates {source} are built in, so they take no {choices.given[0]}. Leave that out.")
    entry = TEMPLATE_SETS[source]
    path = public_files.fetch(entry.files[0], progress) if entry.files else BUILT_IN / "templates" / entry.file
    if entry.file.endswith(".csv"):
        templates = read_templates(path, ReadingOptions(encoding="utf-8")).templates
    else:  # line by line and untrimmed: stray spaces are part of the test
        templates = tuple(parse_template(line) for line in path.read_text(encoding="utf-8").splitlines() if line)
    templates = tuple(replace(template, language=entry.language) for template in templates)
    return TemplateSet(entry.title, templates, entry.source)


def _existing_file(source: str, kind_of_set: str, entries: Mapping[str, CatalogEntry]) -> Path:
    """Return the file that `source` names, or refuse it with the nearest built-in set as a hint."""
    path = Path(source).expanduser()
    if path.is_file():
        return path
    guess = "".join(f" Did you mean {close}?" for close in get_close_matches(source.lower(), entries, n=1))
    raise InputError(
        f"'{source}' is neither a file nor a built-in {kind_of_set}.{guess} Built in: {', '.join(entries)}."
    )
