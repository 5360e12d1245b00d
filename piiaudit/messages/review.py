"""In a review, a user checks the names that were found in the sampled messages."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from piiaudit.messages.draft import Draft
from piiaudit.messages.generated_templates import GeneratedTemplates
from piiaudit.messages.sample import MessageSample

# A suspect with this weight is worth a look even in a message where no name was found.
LIKELY = 2


def _urgency(draft: Draft) -> tuple[bool, int, int]:
    """Return a sort key that is highest for the drafts in which a name is likeliest to have been missed."""
    weights = draft.open_suspects.values()
    heaviest = max(weights, default=0)
    is_worth_a_look = draft.audited is not None or heaviest >= LIKELY
    return is_worth_a_look, heaviest, sum(weights)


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
        return bool(self._history)

    def likeliest_suspects(self, most: int) -> list[str]:
        """Return the unmarked words in the waiting drafts that are likeliest to be names."""
        weights: dict[str, int] = {}
        uses: Counter[str] = Counter()
        for draft in self.waiting:
            for word, weight in draft.open_suspects.items():
                weights[word] = max(weight, weights.get(word, 0))
                uses[word] += 1
        likely = (word for word, weight in weights.items() if weight >= LIKELY)
        return sorted(likely, key=lambda word: (-weights[word], -uses[word], word))[:most]

    def _edit_all(self, edit: Callable[[Draft], Draft]) -> None:
        """Edit every draft, as one step that can be undone."""
        self._history.append(self.generated)
        self.generated = GeneratedTemplates(self.generated.sample, [edit(draft) for draft in self.generated.drafts])

    def _edit(self, edit: Callable[[Draft], Draft], *numbers: int) -> None:
        self._edit_all(lambda draft: edit(draft) if draft.number in numbers else draft)

    def undo(self) -> None:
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
        self._edit(lambda draft: replace(draft, status="dropped"), number)

    def pick(self, number: int, name: str) -> None:
        """Make the person with this name the message's slot."""
        self._edit(lambda draft: replace(draft, picked=name), number)

    def mark_everywhere(self, word: str) -> None:
        """Mark a word as a name in every message."""
        self._edit_all(lambda draft: draft.with_name(word))

    def set_names(self, number: int, words: list[str]) -> None:
        """Mark exactly these words as the names in a message."""

        def edit(draft: Draft) -> Draft:
            for word in set(words) ^ set(draft.marked_words):
                draft = draft.with_name(word) if word in words else draft.without_name(word)
            return draft

        self._edit(edit, number)

    def dismiss(self, words: list[str]) -> None:
        """Record that these suspects are no names, so that the next ones come up."""
        self._edit_all(lambda draft: draft.without_suspects(words))
