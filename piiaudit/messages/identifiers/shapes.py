"""This module has the patterns of the identifiers that have a known shape. They are matched against plain text."""

from functools import cache
from typing import NamedTuple

import regex

from piiaudit.messages.identifiers.vocabulary import LETTER, LETTER_OR_DIGIT, YEAR, any_of, months, spelt_digits, words

_START = rf"(?<!{LETTER_OR_DIGIT})"
_END = rf"(?!{LETTER_OR_DIGIT})"
_NAME = r"\p{Lu}[\p{L}\p{M}'’-]{0,40}"
_HOUSE = rf"\d{{1,5}}[a-zA-Z]?(?:[-/]\d{{1,4}}[a-zA-Z]?)?{_END}(?![:.,]\d)"
# The rest of a web address or a path. The punctuation at its end belongs to the sentence.
ADDRESS_TAIL = r"""[^\s\0<>"{}|。，、]*[^\s\0<>"'{}|.,;:!?)\]。，、]"""
AT_SIGN = r"(?i: ?@ ?| ?[(\[{<]at[)\]}>] ?| at )"
DOT = r"(?i:\.| ?[(\[{<]dot[)\]}>] ?| dot )"


class Shape(NamedTuple):
    """A shape is a pattern for one kind of identifier. If it has a group `value`, the rest is only a label.

    The clue is a pattern for RE2 that every text with such an identifier matches. It is far quicker to try.
    """

    kind: str
    pattern: regex.Pattern[str]
    clue: str


def _shape(kind: str, pattern: str, *, clue: str) -> Shape:
    return Shape(kind, regex.compile(pattern), clue)


@cache
def shapes() -> tuple[Shape, ...]:
    """Return all shapes. Where two would overlap, the earlier one wins."""
    return (*_online_shapes(), *_secret_shapes(), *_numeric_shapes(), *_date_shapes(), *_postal_shapes())


def _online_shapes() -> list[Shape]:
    local_part = rf"{_START}(?:{LETTER_OR_DIGIT}|_)(?:{LETTER_OR_DIGIT}|[_.+'-]| dot ){{0,63}}+"
    label = rf"(?:{LETTER_OR_DIGIT}|-)++"
    # In "look at example.com" only the web address is an identifier, so a spelt "at" needs a spelt "dot".
    at_sign = rf"(?! at {label}(?:\.{label})*+(?!{DOT}\w))(?! @\w){AT_SIGN}"
    return [
        _shape("url", rf"(?i:https?://|{_START}(?:[a-z]{{2,5}}://|www\.)){ADDRESS_TAIL}", clue=r"(?i)://|www\."),
        _shape(
            "email",
            rf"{local_part}(?:(?! @ [\d.]+\b){at_sign}{label}(?:{DOT}{label})+|@{LETTER}{label})",
            clue=r"(?i)@|[(\[{<](?:at|dot)[)\]}>]| dot ",
        ),
        _shape("handle", r"(?<=<[@#!])[^\s<>]{2,80}(?=>)|(?<=\[~)[^\s\[\]]{2,80}(?=\])", clue=r"<[@#!]|\[~"),
        _shape("handle", rf"{_START}@(?! ?\d[\d.:]*(?i:[ap]m)?\b) ?\w[\w.-]*\w", clue="@"),
        _shape(
            "path",
            rf"(?<![\w/\\<.:])(?:[A-Za-z]:[\\/]|\\\\\w|~/|/?u/|/{LETTER}[\w.-]*+[/?])(?=[\w\\]){ADDRESS_TAIL}",
            clue=r":[\\/]|\\\\|~/|u/|/[^ ]*[/?]",
        ),
    ]


def _secret_shapes() -> list[Shape]:
    secret, account = any_of(words("secret")), any_of(words("account"))
    any_label = any_of(words("secret", "secret_in_form"))
    label_start = rf"(?:(?<!{LETTER})|(?<=\p{{Ll}})(?=\p{{Lu}}))"  # as in db_password and accessToken too
    quoted = r"""["'“„‘«](?P<value>[^\n\0"“”‘’»]{1,80}?)["'”“’»](?!\w)"""
    bare = r"""(?P<value>\d+(?:[ -]\d+)+\b|[^\s\0"{}]*[^\s\0"{}.,;)])"""
    value = f"(?:{quoted}|{bare})"
    verb = any_of(words("is"))
    remark = rf"(?:{any_of(words('not_a_secret'))}|\p{{Ll}}+(?:ed|ing|ly))[.,;:!?)]*(?:\s|$)"
    unlike_a_word = r"""(?=["'“„‘«]|(?=\S{3})[^\s\0]{0,40}(?:\d|\p{L}[_!#$%*]\p{L}|\p{Ll}\p{Lu}))"""
    link = rf"""(?:["']?| {verb}) *[:=]+>? *+|(?: {verb}| to)? +{unlike_a_word}"""
    return [
        _shape("secret", rf"{label_start}{any_label}(?:{link}){value}", clue=rf"""{any_label}["' :=]"""),
        _shape("secret", rf"{_START}{secret} {verb} ++(?!{remark}|now ){value}", clue=rf"{secret} {verb} "),
        _shape("secret", rf"""{_START}{account}(?:=|["']: *(?=["'])){value}""", clue=rf"""{account}["'=]"""),
    ]


