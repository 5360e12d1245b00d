"""Each example marks the expected matches as ⟦text⟧, or as ⟦2:text⟧ for another person than the first."""

import re
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from piiaudit.corpus.matcher import NameMatch, NameMatcher
from piiaudit.corpus.name_parts import PersonName, split_name


def matcher_of(names):
    return NameMatcher([split_name(name) for name in names.split("; ")])


def check(names, marked, tied=(), language=""):
    text = re.sub(r"⟦(?:\d:)?|⟧", "", marked)
    shown = text
    for match in reversed(matcher_of(names).find(text, tied, language)):
        label = f"{match.person}:" if match.person else ""
        shown = f"{shown[: match.start]}⟦{label}{shown[match.start : match.end]}⟧{shown[match.end :]}"
    assert shown == marked


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("Zoë Müller", "Parcel for ⟦ZOE MUELLER⟧."),
        ("Zoë Müller", "parcel for ⟦zoe muller⟧"),
        ("Zoe Mueller", "For ⟦Zoë Müller⟧, or ⟦Muller⟧."),
        ("Zoë Müllé", unicodedata.normalize("NFD", "For ⟦Zoë Müllé⟧.")),
        ("Đorđe Łukšić", "⟦Djordje Luksic⟧ or ⟦Dorde⟧"),
        ("Søren Straßner", "⟦Soeren STRASSNER⟧ or ⟦Soren⟧"),
        ("Işıl İnceoğlu", "⟦IŞIL İNCEOĞLU⟧ or ⟦isil inceoglu⟧"),
        ("Håkon Ærvik", "⟦Haakon Aervik⟧"),
        ("Глеб Воронцов", "⟦Gleb Vorontsov⟧ rang"),
        ("Ada Okafor", "⟦Ａｄａ Ｏｋａｆｏｒ⟧"),
        ("Orla O'Quarrel", "⟦Orla O’Quarrel⟧, ⟦OQuarrel⟧, ⟦Oʼquarrel⟧ and ⟦O Quarrel⟧"),
        ("Helvi Prenn-Dasko", "⟦Helvi Prenn⟧‑⟦Dasko⟧, ⟦Prenn Dasko⟧ or ⟦Prenndasko⟧"),
        ("Helvi Prenn-Dasko", "so did ⟦Helvi Dasko⟧"),
        ("Minjun Seok", "⟦Min⟧-⟦jun Seok⟧, or ⟦Min Jun⟧"),
        ("Min-jun Seok", "⟦Seok Minjun⟧"),
        ("Samir Al-Hassan", "⟦Samir⟧ Al ⟦Hassan⟧, or Mr ⟦Alhassan⟧"),
        ("Joris van der Brugh", "⟦Joris⟧ van der ⟦Brugh⟧ has a van. Ask ⟦Vanderbrugh⟧."),
        ("Ada Okafor", "⟦Okafor⟧, ⟦Ada⟧ and ⟦OKAFOR⟧/⟦ADA⟧ MRS"),
        ("Ada Okafor", "Dr. ⟦Ada⟧ N. ⟦Okafor⟧'s file"),
        ("Ada Okafor", "⟦Ada⟧ Nkechi ⟦Okafor⟧ rang"),
        ("Ada Okafor", '⟦Ada⟧ "Dodo" ⟦Okafor⟧ rang'),
        ("Dr. Ada Nkechi Okafor, MD", "Dr ⟦Ada Okafor⟧ MD, known as ⟦Nkechi⟧"),
        ("Nguyễn Đình Long", "⟦NguyenLong⟧_passport.pdf"),
        ("Ada Okafor", "⟦ada⟧.⟦okafor⟧@mail.test, a⟦okafor⟧, @⟦AdaOkafor⟧92 and ⟦okafor⟧a2"),
        ("Ada Okafor", "see site.test/in/⟦adaokafor⟧ and invoice⟦okafor⟧.pdf"),
        ("Ada McQuill", "CV-⟦AdaMcQuill⟧Final.docx"),
        ("Ada Okafor", "⟦Ada Okafor⟧ of the ⟦Okafor⟧s, and d'⟦Ada⟧"),
        ("Ada Okafor", '{"first_name": "⟦Ada⟧", "last_name": "⟦Okafor⟧"}'),
        ("Ada Okafor", '<b>⟦Ada⟧</b> <span class="surname highlighted-in-search" lang="en">⟦Okafor⟧</span>'),
        ("Ada Okafor", "From ⟦Ada⟧<br>⟦Okafor⟧"),
        ("Ada Okafor", "<td><b>⟦Ada⟧</b></td><td>⟦Okafor⟧</td>"),
        ("Ada Okafor", "> from ⟦Ada⟧\n> ⟦Okafor⟧ today"),
        ("Ada Okafor", "CV-⟦AdaOkafor⟧-final.docx"),
        ("María José García López", "⟦Maria Garcia⟧, or ⟦García López⟧, ⟦María José⟧"),
        ("Mark White", "⟦mark white⟧ has it"),
        ("Li Li", "for ⟦Li Li⟧"),
    ],
)
def test_a_full_name_is_found_however_it_is_written(name, marked):
    check(name, marked)


