"""Says how a model that was trained for a fix does on real text, and what it may give away."""

from piiaudit.audit.validation_record import RealTextRates, RealTextResult
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.wording import count, percent

MAY_REMEMBER = (
    "A model that is trained on real messages may remember names and other words from them. Store and share it as you "
    "would the messages."
)


def real_text_sentence(result: RealTextResult | None) -> str:
    """Give the model's figures on real labelled text, next to the audited masker's."""
    if result is None:
        return (
            "The trained model was not tested on labelled real text, as none was at hand. Such a model does better on "
            "templates than on real text, so test it on your own text before you rely on it."
        )
    sentence = (
        f"The trained model was also tested on real text that it never saw: {result.text}, with "
        f"{count(result.names, 'name')}. There it {_rates_phrase(result.model)}. "
    )
    if result.audited is None:
        sentence += "The audited masker could not be run on that text here, so there is nothing to compare with."
    else:
        sentence += f"On the same text, {plain_masker_names(result.audited_title)} {_rates_phrase(result.audited)}."
    if result.is_clearly_worse:
        sentence += " The model does too badly there to be recommended."
    return sentence


def _rates_phrase(rates: RealTextRates) -> str:
    return f"misses {percent(rates.fnr)} of the names and hides {percent(rates.over_masking)} of the other text"
