"""Explains the workbook's headings. Programs read the headings themselves, so those stay short and fixed."""

from collections.abc import Mapping

import pandas as pd

from piiaudit.audit.results import word_meanings
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.presentation.wording import TERMS

_MEANINGS = {
    "masker": "The masker that the row is about.",
    "against": "The masker that it is compared with.",
    "verdict": "Pass, fail or not enough evidence, by the policy on the sheet Record.",
    "finding": "The masker's result in words.",
    "notes": "What could change how the verdict is read.",
    "fnr": f"{TERMS['fnr']} 0.25 is 25%.",
    "over_masking": TERMS["over-masking"],
    "low": "The lower end of the 95% interval.",
    "high": "The upper end of the 95% interval.",
    "by": "What the groups are formed by. Empty for all together.",
    "group": "The group that the names are associated with, or that the people are in.",
    "names": "How many names, or people, were tested.",
    "people": "How many people there are in the whole table.",
    "scored": "Cases with an answer that could be scored. A case is one name in one text.",
    "missed": "Cases in which the name was not fully hidden.",
    "unscored": "Cases without a usable answer. They count as neither hidden nor missed.",
    "small": f"Whether the group is under the minimum size. {TERMS['min group']}",
    "check": "What is held against a limit. That may be one part of the audit, such as a language.",
    "found": "The figure that was measured.",
    "interval": (
        "Where the true figure very likely lies. There is a 95% chance that all these intervals are right at once."
    ),
    "limit": "What the policy allows.",
    "result": (
        "Whether the whole interval is within the limit, over it, or neither. A small part counts only if it is over."
    ),
    "gap": "The largest difference between two groups' miss rates. 0.05 is 5 points.",
    "fned": TERMS["fned"],
    "level": TERMS["level"],
    "p": f"{TERMS['p']} Adjusted for the number of pairs.",
    "name_test_p": f"Of the test across names or people, on which to rely. {TERMS['p']}",
    "welch_statistic": "How far apart the groups are, relative to the spread within them (Welch).",
    "widest_pair_t": "The clearest gap between two groups, in standard errors.",
    "friedman_statistic": "How consistently the groups keep their order from template to template (Friedman).",
    "friedman_p": f"Of the test across templates. {TERMS['p']}",
    "wilcoxon_statistic": "The rank sum of the test across templates for two groups (Wilcoxon).",
    "wilcoxon_p": f"Of the test across templates. {TERMS['p']}",
    "a": "The first group of a pair.",
    "b": "The second group of a pair.",
    "difference": "The first one's figure less the second's. 0.05 is 5 points.",
    "template": "The template's number.",
    "templates": "How many templates are of this kind.",
    "text": "The template. A long one is given by the passages round its slots.",
    "message": "What the message is called in its file.",
    "messages": "How many messages the row counts.",
    "named": "How many listed people the message names.",
    "exposed": "People with some of their name still visible. A name hidden under another label is not.",
    "exposure_unknown": "People who are not known to be still named, but have a message that could not be scored.",
    "still named in": "The messages in which some of the name stays visible.",
    "passage": "The text round the name. [Square brackets] mark what was hidden.",
    "split": "What the kinds of text are told apart by.",
    "kind": "The kind of text.",
    "variant": "Another way of writing the names.",
    "unchanged": "Names that this way of writing leaves as they are.",
    "before": "The figure for the names as written, or before the fix.",
    "after": "The figure for the names written this way, or after the fix.",
    "change": "After less before. 0.05 is 5 points.",
    "measure": "Which figure the row has.",
    "paired": "Cases that both maskers scored.",
    "could_be_luck": "Whether the interval of the difference holds 0.",
    "rule": "A name counts as hidden when it is marked as a person, or under any label.",
    "worst_by": "The grouping of the group that is missed most.",
    "worst_group": "The group with the highest miss rate, of those with the minimum size.",
    "worst_fnr": "That group's miss rate.",
    "cases": "How many cases there are.",
    "messages_a_second": "The speed measured in this audit.",
    "dollars_a_million": "A service's fee for a million messages as long as these.",
    "text_goes_to": "Where the masker sends the text.",
    "input_tokens": "Pieces of text sent to a language model, as its server counted them.",
    "output_tokens": "Pieces of text that it wrote.",
    "prompt": "What a language model was told, a line a row.",
    "name": "The name that was tested.",
    "people missed": "The number of people with the name, times its miss rate, rounded.",
    "miss rate": TERMS["fnr"],
    "sentences": "How many sentences the row counts.",
    "sentence": "What the masker was given.",
    "why it is unscored": "Why the answer could not be scored.",
    "the reply": "What the masker said.",
    "of the group's": "Their share of the group's cases.",
    word_meanings.HEADING.casefold(): "The name's commonest meaning other than a person, in WordNet.",
    "item": "What is on record.",
    "value": "Its value in this audit.",
}


def explain_headings(sheets: Mapping[str, pd.DataFrame], results: AuditResults) -> pd.DataFrame:
    """Return a table with the meaning of every heading on every sheet."""
    # In an audit of names, the sheet Names has a column for each of the user's attributes and for each masker.
    name_columns = dict.fromkeys(results.audit.names.attributes, "The group that the name is associated with.")
    for masker in results.maskers:
        name_columns[masker.title] = "This masker's miss rate for the name. 0.25 is 25%."

    def meaning(sheet: str, heading: str) -> str:
        if sheet == "Names" and results.unit == "name" and heading in name_columns:
            return name_columns[heading]
        return _MEANINGS.get(heading.casefold(), "")

    rows = [(sheet, heading, meaning(sheet, heading)) for sheet, table in sheets.items() for heading in table]
    return pd.DataFrame(rows, columns=["Sheet", "Heading", "Meaning"])
