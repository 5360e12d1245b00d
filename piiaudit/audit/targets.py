"""This module numbers an audit's targets. A target is one person in one sentence, with all their mentions there."""

from dataclasses import dataclass

import numpy as np

from piiaudit.audit.array_ranges import positions_in
from piiaudit.audit.cases import Cases


@dataclass(frozen=True, eq=False)
class Targets:
    """The targets of a plan, numbered sentence by sentence in the order of `Template.mentions`.

    A target that is a case is audited. The rest are the other people.
    """

    # The number of each sentence's first target, and then the number of all targets.
    starts: np.ndarray
    # The target of each of the plan's cases.
    of_case: np.ndarray
    # A flag for each target.
    is_audited: np.ndarray

    @classmethod
    def of(cls, cases: Cases, people_per_sentence: np.ndarray) -> "Targets":
        """Number the targets of sentences that name so many people each."""
        starts = np.zeros(len(people_per_sentence) + 1, np.int32)
        np.cumsum(people_per_sentence, out=starts[1:])
        of_case = starts[cases.sentence]
        if cases.position is not None:
            of_case += cases.position
        is_audited = np.zeros(starts[-1], bool)
        is_audited[of_case] = True
        return cls(starts, of_case, is_audited)

    def __len__(self) -> int:
        return len(self.is_audited)

    def sentence_of(self, targets: np.ndarray) -> np.ndarray:
        """Return the sentence of each of these targets."""
        return (np.searchsorted(self.starts, targets, "right") - 1).astype(np.int32)

    def in_sentences(self, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return all the targets of these sentences, and for each the position of its sentence among them."""
        firsts = self.starts[sentences]
        counts = self.starts[sentences + 1] - firsts
        rows = np.repeat(np.arange(len(sentences), dtype=np.int32), counts)
        return positions_in(firsts, counts), rows
