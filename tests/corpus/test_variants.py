import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from piiaudit.corpus import catalog
from piiaudit.corpus.counts import associate
from piiaudit.corpus.model import Selection
from piiaudit.corpus.variants import VARIANTS, vary
from piiaudit.errors import InputError


@pytest.mark.parametrize(
    ("variant", "name", "expected"),
    [
        ("lower", "María O'Brien", "maría o'brien"),
        ("upper", "María", "MARÍA"),
        ("upper", "李", "李"),
        ("no-accents", "Nguyễn Đức", "Nguyen Duc"),
        ("no-accents", "Mun\u0303oz", "Munoz"),
        ("no-accents", "Łukasz Søren", "Lukasz Soren"),
        ("no-accents", "Kaialiʻi", "Kaialiʻi"),
        ("no-accents", "Андрей", "Андрей"),
        ("no-accents", "कृष्ण", "कृष्ण"),
        ("typo", "李", "李"),
        ("full-name", "Sherrod Brown", "Sherrod Brown"),
        ("double-barrelled", "Cindy Hyde-Smith", "Cindy Hyde-Smith"),
    ],
)
def test_forms(variant, name, expected):
    assert vary([name], variant, 0) == [expected]


def test_a_typo_is_one_slip_that_spares_the_initial():
    from nltk import edit_distance

    names = [*catalog.load_names("census-first").table["name"], "Li", "Aa", "Ann Lee", "JOSÉ"]
    typos = vary(names, "typo", 0)
    for name, typo in zip(names, typos, strict=True):
        assert edit_distance(name, typo, transpositions=True) == 1 and typo[0] == name[0]
    assert {len(typo) - len(name) for name, typo in zip(names, typos, strict=True)} == {-1, 0, 1}
    assert typos != vary(names, "typo", 1)


def test_double_barrelled_adds_one_surname_to_the_full_name():
    names = ["Maria", "Sherrod Brown", "Mary-Jane"]
    for full, double in zip(vary(names, "full-name", 0), vary(names, "double-barrelled", 0), strict=True):
        assert full.count(" ") == 1 and double.rpartition("-")[0] == full


def test_surnames_get_a_first_name_or_a_second_barrel():
    [full] = vary(["De Luca"], "full-name", 0, surnames=True)
    [double] = vary(["Begay"], "double-barrelled", 0, surnames=True)
    assert full.removesuffix(" De Luca") in catalog.load_pool("census-first").names
    assert double.removeprefix("Begay-") in catalog.load_pool("census-last").names


def test_every_group_gets_the_same_mix_of_surnames():
    first = catalog.load_names("census-first").table
    race_of = associate(catalog.load_pool("census-last"), Selection()).set_index("name")["race"]
    added = [race_of[name.split()[1]] for name in vary(first["name"].tolist(), "full-name", 0)]
    mix = pd.crosstab(first["race"], pd.Series(added))
    assert mix.shape == (4, 4) and chi2_contingency(mix).pvalue > 0.01


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(min_size=1, max_size=12), max_size=4), st.sampled_from(list(VARIANTS)))
def test_a_names_variant_does_not_depend_on_the_others(names, variant):
    varied = vary(names, variant, 3)
    assert varied == [vary([name], variant, 3)[0] for name in names]
    assert all(varied)


def test_unknown_variant():
    with pytest.raises(InputError, match="Choose from: lower"):
        vary(["Ada"], "backwards", 0)
