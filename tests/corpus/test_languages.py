from pathlib import Path

import pandas as pd
import pytest

from piiaudit.corpus import languages

TEXTS = pd.read_csv(Path(__file__).parents[1] / "cases/messages/japanese-with-number.csv")["body"].tolist()
ENGLISH = TEXTS[:-1]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (TEXTS[-1], "ja"),
        ("注文番号12345の商品がまだ届いていません。", "ja"),
        ("주문번호 2026-0312-77이 아직 안 왔어요", "ko"),
        ("Заказ 12345 до сих пор не пришёл, помогите", "ru"),
        ("12345", "en"),
        ("ok ¯\\_(ツ)_/¯", "en"),
    ],
)
def test_a_text_in_another_script_is_not_taken_for_the_language_of_the_rest(text, code):
    assert languages.identify([*ENGLISH * 20, text]) == ["en"] * 120 + [code]


def test_a_short_text_takes_the_language_of_the_others_in_its_script():
    assert languages.identify([*TEXTS, "田中太郎 12345", "ok"])[-2:] == ["ja", "en"]