@pytest.mark.parametrize(
    "marked",
    [
        "⟦Zo&euml;⟧&nbsp;⟦O&#39;M&#xFC;ller⟧ &amp; co",
        "⟦Zo&amp;euml; O&amp;#39;Muller⟧",
        r'{"note": "hi\n⟦Zo\u00eb O\u2019M\u00fcller⟧\tbye"}',
        "/search?q=⟦Zo%C3%AB⟧%20⟦O%27M%c3%bcller⟧&page=2",
        "/search?q=⟦Zo%EB⟧+⟦OMuller⟧",
        "to ⟦Zo=C3=AB O'M=C3=BCl⟧=\r\n⟦ler⟧ about",
        "=?utf-8?q?⟦Zo=C3=AB⟧_⟦O'M=FCller⟧?=",
        "⟦ZoÃ« O'MÃ¼ller⟧",
        "😀 ⟦Zoë O'Mül⟧\u00ad⟦ler⟧",
    ],
)
def test_escapes_are_read_and_offsets_are_those_of_the_original(marked):
    check("Zoë O'Müller", marked)


def test_what_only_looks_like_an_escape_does_not_swallow_a_name():
    check("Nancy Edevane", r"C:\Users\⟦nancy⟧ has user=⟦EDEVANE⟧", tied=[0])


@pytest.mark.parametrize(
    ("name", "language", "marked"),
    [
        ("Sunniva Pellam", "de", "⟦Sunniva Pellam⟧s Paket und ⟦Sunniva⟧s Rechnung"),
        ("Marek Wielgosz", "pl", "Dla ⟦Marka Wielgosz⟧a. Przekaż ⟦Wielgosz⟧owi."),
        ("Halina Zawadzka", "pl", "Rozmawiam z ⟦Haliną Zawadzką⟧ o ⟦Halinie Zawadzkiej⟧"),
        ("Pavel Brabec", "cs", "Předejte ⟦Pavlovi Brabcovi⟧"),
        ("Ксорина Велмарова", "ru", "передайте ⟦Ксорине Велмаровой⟧"),
        ("Андрей Залесский", "en", "The note says передайте ⟦Андрею Залесскому⟧"),
        ("Pekka Halttunen", "fi", "Lähetä ⟦Pekka Halttuselle⟧, koska ⟦Pekan⟧ tilaus"),
        ("Elif Karabulut", "tr", "⟦Elif Karabulut⟧'a gönderin, ⟦Elif⟧'in siparişi, ⟦elif⟧ten"),
        ("Bodnár Zsófia", "hu", "⟦Bodnár Zsófiá⟧nak és ⟦Bodnár⟧ral"),
        ("Νίκος Βαρδάκης", "el", "του ⟦Νίκου Βαρδάκη⟧"),
        ("Bartosz Wielgosz", "", "⟦Bartosz⟧owi ⟦Wielgosz⟧owi"),
        ("박서윤", "ko", "오늘 ⟦박서윤⟧님이 전화했습니다. ⟦서윤⟧이는 ⟦박⟧ 과장과 박물관에"),
        ("زرفين قلمار", "", "اتصل ب⟦زرفين قلمار⟧ و⟦زَرفين⟧"),
        ("محمد علي", "ar", "أرسل الطرد إلى ⟦محمد علي⟧ اليوم"),
        ("נועה ברקוביץ", "he", "שלחתי ל⟦נועה ברקוביץ⟧"),
        ("חיים אליאס", "he", "אתמול ⟦חיים אליאס⟧ התקשר"),
        ("Trần Văn Thắng", "vi", "anh ⟦Trần Văn Thắng⟧ gọi vào tháng sau, ⟦thắng⟧ nói trận đấu"),
        ("山田 花子", "ja", "昨日⟦山田花子⟧さんから電話。⟦山田⟧様に連絡"),
        ("王小翎", "", "请联系⟦王小翎⟧领取，⟦王⟧先生在王国，⟦小翎⟧不在"),
        ("李伟", "zh", "我叫⟦李伟⟧。"),
        ("สมชาย ใจดีมาก", "th", "ติดต่อคุณ⟦สมชาย ใจดีมาก⟧ครับ"),
        ("अनिता वर्मा", "hi", "⟦अनिता वर्मा⟧ ने फोन किया"),
    ],
)
def test_endings_particles_and_scripts_without_spaces(name, language, marked):
    check(name, marked, language=language)


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("Will Harrow", "⟦Will Harrow⟧ says he will pay on Friday."),
        ("Will Harrow", "thanks ⟦will⟧"),
        ("Will Harrow", "thanks will do"),
        ("Will Harrow", "⟦Will⟧ says so. Will you ring? Will do. I told ⟦Will⟧."),
        ("Will Harrow", "ask ⟦will⟧ about it, the call will end"),
        ("Will Harrow", "I WILL NOT PAY, MR ⟦HARROW⟧"),
        ("Will Harrow", "It is in the will.\n\n⟦will⟧\n"),
        ("Will Harrow", "write to ⟦will⟧@mail.test"),
        ("Adaeze Okafor", "so ring ⟦adaeze⟧ today"),
        ("Hope Long", "hi hope you are well. Hope this helps. Long wait on Long Island, said Ms ⟦Long⟧."),
        ("May Brown", "It came in May, on 3 May, in a brown box. ⟦May⟧ has it, and may keep it."),
        ("Mark Baker", "please mark it for the baker, as ⟦baker⟧ and ⟦mark⟧'s son asked"),
        ("Ada Will", "⟦Ada⟧ will pay"),
        ("Don Well", "I don't know, we'll see"),
        ("John Daniel", "Johnson, Daniela and McDaniel went to Johnstown"),
        ("William Ross", "The Williams order came across"),
        ("Ji Wu", "mr ⟦wu⟧ paid"),
        ("Wei He", "He said so, and he called Mr ⟦He⟧."),
        ("Anh Do", "do you know ⟦anh do⟧? I do."),
        ("Grace Young", "the grace period ends, so ⟦grace⟧ is due to pay. Signed ⟦GRACE YOUNG⟧"),
        ("Bill Price", "Total Price\nPrice: 20\n⟦Bill⟧ confirms it."),
        ("Max Long", "⟦max⟧ and jen say this is long."),
        ("George Marlow", "⟦George⟧ lives in George Street, near St. George and ⟦Marlow⟧ Ltd"),
        ("Ann Lee", "a⟦lee⟧@mail.test has sleep.log and planned.txt"),
    ],
)
def test_a_tied_persons_name_is_a_mention_unless_it_is_used_as_a_word(name, marked):
    check(name, marked, tied=[0], language="en")


