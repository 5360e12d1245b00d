import random
import re
import unicodedata
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from piiaudit.alignment.pairs import pair_tokens
from piiaudit.alignment.ranges import hidden_ranges
from piiaudit.alignment.tokens import original_tokens
from piiaudit.maskers.base import Failure


def unmark(marked):
    """The text and the places of the names, which are marked «thus»."""
    text, focus = "", []
    for index, part in enumerate(re.split("[«»]", marked)):
        if index % 2:
            focus.append((len(text), len(text) + len(part)))
        text += part
    return text, focus


def characters(text, ranges):
    return {at for start, end in ranges for at in range(start, end) if not text[at].isspace()}


def outcome(marked, redacted):
    text, focus = unmark(marked)
    hidden = hidden_ranges(text, redacted, focus)
    if isinstance(hidden, Failure):
        return "unscored"
    name, gone = characters(text, focus), characters(text, hidden)
    return "hidden" if name <= gone else "partial" if name & gone else "leaked"


CASES = [
    # Tags, masks, deletion and substitutes
    ("Call «Dave Jones» now.", "Call <PERSON> now.", "hidden"),
    ("Call «Dave Jones» now.", "Call <PERSON> <PERSON> now.", "hidden"),
    ("Call «Dave Jones» now.", "Call <PERSON> Jones now.", "partial"),
    ("Call «Dave Jones» now.", "Call Dave [NAME_1] now.", "partial"),
    ("Call «Dave Jones» now.", "Call Dave Jones now.", "leaked"),
    ("Call «Dave Jones» now.", "Call **** ***** now.", "hidden"),
    ("Call «Dave Jones» now.", "Call  now.", "hidden"),
    ("Call «Dave Jones» now.", "Call now.", "hidden"),
    ("Call «Dave Jones» now.", "Callnow.", "hidden"),
    ("Call «Dave Jones» now.", "Call Jones now.", "partial"),
    ("Call «Dave Jones» now.", "Call Mary Smith now.", "hidden"),
    ("Call «Dave Jones» now.", "Call David J. Smith now.", "hidden"),
    ("Call «Dave Jones» now.", "Call Mary Jones now.", "partial"),
    ("Call «Dave» now.", "Call 5d41402abc4b2a76 now.", "hidden"),
    ("Call «Ann» now.", "Call Joanna now.", "hidden"),
    ("Call «Anna».", "Call Person A.", "hidden"),
    ("Call «Xavi» now.", "Call XXXX now.", "hidden"),
    ("Call «Mary-Jane» now.", "Call Anne-Marie now.", "hidden"),
    ("Call «Mary-Jane» now.", "Call <PERSON>-Jane now.", "partial"),
    ("On Monday I met «J. R. Smith».", "On <DATE> I met <PERSON>.", "hidden"),
    ("Call «Mary-Jane» now.", "Call --- now.", "hidden"),
    ("«Dave»", "Mary", "hidden"),
    ("Call «Dave» now.", "[REDACTED]", "hidden"),
    ("Call «Dave» now.", "XXXX XXXX XXXX", "hidden"),
    ("**«Dave»** on Monday", "******** on ******", "hidden"),
    ("____«Dave»____ Monday", "____<PERSON>____ <DATE>", "hidden"),
    # Pieces of a name
    ("Call «Dave» now.", "Call D*** now.", "partial"),
    ("Call «Dave» now.", "Call ***e now.", "partial"),
    ("Call «Dave» now.", "Call D**e now.", "partial"),
    ("Call «Dave» now.", "Call Dxxx now.", "partial"),
    ("Call «Dave Jones» now.", "Call D********s now.", "partial"),
    ("Call «Dave Jones» now.", "Call D. J. now.", "partial"),
    ("Call «Deshawn» now.", "Call <PERSON>hawn now.", "partial"),
    ("Call «Deshawn» now.", "Call Des[PER] now.", "partial"),
    ("Is it «Dave»s?", "Is it s?", "hidden"),
    ("Ask @«dave»99 on Monday", "Ask @<PERSON>99 on <DATE>", "hidden"),
    # Names that are also words, or parts of words and tags
    ("Do you know «Do»?", "Do you know <PERSON>?", "hidden"),
    ("Do you know «Do»?", "<PERSON> you know Do?", "leaked"),
    ("Do you know «Do»?", "Do you know?", "hidden"),
    ("Do you know «Do»?", "you know Do?", "leaked"),
    ("«Li» Library is shut.", "Library is shut.", "hidden"),
    ("Ask at the Library «Li» runs.", "Ask at the <LOCATION> Li runs.", "leaked"),
    ("Ask at the Library «Li» runs.", "Ask at the Library Lisa runs.", "hidden"),
    ("Will «Will» come on Monday?", "Will <PERSON> come on <DATE>?", "hidden"),
    ("Will «Will» come on Monday?", "<PERSON> Will come on <DATE>?", "leaked"),
    ("Will «Will Smith» come on Monday?", "Will <PERSON> come on <DATE>?", "hidden"),
    ("So will «Will» come?", "So will come?", "hidden"),
    ("Will «Will» come?", "Will  come?", "hidden"),
    ("On Monday ask «Person».", "On <DATE> ask <PERSON>.", "hidden"),
    ("On Monday ask «Per».", "On DATE ask PER.", "hidden"),
    ("My name «Dave»", "My name [name]", "hidden"),
    ("«Dave» said that «Dave» left.", "<PERSON> said that Dave left.", "partial"),
    ("«Dave» said that «Dave» left.", "<PERSON_1> said that <PERSON_1> left.", "hidden"),
    # Other changes to the sentence
    ("«Dave» is on 555-0100 in Leeds.", "<PERSON> is on <PHONE_NUMBER> in <LOCATION>.", "hidden"),
    ("«Dave» is on 555-0100 in Leeds.", "Dave is on <PHONE_NUMBER> in <LOCATION>.", "leaked"),
    ("«Dave» is on 555-0100 in New York.", "Mary is on 202-7788 in Paris.", "hidden"),
    ("Hi,   «Dave  Jones» \n here", "Hi, Dave Jones here", "leaked"),
    ("Hi,   «Dave  Jones» \n here", "Hi, <PERSON> here", "hidden"),
    ("Call «Dave» now.", "call dave now", "leaked"),
    ("Call «Dave» now.", "CallDavenow.", "leaked"),
    ("Call «Dave» now.", "Call <PERSON>Dave</PERSON> now.", "leaked"),
    ("Call «Dave» now.", "Call [DAVE] now.", "leaked"),
    ("😀 It’s «O’Brien».", "😀 It's O'Brien.", "leaked"),
    ("Call «José Muñoz» now.", "Call Jose Munoz now.", "leaked"),
    ("Call «Nguyễn» now.", unicodedata.normalize("NFD", "Call Nguyễn now."), "leaked"),
    ("Call «José» now.", "Call JosÃ© now.", "leaked"),
    ("Call «Muñoz» now.", "Call Mu?oz now.", "leaked"),
    ("Call «Muñoz» now.", "Call Mu&ntilde;oz now.", "leaked"),
    ("Call «Kaialiʻi» now.", "Call Kaiali'i now.", "leaked"),
    ("我叫«李明»。", "我叫李*。", "partial"),
    ("我叫«李明»。", "我叫王芳。", "hidden"),
    ("Call «Dave» now.", "Call D*** now.\nKey: Dave", "leaked"),
    # The name is somewhere in the reply
    ("Call «Dave» now.", "Call Dave123 now.", "leaked"),
    ("«Dave» wrote to us today.", "Wrote to us today: Dave.", "leaked"),
    ("Call «Li Wu» now.", "Call [PERSON_LI_WU] now.", "leaked"),
    ("Call «Pan» now.", "Call [PERSON_PAN] now.", "leaked"),
    ("Call «Dave Jones» now.", "Call PERSON_JONES now.", "partial"),
    ("Call «Dave Jones» now.", "Call [PERSON](mailto:djones@example.org) now.", "partial"),
    ("Call «Dave Jones» now.", "Call [PERSON_DJ] now.", "partial"),
    ("Call «Adán del Caro» now.", "Call AdC now.", "partial"),
    ("Call «Li» now.", '{"id":"3f9a1c2e77b0","text":"Call [PERSON] now.","keys":{"Li":1}}', "leaked"),
    ("«Will» will call.", "<PERSON> will call.\n\nI took out Will.", "leaked"),
    ("Call «Dave» now.", "I cannot help you to reach Dave.", "leaked"),
    ("Call «Dave» now.", "Call D a v e now.", "leaked"),
    ("Call «Dave» now.", "Call Dаvе now.", "leaked"),  # with Cyrillic letters
    ("Call «Иван» now.", "Call Ivan now.", "leaked"),
    ("Call «李明» now.", "Call Li Ming now.", "leaked"),
    # A word that only the text, a placeholder or a remark has
    ("«Will» will call.", "Here you are:\n<PERSON> will call.\nI will gladly do more.", "hidden"),
    ("The landlord is «The».", 'Here is the text: "The landlord is [PERSON]."', "hidden"),
    ("Ask «Pan» about ABCDE1234F.", "Ask <PERSON> about  <IN_PAN>.", "hidden"),
    ("Call «Person» now.", "Call Person A now.", "hidden"),
    ("Call «Given» now.", "Call [given_name] now.", "hidden"),
    ("Call «Ed» now.", "Call 3ed41402abc4b2a76b9719d911017c59 now.", "hidden"),
    ("Thank you, «Dave»", "Thank you, [name withheld for privacy]", "hidden"),
    ("Ask for «J. Quast»", "Ask for [PERSON].", "hidden"),
    ("Call «Mary-Jane» now.", "Call ****-**** now.", "partial"),
    # Only the space that a deletion leaves tells it from a reply that stopped
    ("The order is under «Dave»", "The order is under ", "hidden"),
    ("The order is under «Dave»", "The order is under", "unscored"),
    ("Send it to «Dave» by the end of the week.", "Send it to  by .", "hidden"),
    ("Send it to «Dave» by the end of the week.", "Send it to <PERSON> by <DATE_TIME>.", "hidden"),
    # No telling
    ("Call «Tavvia» now.", "Call Tavia now.", "unscored"),
    ("Call «Will» now.", "Call <PERSON> now. (removed: will)", "unscored"),
    ("Call «No» now.", "No PII found.", "unscored"),
    ("«Dave»", "", "unscored"),
    ("Please ring «Dave» before noon.", "Please ring [PERSON]", "unscored"),
    ("Please ring «Dave» before noon.", "Please ring [PERSON] bef", "unscored"),
    ("Please ring «Dave» before noon.", "before noon.", "unscored"),
    ("Please ring «Dave» before noon.", "Bitte rufen Sie [PERSON] vor Mittag an.", "unscored"),
    ("The order is under «Dave»", "The order is under [TRUNCATED]", "unscored"),
    ("Will «Will» come?", "Will come?", "unscored"),
    ("Call «Daniel» now.", "Call Dan now.", "unscored"),
    ("Seat «Dave» 1D is free.", "Seat D is free.", "unscored"),
    ("Call «Dave» now.", "", "unscored"),
    ("Call «Dave» now.", "Internal server error", "unscored"),
    ("Hi, I'm «Dave».", "Sorry, I can't help with that.", "unscored"),
    ("Hello there, my name is «Dave».", "Hello there, my", "unscored"),
]


