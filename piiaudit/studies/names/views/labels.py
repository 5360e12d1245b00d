"""The labels that maskers give, in plain words."""

from piiaudit.studies.names.results.explanations import NOTHING, PART_AS_PERSON

_LABELS = {
    NOTHING: "nothing at all",
    PART_AS_PERSON: "a person, in part",
    **dict.fromkeys(("LOCATION", "LOC", "GPE", "FAC", "ADDRESS", "Address"), "a place"),
    **dict.fromkeys(("ORGANIZATION", "ORG", "Organization"), "an organisation"),
    **dict.fromkeys(("NRP", "NORP"), "a nationality or religion"),
    **dict.fromkeys(("DATE_TIME", "DATE", "Date"), "a date"),
    "MISC": "another proper noun",
}


def label_in_words(label: str) -> str:
    return _LABELS.get(label, label)