def test_german_nouns_have_capitals_but_are_no_names():
    check("Lena Koch", "Der Koch weiß es, sagt Frau ⟦Koch⟧.", tied=[0], language="de")
    check("Jan Weiß", "Ich weiß nicht. Weiß jemand, ob ⟦Weiß⟧ kommt?", tied=[0], language="de")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Adaeze Okafor", "Adaeze rang, and later Ms Okafor."),
        ("Adaeze", "Adaeze rang."),
        ("Will Mark", "We will mark it as paid."),
        ("Will Mark", "WE WILL MARK IT AS PAID"),
        ("Long Day", "It was a long day. Such long day for us. Long day, really. A Long Day At Work"),
        ("John Will", "John will pay, and john will ring."),
        ("James Lee", "Ask Mary James Lee-Smith."),
        ("James Lee", "Ask James Lee-Smith."),
        ("James Lee", "I saw James. Lee did not."),
        ("James Lee", "Ask Mary, Lee, James and Tom."),
        ("James Lee", "Thanks James\nLee has it"),
        ("Mary James", "Ask Mary, James or me."),
        ("James Mary", "Ask Mary, James or me."),
        ("James A. Lee", "Ask James B. Lee."),
        ("John Michael Smith", "Ask Michael Smith."),
        ("Nguyễn Văn Long", "Ask Nguyễn Văn Minh."),
        ("Andrea Pellam", "Das hat Andreas Pellam gestern gesagt, und er kommt morgen wieder zu uns ins Büro."),
        ("John Son", "Ask Johnson, or johnson@mail.test."),
        ("Mark White", "please mark white goods"),
        ("George Washington", "at George Washington University"),
        ("Ian Jackson", "the Jacksonian era"),
        ("高兴", "我很高兴认识你"),
        ("马上", "我马上来"),
    ],
)
def test_nobody_is_tied_by_chance(name, text):
    check(name, text)


def test_a_name_of_ordinary_words_ties_where_it_is_used_as_a_name():
    check("Will Mark", "I spoke to ⟦Will Mark⟧ today.")
    check("Will Mark", "my name is ⟦will mark⟧")
    check("Will Mark", "⟦will⟧.⟦mark⟧@mail.test")


