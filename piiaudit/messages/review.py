"""In a review, a user decides about the doubtful words of the sampled messages, and may read each message too."""

from collections.abc import Callable
from dataclasses import replace

from piiaudit.corpus.matcher.spelling import fold
from piiaudit.messages.draft import Draft
from piiaudit.messages.generated_templates import GeneratedTemplates
from piiaudit.messages.sample import MessageSample
from piiaudit.messages.word_decisions import WordDecision, WordDecisions, check_word
from piiaudit.messages.word_queue import SampleWord
from piiaudit.messages.words import Word


def _urgency(draft: Draft) -> tuple[bool, int, int]:
    """Return a sort key that is highest for the templates in which a name is likeliest to have stayed."""
    weights = draft.doubtful_words.values()
    return draft.audited is not None, max(weights, default=0), sum(weights)


class TemplateReview:
    """A review holds the drafts and each step that a reviewer has taken. It has real text, so it is never stored.

    Its methods take a message by its number in the file.
    """

    def __init__(self, sample: MessageSample, notes: list[str]) -> None:
        self.notes = notes
        # In an order that stays, so that no message moves while it is being read.
        self.generated = GeneratedTemplates(sample, sorted(sample.drafts, key=_urgency, reverse=True))
        self._history: list[GeneratedTemplates] = []

    @property
    def waiting(self) -> list[Draft]:
        """Return the drafts that are neither accepted nor dropped."""
        return [draft for draft in self.generated.drafts if draft.status == "open"]

    @property
    def skimmed(self) -> list[Draft]:
        """Return the drafts that were accepted while only passages of them were shown."""
        return [draft for draft in self.generated.drafts if draft.status == "skimmed" and draft.audited]

    @property
    def can_undo(self) -> bool:
        """Say whether there is a step to take back."""
        return bool(self._history)

    @property
    def decisions(self) -> WordDecisions:
        """Return the decision about each word that has one, the latest last."""
        return self.generated.decisions

    def words_to_decide(self, most: int) -> list[SampleWord]:
        """Return the undecided words that most need a decision."""
        return self.generated.word_queue.most_urgent(most, self.decisions)

    def look_up(self, word: str) -> SampleWord | None:
        """Return the count and examples of any word, decided or not. It is None if no message has that word."""
        return self.generated.word_queue.look_up(word)

    def decide(self, decision: WordDecision, *words: str) -> None:
        """Decide about these words in every message, with any case and ending, as one step that can be undone."""
        for word in words:
            check_word(word, {}, decision)
        bases = list(map(self._base_of, words))
        self._step(self.generated.with_decisions(self._decisions_without(bases) | dict.fromkeys(bases, decision)))

    def withdraw(self, word: str) -> None:
        """Take back the decision about a word, however long ago it was made."""
        self._step(self.generated.with_decisions(self._decisions_without([word, self._base_of(word)])))

    def _base_of(self, word: str) -> str:
        """Return the word without its ending, if the sample has it so."""
        listed = self.look_up(word)
        return listed.word if listed and fold(listed.word) != fold(word) else word

    def _decisions_without(self, words: list[str]) -> dict[str, WordDecision]:
        keys = set(map(fold, words))
        return {word: decision for word, decision in self.decisions.items() if fold(word) not in keys}

    def _step(self, generated: GeneratedTemplates) -> None:
        self._history.append(self.generated)
        self.generated = generated

    def _edit(self, edit: Callable[[Draft], Draft], *numbers: int) -> None:
        drafts = [edit(draft) if draft.number in numbers else draft for draft in self.generated.drafts]
        self._step(replace(self.generated, drafts=drafts))

    def undo(self) -> None:
        """Take back the last step."""
        if self._history:
            self.generated = self._history.pop()

    def accept(self, *numbers: int) -> None:
        """Accept these messages. One counts as reviewed only if all of it is shown."""
        self._edit(lambda draft: replace(draft, status="accepted" if draft.is_shown_whole else "skimmed"), *numbers)

    def unfold(self, number: int) -> None:
        """Show all of a long message."""
        self._edit(lambda draft: replace(draft, is_unfolded=True), number)

    def reopen_skimmed(self) -> None:
        """Bring back, in full, the messages that were accepted from their passages alone."""
        numbers = [draft.number for draft in self.skimmed]
        self._edit(lambda draft: replace(draft, status="open", is_unfolded=True), *numbers)

    def drop(self, number: int) -> None:
        """Make no template of this message."""
        self._edit(lambda draft: replace(draft, status="dropped"), number)

    def pick(self, number: int, name: str) -> None:
        """Make the person with this name the message's slot."""
        self._edit(lambda draft: replace(draft, picked=name), number)

    def mark_place(self, number: int, word: Word) -> None:
        """Mark one of a draft's words as a name in this place alone, such as a "will" that is a verb elsewhere."""
        self._edit(lambda draft: replace(draft, marked_places=(*draft.marked_places, (word.start, word.end))), number)
