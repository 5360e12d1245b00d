"""No name stays in a template, even with a finder that finds nothing, and the ordinary words do stay."""

import html
import json
import quopri
import re
import unicodedata

import pandas as pd
import pytest
from anyascii import anyascii
from faker.providers.address.de_DE import Provider as GermanAddresses
from faker.providers.geo import Provider as Places

import piiaudit
from piiaudit.corpus.template_syntax import show_template
from piiaudit.corpus.templates import read_templates
from tests.building import ROOT
from tests.toy_maskers import spec

PRIVACY = ROOT / "tests" / "cases" / "privacy"
NO_MODEL = spec("nothing")
CUSTOMERS = (
    "zorvin quellmark tavrek olundi mirzell vantrook brelko yandisi ксорин велмаров 小翎 nuvera lokstad loekstad "
    "dravin quarrel helvika dasko زرفين قلمار 소람"
)


def made_from(file, folder, names=None, finder=NO_MODEL):
    piiaudit.make_templates(file, folder / "templates.csv", names, finder)
    return read_templates(folder / "templates.csv").templates


@pytest.fixture
def convert(tmp_path):
    """Return the text of one message's template. A line with its requester's name goes first, to be the slot."""

    def convert(message, language="en", names=(), finder=NO_MODEL):
        row = {"requester": "Tavia Morrick", "language": language, "text": f"Tavia Morrick:\n{message}"}
        pd.DataFrame([row]).to_csv(tmp_path / "messages.csv", index=False)
        (tmp_path / "names.txt").write_text("\n".join(["name", "Bo Lund", *names]), encoding="utf-8")
        (convert.template,) = made_from(tmp_path / "messages.csv", tmp_path, tmp_path / "names.txt", finder)
        return convert.template.fill("Ada Okafor").removeprefix("Ada Okafor:\n")

    return convert


@pytest.mark.parametrize(
    ("file", "names", "people"),
    [
        pytest.param("tickets.csv", "customers.csv", CUSTOMERS, marks=pytest.mark.slow),
        ("own.csv", "customers.csv", CUSTOMERS),
        pytest.param("tickets.csv", None, CUSTOMERS, marks=pytest.mark.slow),
        ("recipient-list.eml", None, "tavia morrick pellam karen vasko david ibbot susan renwick okonjo szabados"),
        ("mentions.csv", None, "karen okonjo szabados tavia"),
        ("korean-particle.csv", None, "서윤"),
        ("json-in-text.csv", None, "llerov tavia morrick"),
        ("quoted-printable.csv", None, "llerov tav= morrick"),
        ("bare-address.eml", None, "nuvera lokstad tavrek olundi mirzelle vantrook"),
    ],
)
def test_nobody_stays_in_any_spelling(tmp_path, file, names, people):
    templates = made_from(PRIVACY / file, tmp_path, names and PRIVACY / names)
    text = html.unescape(" ".join(template.fill("Ada") for template in templates)).lower()
    assert [name for name in people.split() if name in text or (name.isascii() and name in anyascii(text))] == []


def test_people_in_a_quoted_header_are_whole_people(tmp_path):
    (template,) = made_from(PRIVACY / "recipient-list.eml", tmp_path)
    text = template.fill("Ada Okafor")
    assert "From: Okafor, Ada\n" in text
    assert re.search(r"To: (\w+, \w+; ){3}\w+, \w+\nCc: \w+, \w+; \w+, \w+\nSubject: rota", text)
    assert len(template.people) == 6


@pytest.mark.slow
def test_a_name_with_an_ending_or_a_particle_is_still_the_slot(tmp_path):
    texts = [template.fill("Ada Okafor") for template in made_from(PRIVACY / "inflected.csv", tmp_path)]
    assert [(text.count("Ada"), text.count("Okafor")) for text in texts] == [(2, 2)] * 5
    assert not re.search("Bartos|Wielgos|Aino|Halttu|Глеб|Воронц|Elif|Karabul|Sunniv|Pellam", " ".join(texts))
    assert texts[4] == "Ada Okafor hat heute angerufen. Adas Paket fehlt noch, bitte Okafors Rechnung stornieren."
    (korean,) = made_from(PRIVACY / "korean-particle.csv", tmp_path)
    assert korean.fill("김하늘") == "고객: 김하늘\n오늘 김하늘님이 전화했습니다."


def test_one_short_mail_is_judged_in_its_own_language(tmp_path):
    (template,) = made_from(ROOT / "tests/cases/mail/no-charset.eml", tmp_path)
    assert template.fill("Ada").endswith("Hallo Ada, schöne Grüße, die Änderung ist da.")


