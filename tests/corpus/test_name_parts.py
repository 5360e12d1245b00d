"""Splitting whole names."""

import pytest
from faker import Faker
from nameparser import parse

from piiaudit.corpus.name_parts import PersonName, name_with_parts, split_name, split_names, titles_around


@pytest.mark.parametrize(
    ("written", "given", "family"),
    [
        ("Ada", "Ada", ""),
        ("Dr. Okafor", "", "Okafor"),
        ("Dr. Odile Thorne", "Odile", "Thorne"),
        ("Dr Ada Okafor MD", "Ada", "Okafor"),
        ("Dr. Ada Okafor MBBS", "Ada", "Okafor"),
        ("Nerys Ibbot, MD", "Nerys", "Ibbot"),
        ("Calla Renwick PhD", "Calla", "Renwick"),
        ("Joris van 't Hof", "Joris", "van 't Hof"),
        ("Heuvel, Anouk van den", "Anouk", "van den Heuvel"),
        ("J. Robert Oppen", "Robert", "Oppen"),
        # Words that could be titles or degrees.
        ("Prince Kwame Mensah", "Prince", "Mensah"),
        ("ANH THI DO", "ANH", "DO"),
        ("Jack MA", "Jack", "MA"),
        # The surname stands first.
        ("Wang Xiaoming", "Xiaoming", "Wang"),
        ("Kim Min-jun", "Min-jun", "Kim"),
        ("Nguyễn Văn Long", "Long", "Nguyễn"),
        ("Kovács János", "János", "Kovács"),
        ("Yamada Hiroshi", "Hiroshi", "Yamada"),
        ("OKAFOR Ada", "Ada", "OKAFOR"),
        ("王小明", "小明", "王"),
        ("김민준", "민준", "김"),
        ("山田 太郎", "太郎", "山田"),
        ("Иванов Иван Петрович", "Иван", "Иванов"),
        # It only seems to.
        ("Kim Okafor", "Kim", "Okafor"),
        ("Lee Wade", "Lee", "Wade"),
        ("Wei Zhang", "Wei", "Zhang"),
        ("Adaeze Michael", "Adaeze", "Michael"),
        ("Van Thi Tran", "Van", "Tran"),
        # No name at all.
        ("Dr.", "Dr.", ""),
        ("", "", ""),
    ],
)
def test_a_whole_name_is_split(written, given, family):
    assert split_name(written) == (written, given, family)


@pytest.mark.parametrize("locale", ["en_US", "de_DE", "es_MX", "nl_NL", "pt_BR"])
def test_sharing_parses_among_names_of_one_shape_gives_the_librarys_surnames(locale):
    faker = Faker(locale)
    faker.seed_instance(1)
    names = [faker.name() for _ in range(100)]
    assert [split_name(name).family for name in names] == [parse(name).family for name in names]


@pytest.mark.parametrize(
    ("written", "given", "family", "expected"),
    [
        ("Đình Long Nguyễn", "Đình Long", "Nguyễn", ("Đình Long", "Nguyễn")),
        ("Dr. Ada Quill Jr.", "Dr. Ada", "Quill Jr.", ("Ada", "Quill")),
        ("Ruiz Molina, Elena", "", "Ruiz Molina", ("Elena", "Ruiz Molina")),
        ("Mary Ann Pellam", "Mary Ann", "", ("Mary Ann", "Pellam")),
        ("Mary Ann", "Mary Ann", "", ("Mary Ann", "")),
        ("Dr. Ada Okafor", "", "", ("Ada", "Okafor")),
    ],
)
def test_a_lists_own_columns_come_first(written, given, family, expected):
    assert name_with_parts(written, given, family)[1:] == expected


def test_titles_and_degrees_are_told_from_the_name():
    assert titles_around(split_name("Prof. Dr. Ada Okafor, MD")) == ("Prof. Dr. ", ", MD")
    assert titles_around(split_name("Ada Okafor")) == ("", "")
    assert titles_around(PersonName("Cardinal Thompson", "Cardinal", "Thompson")) == ("", "")


def test_two_east_asian_surnames_keep_the_usual_order():
    assert [split_name(name).family for name in ("Li Wei", "Yang Lin", "Fang Qiao")] == ["Wei", "Lin", "Qiao"]


@pytest.mark.parametrize("locale", ["en_NG", "de_DE", "zh_CN"])
@pytest.mark.parametrize("layout", ["{given} {family}", "{family} {given}"])
def test_a_list_is_split_in_the_order_that_it_shows_as_a_whole(locale, layout):
    faker = Faker(locale)
    faker.seed_instance(2)
    if locale == "zh_CN":
        people = [(faker.first_romanized_name(), faker.last_romanized_name()) for _ in range(100)]
    else:
        people = [(faker.first_name(), faker.last_name().split()[-1]) for _ in range(100)]
    names = split_names([layout.format(given=given, family=family) for given, family in people])
    assert sum(name.family == family for name, (_, family) in zip(names, people, strict=True)) >= 97


def test_a_name_that_clearly_has_the_other_order_keeps_it_in_any_list():
    western = ["John Smith", "Mary Jones", "Karen Brown", "Peter Miller", "Susan Davis", "Laura Wilson"]
    assert split_names([*western, "Wang Xiaoming"])[-1].family == "Wang"
    turned = [" ".join(reversed(name.split())) for name in western]
    assert split_names([*turned, "Ruiz Molina Elena", "Robert Johnson"])[-2:] == [
        ("Ruiz Molina Elena", "Elena", "Ruiz Molina"),
        ("Robert Johnson", "Robert", "Johnson"),
    ]
