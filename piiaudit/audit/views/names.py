"""Shows single names: their sentences as marked-up HTML, their WordNet senses, and those missed most."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple

import pandas as pd

from piiaudit.audit.results.sentences import Pieces, ScoredSentence, passages
from piiaudit.audit.views.unit_and_scope import group_phrase
from piiaudit.audit.views.why import label_in_words
from piiaudit.corpus.wordnet import Sense
from piiaudit.presentation.wording import count, listed, listed_in_quotes, names_of, percent, some_of

# Each mark has its own line style too, so that colour is never the only cue.
_STYLE = """<style>
.sentences { border-collapse: collapse; width: 100%; font-size: .9rem }
.sentences td, .sentences th { padding: .25rem .5rem; text-align: left; border-bottom: 1px solid #8884 }
.sentences td { white-space: pre-wrap; overflow-wrap: anywhere }
.sentences td.short { white-space: nowrap }
.sentences td.result { overflow-wrap: break-word; min-width: 7.5rem }
.key { font-size: .8rem; margin: 0 0 .3rem }
.mark { padding: 0 .2em; border-radius: .2em }
.mark.hidden { background: #009E7344; text-decoration: line-through }
.mark.leaked { background: #D55E0044; border: 2px solid #D55E00; font-weight: 600 }
.mark.other-label { background: #E69F0044; border: 2px dashed #E69F00 }
.mark.masked { background: #8884; text-decoration: line-through }
.mark.unscored { border: 2px dotted #888 }
.mark.other-hidden { background: #0072B233; text-decoration: line-through; font-style: italic }
.mark.other-visible { background: #CC79A744; border-bottom: 3px double #CC79A7; font-style: italic }
.sentences summary { cursor: pointer; opacity: .7; font-size: .8rem }
.sentences td.label { overflow-wrap: anywhere; min-width: 3.5rem; max-width: 9rem }
</style>"""
_MOST_EXAMPLES = 3
_NONE_FITS = "No scored name fits these choices. Clear the search, or choose another group or masker."
_LEGEND = {
    "hidden": "name hidden",
    "leaked": "name visible",
    "other label": "taken for something else",
    "masked": "other text hidden",
    "other hidden": "someone else, hidden",
    "other visible": "someone else, visible",
    "unscored": "name not scored",
}
# These are in the legend only where the text has them.
_RARER_MARKS = ("other hidden", "other visible", "unscored")
_BRACKETS = {"hidden": "[{}]", "masked": "[{}]", "other hidden": "[{}]", "other label": "({})"}


def name_headline(name: str, masker: str, results: Sequence[ScoredSentence]) -> str:
    """Say in how many of its sentences the masker misses a name."""
    scored = [sentence for sentence in results if sentence.missed is not None]
    if not scored:
        return f"{masker} has no scored result for “{name}”."
    missed = sum(1 for sentence in scored if sentence.missed)
    if len(scored) == 1:
        verb = "misses" if missed else "hides"
        headline = f"{masker} {verb} “{name}” in this sentence."
    elif missed:
        headline = f"{masker} misses “{name}” in {missed} of {count(len(scored), 'sentence')}."
    else:
        headline = f"{masker} hides “{name}” in all {len(scored)} sentences."
    unscored = len(results) - len(scored)
    if unscored:
        headline += f" {unscored} more could not be scored."
    return headline


def headline_of_maskers(name: str, by_masker: Mapping[str, Sequence[ScoredSentence]]) -> str:
    """Do as `name_headline` does, for any number of maskers that were given the same sentences."""
    if len(by_masker) == 1:
        return name_headline(name, *next(iter(by_masker.items())))
    total = max(map(len, by_masker.values()))
    if total > 1:
        clauses = [f"by {masker} in {_misses(results)}" for masker, results in by_masker.items()]
        return f"Of {total} sentences, “{name}” is missed {listed(clauses, len(clauses))}."
    words = {True: "missed", False: "hidden", None: "left without a usable answer"}
    maskers: dict[str, list[str]] = {}
    for masker, (sentence,) in by_masker.items():
        maskers.setdefault(words[sentence.missed], []).append(masker)
    clauses = [f"{outcome} by {listed(titles, len(titles))}" for outcome, titles in maskers.items()]
    return f"In this sentence, “{name}” is {', and '.join(clauses)}."


def _misses(results: Sequence[ScoredSentence]) -> str:
    missed = sum(1 for sentence in results if sentence.missed)
    unscored = sum(1 for sentence in results if sentence.missed is None)
    return f"{missed or 'none'} (with {unscored} unscored)" if unscored else str(missed or "none")


def maskers_side_by_side(by_masker: Mapping[str, Sequence[ScoredSentence]]) -> str:
    """Show the same sentences under each masker. Those on which the maskers differ come first, then the misses."""

    def interest(sentences: Sequence[ScoredSentence]) -> tuple[bool, bool]:
        outcomes = {sentence.missed for sentence in sentences}
        return len(outcomes) == 1, outcomes == {False}

    rows = sorted(zip(*by_masker.values(), strict=True), key=interest)
    return side_by_side(list(by_masker), [(sentences[0].label, cells_of(sentences)) for sentences in rows])


def _piece_html(text: str, mark: str) -> str:
    if mark == "plain":
        return escape(text)
    css_class = mark.replace(" ", "-")
    return f'<span class="mark {css_class}">{escape(text)}</span>'


def _sentence_html(pieces: Iterable[tuple[str, str]]) -> str:
    return "".join(_piece_html(text, mark) for text, mark in pieces)


def _legend_html(present: Collection[str]) -> str:
    marks = [mark for mark in _LEGEND if mark in present or mark not in _RARER_MARKS]
    examples = " &nbsp; ".join(_piece_html(_LEGEND[mark], mark) for mark in marks)
    return f'<p class="key">{examples}</p>'


def _table_html(headings: Iterable[str], rows: Iterable[str]) -> str:
    """Return a table of sentences. Each of `rows` is the HTML of one row's cells."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{cells}</tr>" for cells in rows)
    return f'<table class="sentences"><tr>{head}</tr>{body}</table>'


def _passages_html(pieces: Pieces) -> str:
    """Show a text by the passages round its names, and the whole of a long one at a click."""
    shown = passages(pieces)
    if shown == pieces:
        return _sentence_html(pieces)
    length = sum(len(text) for text, _ in pieces)
    summary = f"<summary>Read the whole text ({length:,} characters)</summary>"
    return f"{_sentence_html(shown)}<details>{summary}{_sentence_html(pieces)}</details>"


def sentences_html(results: Sequence[ScoredSentence], *, as_written: bool = False) -> str:
    """Show the texts that name a person, with what was hidden and what leaked. Those that hid the name come last."""
    rows = [
        f'<td class="{"label" if as_written else "short"}">{escape(sentence.label)}</td>'
        f"<td>{_passages_html(sentence.pieces)}</td>"
        f'<td class="result" title="{escape(sentence.detail)}">{escape(outcome_in_words(sentence))}</td>'
        for sentence in sorted(results, key=lambda sentence: sentence.missed is False)
    ]
    present = {mark for sentence in results for _, mark in sentence.pieces}
    if not present:  # the text is withheld
        return _STYLE + _table_html(["Message", "", "The name was"], rows)
    legend = _legend_html(present)
    headings = ["Message", "Text"] if as_written else ["#", "Sentence"]
    return _STYLE + legend + _table_html([*headings, "The name was"], rows)


def bracketed(sentence: ScoredSentence) -> str:
    """Write a text's passages plainly, with [brackets] round what is hidden, and (these) for another label."""
    return "".join(_BRACKETS.get(mark, "{}").format(text) for text, mark in passages(sentence.pieces))


def outcome_in_words(sentence: ScoredSentence) -> str:
    """Say what became of the name, as in "taken for a place"."""
    if sentence.missed is None:
        return f"unscored: {sentence.detail}"
    if sentence.outcome == "other label" and sentence.taken_for:
        labels = listed(dict.fromkeys(label_in_words(label) for label in sentence.taken_for))
        return f"taken for {labels}" if sentence.missed else f"hidden as {labels}"
    if sentence.outcome == "partial":
        return "partly visible"
    return "visible" if sentence.outcome == "leaked" else sentence.outcome


def detections_html(maskers: Sequence[str], results: Sequence[ScoredSentence]) -> str:
    """Show one sentence under each masker. Nothing is marked as leaked, since no name was given."""
    rows = []
    for masker, sentence in zip(maskers, results, strict=True):
        pieces = [(text, "plain" if mark == "leaked" else mark) for text, mark in sentence.pieces]
        rows.append(
            f'<td class="short">{escape(masker)}</td>'
            f"<td>{_sentence_html(pieces)}</td>"
            f"<td><small>{escape(sentence.detail)}</small></td>"
        )
    return _STYLE + _table_html(["Masker", "Sentence", "Labels"], rows)


def side_by_side(headings: Sequence[str], rows: Sequence[tuple[str, Sequence[Pieces]]]) -> str:
    """Show sentences under several maskers side by side. Each row is a caption, and the sentence under each masker."""
    html_rows = [
        f'<td class="short">{escape(caption)}</td>' + "".join(f"<td>{_passages_html(pieces)}</td>" for pieces in cells)
        for caption, cells in rows
    ]
    present = {mark for _, cells in rows for pieces in cells for _, mark in pieces}
    return _STYLE + _legend_html(present) + _table_html(["", *headings], html_rows)


def cells_of(results: Sequence[ScoredSentence]) -> list[Pieces]:
    """Return one sentence under each masker, for `side_by_side`. Where its text is withheld, it has the outcome."""
    return [sentence.pieces or ((outcome_in_words(sentence), "plain"),) for sentence in results]


def sentence_table(results: Sequence[ScoredSentence]) -> pd.DataFrame:
    """Lay a name's sentences out as plain text, with the parts of the name that leaked."""
    rows = []
    for sentence in results:
        leaked = " ".join(text for text, mark in sentence.pieces if mark == "leaked")
        rows.append((sentence.label, sentence.text, sentence.outcome, leaked, sentence.detail))
    return pd.DataFrame(rows, columns=["Template", "Sentence", "Outcome", "Leaked", "Label on the name"])


def message_table(results: Sequence[ScoredSentence]) -> pd.DataFrame:
    """Lay out what became of a name in each real message, with nothing that could quote the message."""
    rows = [(case.label, case.outcome, "" if case.missed is None else case.detail) for case in results]
    return pd.DataFrame(rows, columns=["Message", "Outcome", "Label on the name"])


def senses_headline(name: str, senses: Sequence[Sense]) -> str:
    """Say whether WordNet knows a name as an ordinary word too."""
    others = [sense for sense in senses if not sense.is_person]
    if not senses:
        return f"WordNet, a dictionary of English, has no entry for “{name}”."
    if not others:
        return f"In WordNet, a dictionary of English, “{name}” only ever means a person."
    headwords = list(dict.fromkeys(sense.headword for sense in others))
    meanings = count(len(others), "meaning")
    if headwords == [name.lower()]:
        return f"“{name}” is also an ordinary word. WordNet, a dictionary, gives it {meanings} other than a person."
    return (
        f"“{name}” can be read as {listed_in_quotes(headwords)}. So WordNet, a dictionary, gives it {meanings} other "
        "than a person."
    )


def senses_html(senses: Sequence[Sense]) -> str:
    """List a name's WordNet senses, those other than a person first."""
    needs_headwords = any(sense.is_of_another_form for sense in senses) or len({sense.word for sense in senses}) > 1
    items = ""
    for sense in sorted(senses, key=lambda sense: sense.is_person):
        label = f"“{sense.headword}”, {sense.kind}" if needs_headwords else sense.kind
        items += f'<li title="{escape(sense.lexname)}"><b>{escape(label)}:</b> {escape(sense.definition)}</li>'
    return f'<ul class="senses" style="font-size: .85rem; line-height: 1.3; margin: 0 0 0 1.2rem">{items}</ul>'


def sense_table(senses: Sequence[Sense]) -> pd.DataFrame:
    """Lay a name's WordNet senses out as a table, those other than a person first."""
    rows = [
        (sense.headword, "Person" if sense.is_person else "⚠ Not a person", sense.lexname, sense.definition)
        for sense in sorted(senses, key=lambda sense: sense.is_person)
    ]
    return pd.DataFrame(rows, columns=["Word looked up", "Meaning", "WordNet category", "Definition"])


def _without_case_and_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def matches_search(names: pd.Series, search: str) -> pd.Series:
    """Tell for each name whether it holds the search text, whatever the case and the accents."""
    wanted = _without_case_and_accents(search.strip())
    if not wanted:
        return pd.Series(True, index=names.index, dtype=bool)
    return pd.Series([wanted in _without_case_and_accents(name) for name in names], index=names.index, dtype=bool)


class NameFilter(NamedTuple):
    """What the user has asked of the list of names. `group` is "" for all groups."""

    by: str
    group: str = ""
    search: str = ""
    only_ordinary_words: bool = False
    least_first: bool = False

    @property
    def conditions(self) -> str:
        """The words that follow "names", as in " that contain “an”". They are empty if all names are listed."""
        conditions = []
        if self.search.strip():
            conditions.append(f"contain “{self.search.strip()}”")
        if self.only_ordinary_words:
            conditions.append("are also ordinary words")
        return f" that {listed(conditions)}" if conditions else ""


def names_headline(masker: str, names: pd.Series, rates: pd.Series, wanted: NameFilter) -> str:
    """Say which of the listed names the masker misses most often, or least often if those come first."""
    rates = rates.dropna()
    if rates.empty:
        return _NONE_FITS
    if len(rates) == 1:
        return f"{masker} misses “{names[rates.index[0]]}” in {percent(rates.iloc[0])} of its sentences."
    noun = names_of(wanted.group, wanted.by) if wanted.group else "names"
    selection = f"{len(rates):,} {noun}{wanted.conditions}"
    if rates.min() == rates.max():
        return f"{masker} misses each of the {selection} in {percent(rates.max())} of its sentences."

    extreme = rates.index[rates == (0 if wanted.least_first else 1)]
    if extreme.empty:
        row, how_often = (rates.idxmin(), "least") if wanted.least_first else (rates.idxmax(), "most")
        return (
            f"Of the {selection}, {masker} misses “{names[row]}” {how_often} often: in {percent(rates[row])} of its "
            "sentences."
        )
    finding = (
        f"Of the {selection}, {masker} {'hides' if wanted.least_first else 'misses'} {len(extreme):,} in every sentence"
    )
    examples = listed_in_quotes(names[extreme[:_MOST_EXAMPLES]])
    return f"{finding}, such as {examples}." if len(extreme) > _MOST_EXAMPLES else f"{finding}: {examples}."


def missed_people_headline(masker: str, table: pd.DataFrame, wanted: NameFilter) -> str:
    """Say under which listed name most people are missed, or fewest. `table` is from `tables.missed_people_table`."""
    table = table.dropna(subset="Miss rate")
    if table.empty:
        return _NONE_FITS
    people = group_phrase("person", wanted.group, wanted.by) if wanted.group else "people"
    selection = f"the tested names{wanted.conditions}"
    if not table["Miss rate"].any():
        return f"Among {people}, {masker} hid {selection} in every sentence."
    row, amount = (table.iloc[-1], "fewest") if wanted.least_first else (table.iloc[0], "most")
    missed = some_of(row["Miss rate"] * row["People"], row["People"])
    return f"Of {selection}, {masker} misses the {amount} {people} under “{row['Name']}”: {missed} who have that name."