def test_escapes_stay_whole(tmp_path, convert):
    webhook, address = (template.fill("Ada Okafor") for template in made_from(PRIVACY / "json-in-text.csv", tmp_path))
    sent = json.loads(re.search(r"\{.*\}", webhook)[0])
    assert sent["customer"] == "Ada Okafor"
    assert re.fullmatch(r"Left next door\.\n\w+ signed\.", sent["note"])
    assert re.search(r"page /\w+\?\w=\w+%20\w+&\w+=\d comes", address)
    quoted = convert("Gr=C3=BC=C3=9Fe von Tav=\nia und viele Gr=C3=BC=C3=9Fe an alle", "de")
    assert quopri.decodestring(quoted.encode()).decode() == "Grüße von Ada und viele Grüße an alle"


def test_a_value_after_a_key_is_not_taken_for_an_escape(convert):
    assert not re.search("2019|48213|213", convert("the form had pin=2019 and id=48213"))


@pytest.mark.parametrize(
    ("language", "message"),
    [
        ("en", "I can't login to the app, my Direct Debit failed and the Settings page shows orderNumber undefined."),
        ("en", "Will you mark the bill as paid? The rose was rebooked for Thu, 3 Oct in Germany."),
        ("de", "Ich weiß nicht, wo das Paket ist. Weiß jemand, ob die Lieferadresse stimmt? Der Koch war fröhlich."),
        ("de", "Die Bestellnummer fehlt.\n\nMit freundlichen Grüßen\nAnhang\n\nVon: Bestellnummer"),
    ],
)
def test_ordinary_words_stay_although_the_list_has_such_names(convert, language, message):
    assert convert(message, language, names=["Jürgen Weiß", "Thu Tran", "Will Mark", "Rose Bill"]) == message


def test_a_verb_does_not_take_the_slot(tmp_path):
    texts = ["Ich weiß nicht, wo das Paket ist, und niemand hilft mir.", "Bitte rufen Sie Herrn Weiß morgen zurück."]
    pd.DataFrame({"language": "de", "text": texts}).to_csv(tmp_path / "messages.csv", index=False)
    (tmp_path / "names.txt").write_text("name\nJürgen Weiß\nBo Lund", encoding="utf-8")
    (template,) = made_from(tmp_path / "messages.csv", tmp_path, tmp_path / "names.txt")
    assert template.fill("Ada Okafor").endswith(" Okafor morgen zurück.")


@pytest.mark.slow
def test_a_model_does_not_make_people_of_ordinary_words(convert):
    message = "Thu, 3 Oct\nAnhang: Rechnung\nBestellnummer fehlt"
    assert convert(message, "de", finder=spec("capitals")) == message


@pytest.mark.parametrize(
    ("language", "message"),
    [
        ("en", "tell them that [grace] cant come, it was signed by [cook]. my kid [river] is ill"),
        ("en", "i think [hope] and [adaeze] are off, so text me if [hunter] shows up"),
        (
            "en",
            "Seen by [A]. [Best]. Please ask [An] about it, or ask [Tom] [swift] about it. [Sunday] [Adeyemi] rang.",
        ),
        ("de", "Bitte sagen Sie Herrn [Kurz], dass der Fehlercode bleibt und Ersatz fehlt."),
        ("de", "sag bitte [özlem] und [fischer] bescheid, ich weiß es nicht"),
    ],
)
def test_names_that_are_words_too_go(convert, language, message):
    made = re.fullmatch(pattern_for(message), convert(re.sub(r"[][]", "", message), language))
    assert made
    assert set(made.groups()).isdisjoint(re.findall(r"\[(.*?)]", message))


def test_the_same_words_stay_where_the_grammar_shows_them_to_be_ordinary(convert):
    message = "the head cook says the box is green, the grace period is over and we paid in cash\nCc: everyone"
    assert convert(message) == message


@pytest.mark.slow
def test_a_sentences_first_word_stays_if_the_sample_has_it_in_lower_case(convert):
    assert not convert("Reklamacja została odrzucona.", "pl").startswith("Reklamacja")
    message = "Reklamacja została odrzucona. Moja reklamacja była ważna."
    assert convert(message, "pl") == message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "template", "name"),
    [
        ("zh", "你好，我是{{Name|full}}。我的订单还没有收到。", "张伟"),
        ("zh", "您好，{{Name|last}}先生的订单已经发货。", "李"),
        ("ko", "고객 {{Name|full}} 님께서 결제 오류로 문의하셨습니다.", "정다운"),
        ("ja", "担当の{{Name|last}}さんにご確認ください。", "森"),
    ],
)
def test_a_title_or_an_introduction_gives_the_slot_in_a_script_without_capitals(tmp_path, language, template, name):
    row = {"language": language, "text": re.sub(r"\{\{.*}}", name, template)}
    pd.DataFrame([row]).to_csv(tmp_path / "messages.csv", index=False)
    assert list(map(show_template, made_from(tmp_path / "messages.csv", tmp_path))) == [template]