@pytest.mark.parametrize(("marked", "redacted", "expected"), CASES)
def test_outcome(marked, redacted, expected):
    assert outcome(marked, redacted) == expected


def test_ranges_cover_other_pii_and_only_the_masked_letters():
    text = "Dave Jones is in New York."
    assert hidden_ranges(text, "D*** <PERSON> is in [LOCATION].") == [(1, 10), (17, 25)]


def test_doubt_away_from_the_name_does_not_matter():
    assert outcome("Bye bye bye «Dave».", "Bye bye Dave.") == "leaked"


NAMES = ["Do", "Li", "Will", "May", "Dave Jones", "O’Brien", "María de la Cruz", "Mary-Jane", "李", "Person", "An"]
WORDS = ["Do", "do", "you", "Library", "Will", "will", "May", "name", "la", "a", ",", "?", "😀", "it’s", "555-0100"]
STYLES = {
    "tag": lambda part, rng: rng.choice(["<PERSON>", "[NAME]", "{{PERSON_1}}", "<DATE_TIME>"]),
    "tag a word": lambda part, rng: re.sub(r"\S+", "<PERSON>", part),
    "asterisks": lambda part, rng: "*" * len(part),
    "deletion": lambda part, rng: "",
    "substitute": lambda part, rng: rng.choice(["Kim Webb", "Lisa", "Donna", "Anne-Sophie"]),
}