def _numeric_shapes() -> list[Shape]:
    iban = (
        r"[A-Z]{2}\d\d(?:[ -]?[A-Z\d]{4}){2,7}(?:[ -]?(?![A-Z]{2,3}\b)[A-Z\d]{1,3})?"
        r"|[a-z]{2}\d\d(?:[ -]?[a-z]{4})?(?:[ -]?\d{4}){2,7}(?:[ -]?\d{1,3})?"
    )
    ipv6 = r"(?:[\da-f]{1,4}:){7}[\da-f]{1,4}|(?=[a-f:]*\d)[\da-f]{1,4}(?::[\da-f]{1,4}){0,6}:(?::[\da-f]{1,4}){1,6}"
    return [
        _shape("iban", rf"{_START}(?:{iban}){_END}(?![ -]\d)", clue=r"[A-Za-z]{2}\d\d[ -]?[A-Za-z\d]{4}"),
        _shape("ip", r"(?<![\w.+])(?:\d{1,3}\.){3}\d{1,3}\b(?![.-]\d)", clue=r"\d\.\d+\.\d+\.\d"),
        _shape("ip", rf"(?i)(?<![\w:])(?:{ipv6})\b", clue=r"(?i)::|(?::[\da-f]+){7}"),
        _shape("mac", r"(?i)(?<![\w:-])(?:[\da-f]{2}[:-]){5}[\da-f]{2}\b(?![:-]\w)", clue=r"(?i)(?:[:-][\da-f]{2}){5}"),
    ]


def _date_shapes() -> list[Shape]:
    day = r"(?:[12]\d|3[01]|0?[1-9])"
    ordinal = rf"{day}(?i:st|nd|rd|th|er|º|\.)?"
    month = any_of(months())
    numeric = rf"{day}(?P<mark>[./-]|\. ){day}(?P=mark)(?:{YEAR}|\d\d)|{YEAR}(?P<mark>[./-]){day}(?P=mark){day}"
    spelt = (
        rf"{ordinal} (?:of |de )?{month}\.?(?: de)?,? (?:{YEAR}|'\d\d)"
        rf"|{day}(?P<mark>[-/.]?){month}(?P=mark)(?:{YEAR}|\d\d)"
        rf"|{month}\.? (?:the )?{ordinal},? {YEAR}"
    )
    return [
        _shape(
            "date",
            rf"(?=\d){_START}(?<!\d[./-]|\+)(?:{numeric})(?:(?=T\d)|{_END})(?![./-]\d| \d++(?![:.]\d| ?\p{{L}}))",
            clue=r"\d[./-] ?\d\d?[./-] ?\d",
        ),
        _shape("date", rf"{_START}(?:{spelt}){_END}", clue=rf"{month}(?:[-/.]?\d\d|.{{0,12}} (?:19|20|')\d\d)"),
        _shape("date", rf"(?<![\w./-]|\d )(?:0?[1-9]|1[0-2])/{YEAR}(?![\w/-]|[. ]\d)", clue=r"\d/(?:19|20)\d\d"),
        _shape("date", r"(?<!\d)\d{2,4} ?[年년] ?\d\d? ?[月월] ?\d\d?(?= ?[日일])", clue="[年년]"),
    ]


