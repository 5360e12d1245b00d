"""A review of sampled messages, as it goes on. It lives in memory only, since it holds real text."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from piiaudit.messages.draft import Draft
from piiaudit.messages.generated_templates import GeneratedTemplates
from piiaudit.messages.sample import MessageSample

# A word with this weight is worth a look even in a message where no name was found.
LIKELY = 2


def _urgency(draft: Draft) -> tuple[bool, int, int]:
    weights = draft.open_doubts.values()
    return bool(draft.audited) or max(weights, default=0) >= LIKELY, max(weights, default=0), sum(weights)


class TemplateReview:
    def __init__(self, sample: MessageSample, said: list[str]) -> None:
        self.said = said
        # In an order that stays, so that no message moves while it is being read.
        self.made = GeneratedTemplates(sample, sorted(sample.drafts, key=_urgency, reverse=True))
        self._earlier: list[GeneratedTemplates] = []

    @property
    def waiting(self) -> list[Draft]:
        return [draft for draft in self.made.drafts if draft.status == "open"]

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def doubtful_words(self, most: int) -> list[str]:
        weights: dict[str, int] = {}
        uses: Counter[str] = Counter()
        for draft in self.waiting:
            for word, weight in draft.open_doubts.items():
                weights[word] = max(weight, weights.get(word, 0))
                uses[word] += 1
        likely = (word for word, weight in weights.items() if weight >= LIKELY)
        return sorted(likely, key=lambda word: (-weights[word], -uses[word], word))[:most]

    def change(self, edit: Callable[[Draft], Draft], *numbers: int) -> None:
        """Of these messages, or else of all."""
        self._earlier.append(self.made)
        drafts = [edit(draft) if not numbers or draft.number in numbers else draft for draft in self.made.drafts]
        self.made = GeneratedTemplates(self.made.sample, drafts)

    def undo(self) -> None:
        if self._earlier:
            self.made = self._earlier.pop()

    def accept(self, *numbers: int) -> None:
        self.change(lambda draft: replace(draft, status="accepted"), *numbers)

    def drop(self, number: int) -> None:
        self.change(lambda draft: replace(draft, status="dropped"), number)

    def pick(self, number: int, name: str) -> None:
        self.change(lambda draft: replace(draft, picked=name), number)

    def mark_everywhere(self, word: str) -> None:
        self.change(lambda draft: draft.marking(word))

    def set_names(self, number: int, words: list[str]) -> None:
        def edit(draft: Draft) -> Draft:
            for word in set(words) ^ set(draft.marked):
                draft = draft.marking(word) if word in words else draft.unmarking(word)
            return draft

        self.change(edit, number)

    def dismiss(self, words: list[str]) -> None:
        """These are no names, so that the next doubtful words come up."""
        self.change(lambda draft: replace(draft, doubts={w: n for w, n in draft.doubts.items() if w not in words}))
