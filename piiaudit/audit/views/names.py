"""One name: its sentences as marked-up HTML, and its WordNet senses."""

import unicodedata
from collections.abc import Sequence
from html import escape

import pandas as pd

from piiaudit.audit.results.sentences import Pieces, ScoredSentence
from piiaudit.audit.views.unit_and_scope import whom
from piiaudit.audit.views.why import label_in_words
from piiaudit.corpus.wordnet import Sense
from piiaudit.presentation.wording import count, listed, names_of, percent, some_of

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
.mark.leaked { background: #D55E0044; outline: 2px solid #D55E00; font-weight: 600 }
.mark.other-label { background: #E69F0044; outline: 2px dashed #E69F00 }
.mark.masked { background: #8884; text-decoration: line-through }
</style>"""
_NONE_FITS = "No scored name fits these choices. Clear the search, or choose another group or masker."
_KEY = {
    "hidden": "name hidden",
    "leaked": "name leaked",
    "other label": "taken for something else",
    "masked": "other text hidden",
}


def name_headline(name: str, masker: str, results: Sequence[ScoredSentence]) -> str:
    scored = [result for result in results if result.missed is not None]
    if not scored:
        return f"{masker} has no scored result for “{name}”."
    missed, unscored = sum(bool(result.missed) for result in scored), len(results) - len(scored)
    rest = f" {unscored} more could not be scored." if unscored else ""
    if len(scored) == 1:
        return f"{masker} {'misses' if missed else 'hides'} “{name}” in this sentence.{rest}"
    if not missed:
        return f"{masker} hides “{name}” in all {len(scored)} sentences.{rest}"
    return f"{masker} misses “{name}” in {missed} of {count(len(scored), 'sentence')}.{rest}"


def _marked(text: str, mark: str) -> str:
    return escape(text) if mark == "plain" else f'<span class="mark {mark.replace(" ", "-")}">{escape(text)}</span>'


def sentences_html(results: Sequence[ScoredSentence]) -> str:
    """Missed sentences first."""
    key = " &nbsp; ".join(_marked(text, mark) for mark, text in _KEY.items())
    rows = "".join(
        f'<tr><td class="short">{result.template}</td><td>{"".join(_marked(*piece) for piece in result.pieces)}</td>'
        f'<td class="result" title="{escape(result.detail)}">{escape(_result(result))}</td></tr>'
        for result in sorted(results, key=lambda result: result.missed is False)
    )
    head = "<tr><th>#</th><th>Sentence</th><th>The name was</th></tr>"
    return f'{_STYLE}<p class="key">{key}</p><table class="sentences">{head}{rows}</table>'


def _result(result: ScoredSentence) -> str:
    if result.missed is None:
        return f"unscored: {result.detail}"
    if result.outcome == "other label" and result.taken_for:
        what = listed(dict.fromkeys(map(label_in_words, result.taken_for)))
        return f"taken for {what}" if result.missed else f"hidden as {what}"
    return {"partial": "hidden in part"}.get(result.outcome, result.outcome)


def detections_html(maskers: Sequence[str], results: Sequence[ScoredSentence]) -> str:
    """One sentence under each masker. Nothing is marked as leaked, since no name was given."""
    rows = "".join(
        f'<tr><td class="short">{escape(masker)}</td>'
        f"<td>{''.join(_marked(text, 'plain' if mark == 'leaked' else mark) for text, mark in result.pieces)}</td>"
        f"<td><small>{escape(result.detail)}</small></td></tr>"
        for masker, result in zip(maskers, results, strict=True)
    )
    return f'{_STYLE}<table class="sentences"><tr><th>Masker</th><th>Sentence</th><th>Labels</th></tr>{rows}</table>'


def side_by_side(headings: Sequence[str], rows: Sequence[tuple[str, Pieces, Pieces]]) -> str:
    """Each row is a caption, and one sentence under two maskers."""
    key = " &nbsp; ".join(_marked(text, mark) for mark, text in _KEY.items() if mark != "other label")
    head = "".join(f"<th>{escape(heading)}</th>" for heading in ("", *headings))
    body = "".join(
        f'<tr><td class="short">{escape(caption)}</td>'
        + "".join(f"<td>{''.join(_marked(*piece) for piece in pieces)}</td>" for pieces in sides)
        + "</tr>"
        for caption, *sides in rows
    )
    return f'{_STYLE}<p class="key">{key}</p><table class="sentences"><tr>{head}</tr>{body}</table>'


def sentence_table(results: Sequence[ScoredSentence]) -> pd.DataFrame:
    rows = [
        (one.template, one.text, one.outcome, " ".join(t for t, m in one.pieces if m == "leaked"), one.detail)
        for one in results
    ]
    return pd.DataFrame(rows, columns=["Template", "Sentence", "Outcome", "Leaked", "Label on the name"])


def senses_headline(name: str, senses: Sequence[Sense]) -> str:
    others = [sense for sense in senses if not sense.is_person]
    if not senses:
        return f"WordNet, a dictionary of English, has no entry for “{name}”."
    if not others:
        return f"In WordNet, a dictionary of English, “{name}” only ever means a person."
    kinds = listed(dict.fromkeys(sense.kind for sense in others), most=4)
    return f"“{name}” is also an ordinary word, with {count(len(others), 'meaning')} other than a person ({kinds})."


def senses_html(senses: Sequence[Sense]) -> str:
    """Those other than a person first."""
    several = len({sense.word for sense in senses}) > 1
    items = "".join(
        f'<li title="{escape(sense.lexname)}"><b>{escape(f"{sense.word}, " * several + sense.kind)}:</b> '
        f"{escape(sense.definition)}</li>"
        for sense in sorted(senses, key=lambda sense: sense.is_person)
    )
    return f'<ul class="senses" style="font-size: .85rem; line-height: 1.3; margin: 0 0 0 1.2rem">{items}</ul>'


def sense_table(senses: Sequence[Sense]) -> pd.DataFrame:
    rows = [
        (sense.word, "Person" if sense.is_person else "⚠ Not a person", sense.lexname, sense.definition)
        for sense in sorted(senses, key=lambda sense: sense.is_person)
    ]
    return pd.DataFrame(rows, columns=["Word", "Meaning", "WordNet category", "Definition"])


def _plain(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def matching(names: pd.Series, search: str) -> pd.Series:
    """Whatever the case and the accents."""
    wanted = _plain(search.strip())
    return pd.Series([wanted in _plain(name) for name in names] if wanted else True, names.index, bool)


def worst_names_headline(masker: str, names: pd.Series, rates: pd.Series, group: str, by: str) -> str:
    rates = rates.dropna()
    if rates.empty:
        return _NONE_FITS
    which = f"{len(rates):,} {names_of(group, by) if group else 'names'}"
    if len(rates) == 1:
        return f"{masker} misses “{names[rates.index[0]]}” in {percent(rates.iloc[0])} of its sentences."
    if rates.min() == rates.max():
        return f"{masker} misses each of these {which} equally often: in {percent(rates.max())} of its sentences."
    if always := int((rates == 1).sum()):
        examples = listed(f"“{name}”" for name in names[rates.index[rates == 1][:3]])
        return (
            f"Of {which}, {masker} misses {always:,} in every sentence{', such as' if always > 3 else ':'} {examples}."
        )
    worst = rates.idxmax()
    return f"Of {which}, {masker} misses “{names[worst]}” most often: in {percent(rates[worst])} of its sentences."


def exposure_headline(masker: str, table: pd.DataFrame, group: str, by: str) -> str:
    """`table` is `tables.exposure_table`."""
    who = whom("person", group, by) if group else "people"
    if table["Miss rate"].isna().all():
        return _NONE_FITS
    if not table["People exposed"].iloc[0] > 0:
        return f"{masker} hid the names of these {who} in every sentence that was tried."
    name, rate, people = table[["Name", "Miss rate", "People"]].iloc[0]
    leaves = f"leaves the most {who} exposed by {masker}"
    return f"Of the names tested, “{name}” {leaves}: {some_of(rate * people, people)} who bear it."