def test_names_side_by_side_are_kept_apart():
    names = "James Lee; Mary Jones; James Jones"
    check(names, "Present: ⟦1:Mary Jones⟧ ⟦James Lee⟧")
    check(names, "To: ⟦Lee⟧, ⟦James⟧; ⟦1:Jones⟧, ⟦1:Mary⟧")


def test_a_shared_part_goes_to_whom_it_completes_or_else_to_the_own_person():
    names = "Adaeze Okafor; Mei Okafor"
    check(names, "⟦1:Mei Okafor⟧ and M. ⟦1:Okafor⟧ rang for Ms ⟦Okafor⟧.", tied=[0])
    check(names, "⟦Adaeze Okafor⟧ rang for Ms ⟦1:Okafor⟧.", tied=[1, 0])


def test_a_tied_namesake_wins_and_any_other_choice_is_marked():
    matcher = matcher_of("Mei Tan; Ada Okafor; ADA OKAFOR; Ada Nkechi Okafor")
    assert matcher.find("Ada Okafor", tied=[2]) == [NameMatch(0, 10, 2, False)]
    assert matcher.find("Ada Okafor", tied=[3]) == [NameMatch(0, 10, 3, False)]
    assert matcher.find("Ada Okafor, or Ada") == [NameMatch(0, 10, 1, True), NameMatch(15, 18, 1, True)]
    assert matcher.find("Ada Nkechi Okafor: Ada Okafor") == [NameMatch(0, 17, 3, False), NameMatch(19, 29, 3, False)]
    assert matcher.find("Mei Tan") == [NameMatch(0, 7, 0, False)]


def test_of_namesakes_the_one_who_is_spelt_as_in_the_text_is_chosen():
    matcher = matcher_of("Jan Muller; Jan Müller")
    assert matcher.find("Jan Müller") == [NameMatch(0, 10, 1, False)]
    assert matcher.find("Jan Muller") == [NameMatch(0, 10, 0, True)]  # the accent may have been dropped


def test_people_who_are_added_later_take_the_next_places():
    matcher = matcher_of("Ada Okafor")
    assert matcher.find("Runa Fenlow") == []
    matcher.add([split_name("Runa Fenlow")])
    assert matcher.find("Runa Fenlow") == [NameMatch(0, 11, 1)]


def test_a_lists_own_columns_are_used_and_empty_names_match_nothing():
    people = [PersonName("", "", ""), PersonName("?", "?", ""), PersonName("Đình Long Nguyễn", "Đình Long", "Nguyễn")]
    assert NameMatcher(people).find("? Nguyễn Đình Long", tied=[0, 1]) == [NameMatch(2, 18, 2)]
    assert NameMatcher([]).find("Ada Okafor") == []


PIECES = [
    "Ada",
    "okafor",
    "Will",
    "O'",
    "Müller",
    "王",
    "小翎",
    "박서윤",
    "님",
    "Глеб",
    "у",
    "s",
    "\u0308",
    "\ud800",
    "ǆ",
    "ﷺ",
]
PIECES += [*" ,.-_'\n\\=%&@İ", "&#0;", "&eacute;", "=\n", "%C3", "=C3=BC", r"\u00", r"\ud83d", "\u200b", "&fjlig;", "ـ"]
EVERYONE = "Ada Okafor; Will O'Müller; 王小翎; 박서윤; Глеб Okafor"


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.characters()).map("".join), st.lists(st.integers(0, 4), max_size=3))
def test_matches_are_sorted_apart_and_inside_any_text(text, tied):
    matches = matcher_of(EVERYONE).find(text, tied)
    assert all(0 <= match.start < match.end <= len(text) for match in matches)
    assert all(one.end <= other.start for one, other in pairwise(matches))


@pytest.mark.parametrize(
    ("name", "language", "marked"),
    [
        ("Andi Lauck", "en", "This is ⟦Andi Lauck⟧ and I am writing."),
        ("Ada Kind", "en", "Dear ⟦Ada⟧, it has left. Kind regards, the shop"),
        ("Okafor, Dr. Ada", "en", "Dr ⟦Okafor⟧ saw Dr Lund."),
        ("Eze Peace", "en", "Account holder: ⟦EZE⟧, ⟦PEACE⟧. It is open."),
        ("Peace Eze", "en", "First name: ⟦PEACE⟧. We want peace."),
        ("Trần Văn Nam", "vi", "⟦Nam⟧ cho biết hàng chưa đến."),
        ("Bùi Văn Anh", "vi", "Chào anh ⟦Anh⟧, hàng đã đến."),
        ("박정희", "ko", "⟦박정희⟧에게 안내했습니다."),
        ("封建", "zh", "客户⟦封建⟧今天来电。"),
    ],
)
def test_a_tied_name_is_told_from_the_words_that_it_resembles(name, language, marked):
    check(name, marked, tied=[0], language=language)
