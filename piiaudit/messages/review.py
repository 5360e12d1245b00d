"""In a review, a user decides about the doubtful words of the sampled messages, and may read each message too.

A template is reviewed only if its whole message was shown and accepted, and it keeps no more of that message than it
did then. A decision about a word reviews nothing, since it rests on a few examples.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from piiaudit.messages.draft import Draft
from piiaudit.messages.generated_templates import GeneratedTemplates
from piiaudit.messages.sample import MessageSample
from piiaudit.messages.word_decisions import WordDecision, WordDecisions
from piiaudit.messages.word_queue import SampleWord, WordPlace, WordQueue

WORDS_AT_ONCE = 30
_STEPS_KEPT = 100
# So that a decision about a word in thousands of messages answers as quickly as any other.
_PLACES_CHECKED = 100

# What becomes of a word in one place. It is "unused" in a message that gives no template.
Outcome = Literal["slot", "replaced", "stays", "unused"]


class ShownMessage(NamedTuple):
    """What a reviewer was shown of one message, without any of its text."""

    number: int
    is_whole: bool
    gives_template: bool
    # The offsets of the letters that the template was to leave out.
    taken_out: frozenset[int]

    @classmethod
    def of(cls, draft: Draft) -> "ShownMessage":
        """Return what is shown of a draft as it stands."""
        return cls(draft.number, draft.is_shown_whole, draft.audited is not None, _taken_out(draft))

    def with_status(self, draft: Draft) -> Draft:
        """Return the draft as accepted, or as open if it now gives away more of the message than was shown."""
        is_covered = draft.audited is None or (self.gives_template and self.taken_out <= _taken_out(draft))
        accepted: Literal["accepted", "skimmed"] = "accepted" if self.is_whole else "skimmed"
        status: Literal["open", "accepted", "skimmed"] = accepted if is_covered else "open"
        return draft if draft.status == status else replace(draft, status=status)


@dataclass(frozen=True)
class _State:
    """A review after one step. Its messages go by their numbers."""

    drafts: Mapping[int, Draft]
    decisions: WordDecisions = field(default_factory=dict)
    accepted: Mapping[int, ShownMessage] = field(default_factory=dict)


class Step(NamedTuple):
    """A step that can be undone."""

    # Such as "dropping message 12".
    phrase: str
    # The number of the message that it was about, if it was not about a word.
    message: int | None
    before: _State


class TemplateReview:
    """A review holds the drafts and each step that a reviewer has taken. It has real text, so it is never stored.

    Its methods take a message by its number in the file, and a word in any spelling that the sample has.
    """

    def __init__(self, sample: MessageSample, notes: list[str]) -> None:
        self.notes = notes
        self._sample = sample
        # The messages and the words keep their order, so that nothing moves while it is being read.
        drafts = sorted(sample.drafts, key=_urgency, reverse=True)
        self.words = WordQueue(drafts)
        self.listed_words = self.words.most_urgent(WORDS_AT_ONCE, ())
        self._state = _State({draft.number: draft for draft in drafts})
        self._history: deque[Step] = deque(maxlen=_STEPS_KEPT)
        self._generated: tuple[_State, GeneratedTemplates] | None = None

    @property
    def generated(self) -> GeneratedTemplates:
        """Return the templates as they stand."""
        state = self._state
        if self._generated is None or self._generated[0] is not state:
            self._generated = state, GeneratedTemplates(self._sample, list(state.drafts.values()), state.decisions)
        return self._generated[1]

    def messages(self, status: str, with_template: bool = True) -> list[Draft]:
        """Return the drafts with this status, among those that name somebody or among the others."""
        drafts = self._state.drafts.values()
        return [draft for draft in drafts if draft.status == status and (draft.audited is not None) == with_template]

    @property
    def reopened(self) -> list[int]:
        """Return the numbers of the accepted messages that a later decision about a word has opened again."""
        return [number for number in self._state.accepted if self._state.drafts[number].status == "open"]

    @property
    def decided_words(self) -> list[SampleWord]:
        """Return the words that have a decision, the latest first."""
        return [self._word(word) for word in reversed(list(self._state.decisions))]

    @property
    def unlisted_words(self) -> Mapping[str, int]:
        """Count the doubtful words that are neither listed nor decided, by their treatment."""
        return self.words.count_unsettled(self._listed_or_decided)

    @property
    def _listed_or_decided(self) -> list[str]:
        return [*(word.word for word in self.listed_words), *self._state.decisions]

    def list_more_words(self) -> None:
        """Add the next most urgent words to the list."""
        self.listed_words += self.words.most_urgent(WORDS_AT_ONCE, self._listed_or_decided)

    def decision_on(self, word: SampleWord) -> WordDecision | None:
        """Return the decision about a word, if there is one."""
        return self._state.decisions.get(word.word)

    def outcomes(self, word: SampleWord) -> dict[WordPlace, Outcome]:
        """Return what becomes of a word in each of its places, or in the most urgent ones if it has very many."""
        return {place: _outcome(self._state.drafts[place.message], place) for place in word.examples[:_PLACES_CHECKED]}

    def decide(self, word: str, decision: WordDecision | None) -> None:
        """Decide about a word in every message, with any case and ending. None takes the decision back."""
        sample_word = self._word(word)
        if decision == self.decision_on(sample_word):
            return
        decisions = {other: made for other, made in self._state.decisions.items() if other != sample_word.word}
        if decision:
            decisions[sample_word.word] = decision
        drafts = dict(self._state.drafts)
        for place in sample_word.examples:
            draft = drafts[place.message]
            if (place.start, place.end) in draft.marked_places:
                others = tuple(marked for marked in draft.marked_places if marked != (place.start, place.end))
                drafts[place.message] = replace(draft, marked_places=others)
        drafts = {number: draft.with_decisions(decisions) for number, draft in drafts.items()}
        for number, shown in self._state.accepted.items():
            if drafts[number] is not self._state.drafts[number]:
                drafts[number] = shown.with_status(drafts[number])
        phrase = f"the decision about “{sample_word.word}”"
        self._step(phrase, None, drafts=drafts, decisions=decisions)

    def unmarked_places(self, number: int, word: SampleWord) -> list[WordPlace]:
        """Return the places of a word in one message that would stay as they are written."""
        taken_out = _taken_out(self._state.drafts[number])
        return [place for place in word.examples if place.message == number and place.start not in taken_out]

    def mark_in_message(self, number: int, word: str) -> None:
        """Mark a name in all its places in one message, even where it reads like the ordinary word: "the rose"."""
        draft = self._state.drafts[number]
        places = [(place.start, place.end) for place in self.unmarked_places(number, self._word(word))]
        self._edit(f"marking “{word}”", replace(draft, marked_places=(*draft.marked_places, *places)))

    def accept(self, shown: ShownMessage) -> None:
        """Accept a message as it was shown, which another tab may have changed since."""
        draft = shown.with_status(self._state.drafts[shown.number])
        drafts = {**self._state.drafts, shown.number: draft}
        accepted = {**self._state.accepted, shown.number: shown}
        self._step(f"accepting message {shown.number:,}", shown.number, drafts=drafts, accepted=accepted)

    def drop(self, number: int) -> None:
        """Make no template of this message."""
        self._edit(f"dropping message {number:,}", replace(self._state.drafts[number], status="dropped"))

    def pick(self, number: int, name: str) -> None:
        """Make the person with this name the message's slot."""
        draft = replace(self._state.drafts[number], picked=name, status="open")
        self._edit("the choice of who gets the audited name", draft)

    def unfold(self, *numbers: int) -> None:
        """Show all of these long messages, and open them again if only their passages were accepted."""
        drafts = (replace(self._state.drafts[number], status="open", is_unfolded=True) for number in numbers)
        self._edit("showing the whole text", *drafts)

    @property
    def last_step(self) -> Step | None:
        """Return the step that `undo` would take back, if there is one."""
        return self._history[-1] if self._history else None

    def undo(self) -> None:
        """Take back the last step."""
        if self._history:
            self._state = self._history.pop().before

    def _word(self, word: str) -> SampleWord:
        sample_word = self.words.look_up(word)
        if sample_word is None:
            raise LookupError("No sampled message has this word.")
        return sample_word

    def _edit(self, phrase: str, *drafts: Draft) -> None:
        """Put these drafts in place of their messages' own. An earlier acceptance does not carry over."""
        edited = {draft.number: draft for draft in drafts}
        accepted = {number: shown for number, shown in self._state.accepted.items() if number not in edited}
        self._step(phrase, drafts[0].number, drafts={**self._state.drafts, **edited}, accepted=accepted)

    def _step(self, phrase: str, message: int | None, **changes: Any) -> None:
        self._history.append(Step(phrase, message, self._state))
        self._state = replace(self._state, **changes)


def _urgency(draft: Draft) -> tuple[bool, int, int]:
    """Return a sort key that is highest for the templates in which a name is likeliest to have stayed."""
    weights = draft.doubtful_words.values()
    return draft.audited is not None, max(weights, default=0), sum(weights)


def _taken_out(draft: Draft) -> frozenset[int]:
    """Return the offsets of the letters in a draft's names, their endings and its other replaced words."""
    ranges = [(mention.start, mention.end) for person in draft.people for mention in person.mentions]
    ranges += [(word.start, word.end) for word in draft.replaced_words]
    ranges += [(word.start, word.end) for word in draft.scan.words if word.start in draft.scan.affixes]
    return frozenset(offset for start, end in ranges for offset in range(start, end) if draft.text[offset].isalpha())


def _outcome(draft: Draft, place: WordPlace) -> Outcome:
    if draft.status == "dropped" or draft.audited is None:
        return "unused"
    for person in draft.people:
        if any(mention.start < place.end and place.start < mention.end for mention in person.mentions):
            return "slot" if person is draft.audited else "replaced"
    is_replaced = any(word.start < place.end and place.start < word.end for word in draft.replaced_words)
    return "replaced" if is_replaced else "stays"
