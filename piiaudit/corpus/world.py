"""Name sets by country, region and continent, from Faker's locales and from Wikipedia's lists.

A listing has a row for each name in each country. A name set needs each name once, so there a name keeps
only the attributes on which all its listings agree: Maria has no country, but Adaeze has.
"""

import unicodedata
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Literal

import pandas as pd

from piiaudit.corpus.counts import NEITHER, CountTable, SamplingDefaults
from piiaudit.downloads.public_files import fetch
from piiaudit.paths import BUILT_IN
from piiaudit.progress import Progress, silent

Kind = Literal["first", "last"]

FAKER_SOURCE = "The person providers of Faker, by Daniele Faraglia and contributors. Licence: MIT."
WIKIPEDIA_FILES = {
    "first": "countries/common-forenames-by-country.csv",
    "last": "countries/common-surnames-by-country.csv",
}

PLACES = ["country", "region", "continent"]

# Faker's locales that belong to one country and have names in Latin letters.
_LOCALES = """
    az_AZ cs_CZ da_DK de_AT de_CH de_DE de_LI de_LU en_GB en_IE en_IN en_KE en_NG en_NZ en_PK en_TH en_US es_AR es_CL
    es_CO es_ES es_MX et_EE fi_FI fr_BE fr_CA fr_CH fr_DZ fr_FR ga_IE ha_NG hr_HR hu_HU id_ID ig_NG is_IS it_IT ja_JP
    lt_LT lv_LV nl_BE nl_NL no_NO pl_PL pt_BR pt_PT ro_RO sk_SK sl_SI sv_SE tr_TR tw_GH uz_UZ vi_VN yo_NG zh_CN zh_TW
    zu_ZA
"""
# The lists that a provider may have, each with its gender.
_LISTS = {
    "first": {
        "first_names_female": "F",
        "first_names_male": "M",
        "first_names_unisex": NEITHER,
        "first_names": "",
        "first_romanized_names_female": "F",
        "first_romanized_names_male": "M",
        "first_romanized_names": "",
    },
    "last": dict.fromkeys(("last_names", "last_romanized_names", "male_last_names", "unisex_last_names"), ""),
}

_SHARED = "A name that several countries list has no country here, so each country is left with its distinctive names."
_SAMPLES = "The lists by country are samples of names. They do not stand for a country's population."
_UNCOUNTED = "These lists do not say how common a name is, so the groups are not matched on frequency."


@cache
def faker_listings(kind: Kind) -> pd.DataFrame:
    """List Faker's names in rows of `name`, `country`, `region`, `continent` and `gender` ("" if unknown)."""
    rows = []
    for locale in _LOCALES.split():
        # Only the locale's own lists: what it inherits is Faker's placeholder, John Doe.
        provider_lists = vars(import_module(f"faker.providers.person.{locale}").Provider)
        for attribute, gender in _LISTS[kind].items():
            names = provider_lists.get(attribute, ())
            if not isinstance(names, property):
                rows += [(name, locale[-2:], gender) for name in names]
    return _listings(pd.DataFrame(rows, columns=["name", "code", "gender"]))


def wikipedia_listings(kind: Kind, progress: Progress = silent) -> pd.DataFrame:
    """List Wikipedia's names in rows like those of `faker_listings`."""
    return _read_wikipedia(fetch(WIKIPEDIA_FILES[kind], progress))


def faker(kind: Kind) -> CountTable:
    """Build the table of Faker's first names or surnames by country."""
    note = "Faker's lists are contributed by volunteers, and differ widely in size and care."
    return _table(faker_listings(kind), SamplingDefaults("none", per_group=30), note)


def wikipedia(path: Path) -> CountTable:
    """Build the table of names by country from one of the files of Wikipedia's lists."""
    note = "Names with no form in Latin letters are left out. Few African countries have a list."
    return _table(_read_wikipedia(path), SamplingDefaults("none"), note)


@cache
def _read_wikipedia(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype="str", na_filter=False, encoding="utf-8-sig")
    rows = pd.DataFrame(
        {"name": table["Romanized Name"].str.split("/"), "code": table["Country"], "gender": table.get("Gender", "")}
    )
    return _listings(rows.explode("name"))


def _listings(rows: pd.DataFrame) -> pd.DataFrame:
    """Tidy rows of `name`, country `code` and `gender`, and give each its country, region and continent."""
    rows = rows.assign(name=[_tidy(name) for name in rows["name"].tolist()])
    rows = rows[[_is_latin_name(name) for name in rows["name"].tolist()]]
    rows = _merge_rows(rows, ["name", "code"], ["gender"])
    countries = pd.read_csv(BUILT_IN / "countries.csv", dtype="str", na_filter=False)
    return rows.merge(countries, on="code", how="left")[["name", *PLACES, "gender"]]


def _tidy(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    return name.title() if name.isupper() else name


def _is_latin_name(name: str) -> bool:
    """Say whether an entry is a name in Latin letters. The lists also hold stray words and initials."""
    if len(name) < 2 or name.islower():
        return False
    return all(c in " -'’‘ʻ" or unicodedata.name(c, "").startswith(("LATIN", "COMBINING")) for c in name)


def _merge_rows(rows: pd.DataFrame, keys: list[str], attributes: list[str]) -> pd.DataFrame:
    """Make one row for each key. Where its rows disagree, a place is "" and a gender is `NEITHER`."""
    known = rows[attributes].mask(rows[attributes] == "").groupby([rows[key] for key in keys], sort=False)
    merged = known.first().fillna("")
    disputed = known.nunique() > 1
    for attribute in attributes:
        merged.loc[disputed[attribute], attribute] = NEITHER if attribute == "gender" else ""
    return merged.reset_index()


def _table(listings: pd.DataFrame, recipe: SamplingDefaults, note: str) -> CountTable:
    attributes = [*PLACES, "gender"] if (listings["gender"] != "").any() else PLACES
    labels = _merge_rows(listings, ["name"], attributes).set_index("name")
    notes = (f"{_SAMPLES} {note}", _SHARED, _UNCOUNTED)
    return CountTable("Names by country", labels=labels, notes=notes, sampling_defaults=recipe)
