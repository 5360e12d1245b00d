"""Which of a user's values may be shared, and which are people."""

import pandas as pd
import pytest

from piiaudit.inputs.harmless import is_full_name, is_harmless
from piiaudit.inputs.names.personal_columns import identifies_people
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.paths import BUILT_IN
from piiaudit.presentation.numbering import is_harmless_id

FULL_NAMES = [
    ("Sarah Smith", "John Miller"),
    ("Adaeze Okoro", "Chinedu Nwosu"),
    ("Zorvina Quellmark", "Tavrek Olundi"),
    ("Nguyễn Thị Lan", "Joris van der Hof"),
    ("OKAFOR, ADA", "WONG, SARA"),
    ("Ксорина Велмарова", "Иван Петров"),
    ("王小翎", "김소람"),
    ("محمد قلمار", "فاطمة زرفين"),
    ("Hope Baker", "Will Page"),
]


def test_ordinary_labels_are_harmless():
    labels = """Black; female; F; Nigeria; NG; Group A; billing; White British; Black or African American; Asian Indian
        ; North West; Sri Lanka; New York; Georgia; 18-24; 65+; 1970-1979; $25,000 to $49,999; Tier 2; Q1; Women's
        ; Human Resources; Customer Care; Team North; high priority; damaged shoes; Rechnung; livraison; weiblich; 女性
        ; Non-Hispanic White; Prefer not to say; order_status; TechnicalSupport; Côte d'Ivoire; Sub-Saharan Africa
        ; White Irish; West Africa; Two or More Races; Gypsy or Irish Traveller; Kannada; Deutsch; 日本語; de; pt-BR
        ; en_US; GBR; Supply Chain; Paediatrics; Ethnicity (self-reported)"""
    assert [label for label in map(str.strip, labels.split(";")) if not is_harmless(label)] == []


def test_every_country_and_region_of_the_built_in_sets_is_harmless():
    places = pd.read_csv(BUILT_IN / "countries.csv", keep_default_na=False).stack()
    assert [place for place in places if not is_harmless(place)] == []


def test_the_names_of_stock_models_are_harmless():
    specs = """presidio:en_core_web_lg presidio:de_core_news_sm spacy:xx_ent_wiki_sm hf:dslim/bert-base-NER aws azure
        hf:openai/privacy-filter gliner:urchade/gliner_multi_pii-v1 llm:gpt-4.1-mini llm:llama3.2 xlm-roberta-large
        python:my_masker:detect python:tests.toy_maskers:biased python:src.privacy.scrubber:anonymize"""
    assert [spec for spec in specs.split() if not is_harmless_id(spec)] == []
    named = ["Gemma Small.csv", "bert_brown.xlsx", "hf:okoro/ner", "python:baker_rules:mask", "will_may.csv"]
    assert list(filter(is_harmless_id, named)) == []


def test_whatever_could_point_at_somebody_is_not():
    values = """Team Haugland; Complaint about Qarilo Qatuna; Complaint about White; zq@kelpmail.test; Okoro; sarah
        ; Baker; Hope Green; Summer Day; Christian White; jordan black; Blessing Sunday; Mr White; dr green; J. White
        ; Jürgen; Giuseppe; Wei; Сергей; 王小翎; Team_Haugland; TeamOkafor; 12 High Street; EC1A 1BB; E1234; 555-1234
        ; 02.03.1984; +44 20 7946 0018; www.team.com; Zo%C3%AB; li; BEN; India White; Georgia Brown; Jordan Welsh"""
    full_names = [name for pair in FULL_NAMES for name in pair]
    assert [value for value in [*map(str.strip, values.split(";")), *full_names] if is_harmless(value)] == []


def test_a_label_is_no_full_name():
    labels = ["White British", "Sri Lanka", "Team Haugland", "Zendrix Pro", "خدمة العملاء", "配送問題", "broken lamp"]
    assert list(filter(is_full_name, labels)) == []


@pytest.mark.parametrize("people", FULL_NAMES)
def test_a_column_of_people_is_known_whatever_their_origin(people):
    table = pd.DataFrame({"name": ["Aua", "Aub"] * 3, "queue": people * 3, "City": people * 3})
    assert identifies_people(table, "queue") == "people's names"
    assert identifies_people(table, "City") is None
    metadata = MessageMetadata(table[["queue"]], None)
    assert (list(metadata.people_columns), metadata.split) == (["queue"], [])


def test_the_values_of_a_kept_column_are_checked_one_by_one():
    queue = ["billing", "Team Haugland", "returns", "zq@kelpmail.test", "Team Haugland"]
    metadata = MessageMetadata(pd.DataFrame({"queue": queue, "Haugland type": ["A", "B", "A", "B", "A"]}), None)
    kinds = metadata.all_kinds(5)
    assert kinds == [metadata.kinds(row) for row in range(5)]
    assert [dict(kind)["queue"] for kind in kinds] == ["billing", "Value 1", "returns", "Value 2", "Value 1"]
    assert kinds[0][1] == ("Kept column 2", "A")
    assert "“Value 1” is that of message 2, “Value 2” is that of message 4" in metadata.notes[0]
    assert "Haugland" not in " ".join(metadata.notes)
