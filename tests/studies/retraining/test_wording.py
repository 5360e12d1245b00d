import pandas as pd

from piiaudit.studies.retraining.results import TradeOff
from piiaudit.studies.retraining.wording import finding


def test_models_that_learnt_nothing_say_nothing_about_the_copies():
    measures = pd.DataFrame({"measure": ["chosen_recall", "held_out_recall"], "change": 0.0})
    sets = pd.DataFrame({"model": ["masker", "without", "with"], "recall": [0.8, 0.0, 0.0]})
    assert "cannot be judged" in finding(None, TradeOff(measures, sets, pd.DataFrame(), {}))
