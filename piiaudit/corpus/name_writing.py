"""Works out what slots need of each name in a set: its parts, and its titles and degrees, also in a variant."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from piiaudit.corpus.model import NameSet
from piiaudit.corpus.name_order import is_mainly_surname
from piiaudit.corpus.name_parts import (
    PersonName,
    looks_full,
    name_with_parts,
    split_names,
    title_after_comma,
    titles_around,
)
from piiaudit.corpus.variants import RESPELLINGS, vary
from piiaudit.inputs.names.part_columns import FAMILY, GIVEN

# Where fewer of a list's names than this have several words, those are single names too, such as Mary Ann.
_FULL_NAMES_SHARE = 0.1
_WORD = re.compile(r"[^\s,]+")


class NameForm(NamedTuple):
    """One way of writing a name. If both parts are empty, every slot takes all of `text`."""

    text: str
    given: str = ""
    family: str = ""
    # What opens and closes `text` and need not be hidden, with its spaces and commas: "Dr. " and ", MD".
    # The title may also stand after the comma of "Okafor, Dr. Ada".
    title: str = ""
    degree: str = ""

    @property
    def bare(self) -> str:
        """The text without its title and degree."""
        return self.text.removesuffix(self.degree).replace(self.title, "", 1)

    def around(self, bare: str) -> str:
        """Return the text with another name in the place of `bare`."""
        if self.text.startswith(self.title) or ", " not in bare:
            return self.title + bare + self.degree
        return bare.replace(", ", f", {self.title}", 1) + self.degree


def listed_names(table: pd.DataFrame) -> list[PersonName]:
    """Split each name of a table: by the list's own columns where it has them, and otherwise by nameparser."""
    written = table["name"].tolist()
    if GIVEN not in table:
        return split_names(written)
    return list(map(name_with_parts, written, table[GIVEN].tolist(), table[FAMILY].tolist()))


def forms_as_listed(names: NameSet, *, are_single: bool) -> list[NameForm]:
    """Return the form of each name as it is listed. `are_single` says that they are all first names or all surnames."""
    written = names.table["name"].tolist()
    if are_single or not (names.has_own_parts or _has_full_names(written)):
        return list(map(NameForm, written))
    return list(map(_form_of, listed_names(names.table)))


def _form_of(name: PersonName) -> NameForm:
    title, degree = titles_around(name)
    return NameForm(*name, title or title_after_comma(name), degree)


def _has_full_names(written: list[str]) -> bool:
    """Say whether most names have several words, or a good many do and most of those have a surname."""
    full = list(filter(looks_full, written))
    if 2 * len(full) > len(written):
        return True
    return len(full) >= _FULL_NAMES_SHARE * len(written) and 2 * sum(map(_has_surname, full)) > len(full)


def _has_surname(name: str) -> bool:
    words = _WORD.findall(name)
    # A single word that looks full is in Chinese or Korean script.
    return len(words) == 1 or any(map(is_mainly_surname, words))


def varied_forms(forms: Sequence[NameForm], variant: str, seed: int, *, surnames: bool) -> list[NameForm]:
    """Write each form in a variant. A typo or an added surname goes into the name itself, never into a title."""
    if variant in RESPELLINGS:
        columns = (vary(column, variant, seed) for column in zip(*forms, strict=True))
        return list(map(NameForm, *columns))
    varied = vary([form.bare for form in forms], variant, seed, surnames=surnames)
    return list(map(_with_bare_name, forms, varied))


def _with_bare_name(form: NameForm, bare: str) -> NameForm:
    """Put another name between a form's title and degree, and carry its changes into the parts."""
    changed = form._replace(text=form.around(bare))
    if not (form.given or form.family):
        return changed
    old_words, new_words = _WORD.findall(form.bare), _WORD.findall(bare)
    if len(old_words) != len(new_words):  # a single name got a surname
        return changed._replace(given=new_words[0], family=new_words[-1])
    respelt = dict(zip(old_words, new_words, strict=True))
    given, family = (_WORD.sub(lambda word: respelt.get(word[0], word[0]), part) for part in (form.given, form.family))
    return changed._replace(given=given, family=family)