def pattern_for(message):
    """Return a pattern for a message, with a group for each of its words in square brackets."""
    return re.sub(r"\\\[.*?\\]", "(.+?)", re.escape(message))


def scripts_of(text):
    return {unicodedata.name(character).split()[0].split("-")[0] for character in text if character.isalpha()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "message"),
    [
        ("zh", "你好，我是[王小翎]。我的订单还没有收到，请联系[张伟]先生或者[李娜]。"),
        ("zh", "您好，我的訂單還沒有收到，請聯絡[陳志豪]。"),
        ("ja", "[長谷部]さんから請求書が届いていません。[佐藤健太]と[マルティネス]に確認してください。"),
        ("ko", "주문한 상품이 아직 도착하지 않았습니다. [최지훈] 고객님께 환불해 주세요."),
        ("ar", "لم يصل الطلب حتى اليوم. اتصل مع [الزهراني] أو [فاطمة] من فضلك"),
        ("hi", "मेरा ऑर्डर अभी तक नहीं आया। कृपया [राहुल] [त्रिवेदी] को फोन करें"),
        ("ru", "Моя посылка не пришла. [Медведев] уже оплатил счёт, и мы написали [Воронцову]."),
        ("fr", "Mon colis n'est jamais arrivé. [Sarkozy] a signé, et j'ai demandé à [dupont] un remboursement."),
        ("tr", "[Karabulut] dedi ki siparişim gelmedi. Lütfen [mehmet] ile konuşun."),
    ],
)
def test_unknown_names_go_and_the_rest_stays_in_each_language(convert, language, message):
    plain = re.sub(r"[][]", "", message)
    made = re.fullmatch(pattern_for(message), convert(plain, language))
    assert made
    for real, stand_in in zip(re.findall(r"\[(.*?)]", message), made.groups(), strict=True):
        assert real not in made[0]
        assert scripts_of(stand_in) == scripts_of(real)


@pytest.mark.parametrize(
    ("language", "message", "name"),
    [
        ("sw", "Tafadhali mpigie wanjiru kesho", "wanjiru"),
        ("ka", "ამანათი არ მოსულა დაურეკეთ გიორგის", "გიორგი"),
        ("th", "ผมชื่อสมชายยังไม่ได้รับสินค้า", "สมชาย"),
    ],
)
def test_a_language_without_a_word_list_fails_safe(convert, language, message, name):
    made = convert(message, language)
    assert name not in made
    assert scripts_of(made) == scripts_of(message)


def test_a_word_gets_one_stand_in_of_its_shape_and_case(convert):
    made = convert("the zorblat is wet, the ZORBLAT is late, and the Zorblat box has no quixnel")
    lower, upper, title, other = re.fullmatch(
        r"the ([a-z]{7}) is wet, the (\w+) is late, and the (\w+) box has no ([a-z]{7})", made
    ).groups()
    assert (upper, title) == (lower.upper(), lower.title())
    assert len({lower, other, "zorblat", "quixnel"}) == 4
    assert sum(map(len, convert.template.other_pii)) == 4


def test_a_town_gets_a_town_that_no_listed_person_is_called(convert):
    english = {name for _, _, name, country, _ in Places.land_coords if country in ("GB", "US")}
    assert convert("we moved to Leeds").removeprefix("we moved to ") in english - {"Leeds"}
    town = convert("wir wohnen in Kassel", "de").removeprefix("wir wohnen in ")
    assert town in set(GermanAddresses.cities) - {"Kassel"}
    assert town not in convert("wir wohnen in Kassel", "de", names=[f"Uwe {town}"])


def test_annotated_places_and_firms_get_their_like(tmp_path):
    record = {"text": "Ada of Zorbtek left Los Quixos", "label": [[0, 3, "PER"], [7, 14, "ORG"], [20, 30, "LOC"]]}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    (template,) = made_from(tmp_path / "a.jsonl", tmp_path)
    firm, town = re.fullmatch(r"Bo of (\w+) left (\w+)", template.fill("Bo")).groups()
    assert firm in (ROOT / "data" / "message_words.toml").read_text(encoding="utf-8")
    assert town in {name for _, _, name, _, _ in Places.land_coords}


@pytest.mark.parametrize("value", ["BO-1234", "LUND-1234", "3 Lund 2020", "14 Lund Road", "lund@example.com"])
def test_a_name_inside_an_identifier_goes(convert, value):
    assert not re.search(r"(?i)\b(bo|lund)\b", convert(f"Bo Lund sent {value} today"))