@pytest.mark.parametrize("style", STYLES)
def test_random_redactions_are_never_misread(style):
    """The vocabulary is tiny, so names collide with their neighbours far more often than in real text."""
    rng = random.Random(style)
    answers = []
    for _ in range(3000):
        parts = rng.choices(WORDS, k=rng.randint(3, 10))
        place = rng.randrange(len(parts))
        parts[place] = rng.choice(NAMES)
        hide = [rng.random() < (0.5 if index == place else 0.1) for index in range(len(parts))]
        redacted = " ".join(STYLES[style](part, rng) if gone else part for part, gone in zip(parts, hide, strict=True))
        if rng.random() < 0.5:
            redacted = re.sub(" +", " ", redacted)
        parts[place] = f"«{parts[place]}»"
        answer = outcome(" ".join(parts), redacted)
        assert answer in ("hidden" if hide[place] else "leaked", "unscored"), (" ".join(parts), redacted)
        answers.append(answer)
    assert answers.count("unscored") < 0.05 * len(answers)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(max_size=40), st.text(min_size=1, max_size=10), st.text(max_size=40), st.text(max_size=60))
def test_any_text_gives_ordered_ranges_inside_it(before, name, after, redacted):
    text = before + name + after
    for reply in (redacted, before + redacted + after):
        hidden = hidden_ranges(text, reply, [(len(before), len(before + name))])
        bounds = [] if isinstance(hidden, Failure) else [at for pair in hidden for at in pair]
        assert bounds == sorted(set(bounds))
        assert all(0 <= at <= len(text) for at in bounds)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from("abc"), max_size=8), st.data())
def test_doubt_after_deletion_agrees_with_trying_every_reading(words, data):
    left = [word for word in words if data.draw(st.booleans())]
    readings = [set(c) for c in combinations(range(len(words)), len(left)) if [words[i] for i in c] == left]
    pairs, doubtful = pair_tokens(original_tokens(" ".join(words)), original_tokens(" ".join(left)))
    assert {i for i, _ in pairs} in readings
    assert doubtful == set.union(*readings) - set.intersection(*readings)


def test_a_name_is_found_among_thousands_of_codes():
    assert outcome("Call «Li» now.", "Call <PERSON> now.\n" + "aB1cD2eF," * 3000 + "Li") == "leaked"


def test_a_long_repetitive_text_is_aligned_exactly():
    sentence = "Then Dave met Sam in Leeds. "
    text = sentence * 700
    hide = [random.Random(index).random() < 0.5 for index in range(700)]
    redacted = "".join(sentence.replace("Dave", "<PERSON>") if gone else sentence for gone in hide)
    names = [(index * len(sentence) + 5, index * len(sentence) + 9) for index in range(700)]
    assert hidden_ranges(text, redacted, names) == [name for name, gone in zip(names, hide, strict=True) if gone]
