"""A Presidio deny-list recogniser, and what it would hide."""

import itertools
from collections import Counter
from collections.abc import Iterable

import numpy as np
import regex
import yaml

from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.model import NameSet
from piiaudit.errors import InputError
from piiaudit.studies.names.plan import AS_WRITTEN, Plan
from piiaudit.studies.names.scoring.coverage import SPAN
from piiaudit.studies.names.scoring.outcomes import Outcomes

_NOT_WORD = regex.compile(r"\W")


class DenyList:
    """Matches as Presidio does: whole words, in any case. By lookup, as Presidio's one long pattern is slow."""

    def __init__(self, names: Iterable[str]) -> None:
        # Longest first, because Presidio takes the first entry that fits.
        self.names = sorted(set(names), key=lambda name: (-len(name), name))
        if not self.names:
            raise InputError("The deny list would be empty. Choose another source of names.")
        self._lower = {name.lower() for name in self.names}
        self._longest = len(self.names[0])

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._lower

    def find(self, text: str) -> list[tuple[int, int]]:
        breaks = [match.start() for match in _NOT_WORD.finditer(text)]
        ends, found, free = [*breaks, len(text)], [], 0
        for index, start in enumerate([0, *(position + 1 for position in breaks)]):
            if start >= free:
                near = (end for end in ends[index : index + self._longest + 1] if end - start <= self._longest)
                if fits := [end for end in near if text[start:end].lower() in self._lower]:
                    free = fits[-1]
                    found.append((start, free))
        return found

    def spans(self, plan: Plan) -> np.ndarray:
        """Its detections in the plan's names as written, at Presidio's score for a deny list."""
        written = np.zeros(plan.size, bool)
        written[plan.cases.sentence[plan.cases_of(AS_WRITTEN)]] = True
        texts = itertools.compress(enumerate(plan.texts()), written)
        return np.array([(number, *found, 0, 1.0, False) for number, text in texts for found in self.find(text)], SPAN)

    def ordinary_words(self, plan: Plan) -> Counter[str]:
        """The templates' own words that it hides."""
        parts = (part for template in plan.templates.templates for part in template.parts)
        return Counter(part[start:end].lower() for part in parts for start, end in self.find(part))

    def to_yaml(self) -> str:
        recogniser = {
            "name": "Name deny list",
            "supported_language": "en",
            "supported_entity": "PERSON",
            "deny_list": self.names,
        }
        head = "# piiaudit deny list, format 1. Load with RecognizerRegistry.add_recognizers_from_yaml(path).\n"
        return head + yaml.safe_dump({"recognizers": [recogniser]}, sort_keys=False)


def missed_names(outcomes: Outcomes, at_least: float) -> list[str]:
    """The names missed at least once, and in at least this share of their sentences."""
    counts = outcomes.counts[["missed", "scored"]].groupby(outcomes.people["name"], sort=False).sum()
    return list(counts.index[(counts["missed"] > 0) & (counts["missed"] / counts["scored"] >= at_least)])


def commonest(pool: CountTable | NameSet) -> list[str]:
    """All its names, the commonest first where that is known."""
    if isinstance(pool, CountTable):
        return pool.commonest()
    table = pool.table.sort_values("count", ascending=False, kind="stable") if "count" in pool.table else pool.table
    return list(table["name"])
