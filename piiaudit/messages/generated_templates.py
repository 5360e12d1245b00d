"""The templates that a sample gives, as a file and in words."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from piiaudit.corpus import languages, template_columns
from piiaudit.corpus.finders import FINDERS
from piiaudit.corpus.model import Template
from piiaudit.corpus.templates import show_template
from piiaudit.messages.draft import LONGEST, Draft
from piiaudit.messages.rewriting import to_template
from piiaudit.messages.sample import MessageSample
from piiaudit.messages.words import fold
from piiaudit.presentation.wording import count, listed


@dataclass(frozen=True, eq=False)
class GeneratedTemplates:
    sample: MessageSample
    drafts: list[Draft]

    @cached_property
    def templates(self) -> list[Template]:
        real = self.sample.real | {fold(word) for draft in self.drafts for word in draft.marked}
        kept = sorted((draft for draft in self.drafts if draft.status != "dropped"), key=lambda draft: draft.number)
        return list(dict.fromkeys(filter(None, (to_template(draft, real) for draft in kept))))

    def table(self) -> pd.DataFrame:
        """A thread's own id could lead back to its people, so threads are numbered."""
        threads: dict[object, int] = {}
        rows = []
        for place, template in enumerate(self.templates):
            assert template.origin
            own = (
                show_template(template),
                threads.setdefault(template.message or place, len(threads) + 1),
                template.language,
                "+".join(template.origin.found_by),
                "yes" if template.origin.reviewed else "no",
            )
            rows.append(dict(zip(template_columns.OWN, own, strict=True)) | dict(template.kinds))
        return pd.DataFrame(rows, columns=None if rows else template_columns.OWN)

    def account(self) -> list[str]:
        """What became of the messages. It quotes none of them."""
        sample, drafts = self.sample, self.drafts
        nameless = sum(draft.audited is None for draft in drafts)
        dropped = sum(draft.status == "dropped" and draft.audited is not None for draft in drafts)
        repeats = sample.duplicates + len(drafts) - nameless - dropped - len(self.templates)
        rest = [f"{nameless:,} with no name found", *[count(repeats, "near-duplicate")] * bool(repeats)]
        rest += [f"{number:,} {fate}" for fate, number in (("empty", sample.empty), ("dropped", dropped)) if number]
        whole = sample.read == sample.total
        source = count(sample.total, "message") if whole else f"a random {sample.read:,} of {sample.total:,} messages"
        said = [f"{count(len(self.templates), 'template')} from {source}. Left out: {listed(rest)}."]
        if cut := sum(draft.was_cut and draft.audited is not None and draft.status != "dropped" for draft in drafts):
            said.append(f"Cut {count(cut, 'long message')} to {LONGEST:,} characters round the slot.")
        spoken = pd.Series([template.language for template in self.templates], dtype=str).value_counts()
        if len(spoken):
            said.append(f"Languages: {listed(f'{languages.title(code)} {n:,}' for code, n in spoken.items())}.")
        finders = sorted(FINDERS.get(finder, finder) for finder in sample.finders)
        return [*said, f"Names were looked for with {listed(finders)}."]