def _postal_shapes() -> list[Shape]:
    after, after_capital = any_of(words("street_after")), any_of(words("street_after", "street_after_capital"))
    ending = any_of(words("street_ending"))
    before, before_number = any_of(words("street_before")), any_of(words("street_before_number"))
    particles = rf"(?:{any_of(words('street_particle'))}[ '’])*"
    name = rf"{particles}(?!{any_of(words('number_label'))}\b)(?>{_NAME})"
    names = rf"{name}(?: {name}){{0,3}}"
    house_first = rf"(?=\d){_START}(?<!\d[:.,]|\p{{Sc}}){_HOUSE},? "
    house_last = rf",? (?:(?i:no|nr|n|nº|д)\.? ?)?(?!{YEAR}){_HOUSE}(?! {any_of(words('unit'))}\b)"
    return [
        _shape(
            "street",
            rf"{house_first}(?:(?:(?:{_NAME}\.?|\d+(?:st|nd|rd|th)) ){{1,4}}(?:(?=\p{{Lu}}){after_capital}|{after})"
            rf"|(?:(?!{any_of(words('unit', 'not_a_secret'))} )\p{{Ll}}{{3,}} ){{1,2}}{after}){_END}",
            clue=rf"\d[a-zA-Z]?,? (?:[^ ]+ ){{1,4}}{after_capital}(?:\PL|$)",
        ),
        _shape(
            "street",
            rf"{_START}(?:{_NAME} (?!ring|tie|gate){ending}|\p{{Lu}}[\p{{L}}-]{{2,40}}{ending}(?<!ring|tie)"
            rf"|\p{{Lu}}\p{{L}}{{2,40}}(?:ring|tie)(?= \d+\w?(?:[,\n]|\.?$| \d))"
            rf"|\p{{Ll}}{{3,40}}(?:straße|strasse|str|weg|gasse|straat))\.? ?(?!{YEAR}){_HOUSE}",
            clue=rf"{ending}\.? ?\d",
        ),
        _shape(
            "street",
            rf"(?:{house_first})?{_START}{before}\.? {names}(?:{house_last})?"
            rf"|{house_first}{before} {particles}\p{{Ll}}{{3,}}",
            clue=rf"(?:^|\PL){before}\.? ",
        ),
        _shape(
            "street",
            rf"{house_first}(?!(?i:am|an|auf|via) ){before_number}\.? {names}"
            rf"|{_START}(?=\p{{Lu}}\p{{Ll}}){before_number}\.? {names}{house_last}",
            clue=rf"(?:^|\PL){before_number}\.? (?:[^ ]+ ){{0,3}}[^ ]*\p{{Lu}}",
        ),
        _shape(
            "postcode",
            rf"{_START}(?:[A-Z]{{1,2}}\d[A-Z\d]? \d[A-Z]{{2}}|[a-z]{{1,2}}\d[a-z\d]? \d(?![ap]m|st|nd|rd|th)[a-z]{{2}}"
            rf"|(?i:[a-z]\d[a-z] \d[a-z]\d)){_END}",
            clue=r"[A-Za-z]\d[A-Za-z\d]? \d[A-Za-z]",
        ),
    ]


@cache
def short_number_shapes() -> tuple[Shape, ...]:
    """Return the shapes of what would pass as quantities: house numbers, number plates and spelt digits."""
    no_unit = rf"(?! ?(?:\p{{Sc}}|{any_of(words('currency', 'unit'))}{_END}))"
    number = rf"(?=\d){_START}(?<!\d[:.,]|\p{{Sc}} ?)\d{{1,3}}[a-zA-Z]?(?:/\d{{1,3}})?{_END}(?![:.,]\d){no_unit}"
    no_month = rf"(?!{any_of(months())}{_END})"
    beside_name = rf"{number}(?:(?<={_START}{no_month}{_NAME}\.?,? [\w/]+)|(?=,? {no_month}\p{{Lu}}\p{{L}}))"
    cue = any_of(words("address_cue"))
    # An identifier that was found before, such as a postcode, has been blanked by now.
    postcode_and_town = r",?\s+\0{4,8} \p{Lu}"
    capitals = rf"(?!{any_of(words('beside_number', 'currency', 'unit'))}\b)[A-Z]{{2,3}}"
    plate = (
        rf"\d\d {capitals} \d{{2,3}}|{capitals} (?:(?!\d00)\d{{3}}|\d\d[A-Z]){no_unit}"
        rf"|(?!\d00)\d{{3}} (?:{capitals}|\d[A-Z]{{2}})"
    )
    digit_word = any_of(spelt_digits())
    return (
        _shape(
            "code",
            rf"{beside_name}(?:(?<=\b{cue}\b[^.!?]{{1,60}}?)|(?=[^.!?]{{1,40}}?\b{cue}\b))",
            clue=rf"(?s){cue}.*\d|\d.*{cue}",
        ),
        _shape(
            "code", rf"{number}(?<=\p{{L}}\.?,? [\w/]+)(?={postcode_and_town})", clue=r"\d[a-zA-Z]?,?\s+\S.{3,7} \p{Lu}"
        ),
        _shape("code", rf"(?=\d{{3}} )(?!\d00){number}(?= {_NAME} {_NAME})", clue=r"\d{3} \p{Lu}\S* \p{Lu}"),
        _shape("code", rf"(?<![\w.,:-])(?:{plate})(?![\w-]|[.,:/]\d)", clue=r"[A-Z]{2} \d\d|\d\d \d?[A-Z]{2}"),
        _shape(
            "spelt number",
            rf"\b{digit_word}(?:(?:,? |-){digit_word}\b){{5,}}",
            clue=rf"{digit_word}(?:(?:,? |-){digit_word}){{5}}",
        ),
    )
