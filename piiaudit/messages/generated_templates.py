"""This module gives a sample's templates as a table, and says in words what became of its messages."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from piiaudit import limits
from piiaudit.corpus import languages, template_columns
from piiaudit.corpus.finders import FINDERS
from piiaudit.corpus.model import Template
from piiaudit.corpus.template_syntax import show_template
from piiaudit.messages.draft import Draft
from piiaudit.messages.rewriting import to_template
from piiaudit.messages.sample import MessageSample
from piiaudit.messages.word_decisions import WordDecisions
from piiaudit.messages.word_lists import frequencies
from piiaudit.messages.word_queue import WordQueue
from piiaudit.presentation.wording import count, listed


@dataclass(frozen=True, eq=False)
class GeneratedTemplates:
    """These are the templates that a sample gives, with its drafts as a reviewer has left them."""

    sample: MessageSample
    drafts: list[Draft]
    decisions: WordDecisions = field(default_factory=dict)

    def with_decisions(self, decisions: WordDecisions) -> "GeneratedTemplates":
        """Return the templates under these decisions about words, in place of any earlier ones."""
        return GeneratedTemplates(self.sample, [draft.with_decisions(decisions) for draft in self.drafts], decisions)

    @cached_property
    def word_queue(self) -> WordQueue:
        """Return the words of the messages that were not dropped."""
        return WordQueue([draft for draft in self.drafts if draft.status != "dropped"])

    @cached_property
    def templates(self) -> list[Template]:
        """Return the distinct templates of the drafts that name somebody and were not dropped, in the file's order."""
        return list(dict.fromkeys(self._templates_within_limit))

    @cached_property
    def _templates_within_limit(self) -> list[Template]:
        real_name_keys = self.sample.real_name_keys | {word.key for draft in self.drafts for word in draft.name_words}
        drafts = sorted(self._used_drafts(), key=lambda draft: draft.number)
        templates = (to_template(draft, real_name_keys) for draft in drafts)
        return [template for template in templates if len(show_template(template)) <= limits.TEMPLATE_CHARACTERS]

    def table(self) -> pd.DataFrame:
        """Return the file of templates. Threads are numbered, since an id could lead back to their people."""
        thread_numbers: dict[object, int] = {}
        rows = []
        for position, template in enumerate(self.templates):
            assert template.origin
            cells = (
                show_template(template),
                thread_numbers.setdefault(template.message or position, len(thread_numbers) + 1),
                template.language,
                "+".join(template.origin.found_by),
                "yes" if template.origin.reviewed else "no",
            )
            rows.append(dict(zip(template_columns.GENERATED_COLUMNS, cells, strict=True)) | dict(template.kinds))
        return pd.DataFrame(rows, columns=None if rows else template_columns.GENERATED_COLUMNS)

    def summary(self) -> list[str]:
        """Return sentences that say what became of the messages. They quote none of them."""
        sentences = [f"{count(len(self.templates), 'template')} from {self._source()}. Left out: {self._left_out()}."]
        if self._too_long():
            sentences.append(
                "No message is cut, so the audit will not show how a masker treats those that were too long."
            )
        if self.templates:
            by_language = pd.Series([template.language for template in self.templates], dtype=str).value_counts()
            counts = [f"{languages.title(code)} {number:,}" for code, number in by_language.items()]
            sentences.append(f"Languages: {listed(counts)}.")
        finders = sorted(FINDERS.get(finder, finder) for finder in self.sample.finders)
        sentences.append(f"Names were looked for with {listed(finders)}.")
        return [*sentences, *self._fail_safe_sentences()]

    def _fail_safe_sentences(self) -> list[str]:
        """Say how many words were replaced for safety, and in which languages that is most of them."""
        drafts = self._used_drafts()
        replaced = sum(len(draft.replaced_words) for draft in drafts)
        if not replaced:
            return []
        words = sum(len(draft.scan.words) for draft in drafts)
        sentences = [f"Not known to be ordinary, and so replaced as well: {replaced:,} of {count(words, 'word')}."]
        codes = sorted({draft.language for draft in drafts if draft.language and not frequencies(draft.language)})
        if codes:
            sentences.append(
                f"There is no list of ordinary words for {listed(map(languages.title, codes))}, so most words there "
                "were replaced, and the results say little about real text. Restore words in the review, or audit "
                "the messages as they are written."
            )
        return sentences

    def _used_drafts(self) -> list[Draft]:
        return [draft for draft in self.drafts if draft.status != "dropped" and draft.audited is not None]

    def _too_long(self) -> int:
        """Count the messages that are over the limit, as they are or once their marks are written in."""
        return self.sample.too_long + len(self._used_drafts()) - len(self._templates_within_limit)

    def _source(self) -> str:
        if self.sample.read == self.sample.total:
            return count(self.sample.total, "message")
        return f"a random {self.sample.read:,} of {self.sample.total:,} messages"

    def _left_out(self) -> str:
        used = len(self._used_drafts())
        nameless = sum(draft.audited is None for draft in self.drafts)
        dropped = len(self.drafts) - used - nameless
        duplicates = self.sample.duplicates + len(self._templates_within_limit) - len(self.templates)
        doubtful = sum(draft.audited is None and bool(draft.people) for draft in self.drafts)
        reasons = [f"{nameless - doubtful:,} with no name found"]
        if doubtful:
            reasons.append(f"{doubtful:,} whose only names seem to be those of places or things")
        if duplicates:
            reasons.append(count(duplicates, "near-duplicate"))
        if self.sample.empty:
            reasons.append(f"{self.sample.empty:,} empty")
        if self.sample.unreadable:
            reasons.append(f"{self.sample.unreadable:,} that could not be read")
        if too_long := self._too_long():
            reasons.append(f"{too_long:,} over the limit of {limits.TEMPLATE_CHARACTERS:,} characters")
        if self.sample.too_crowded:
            reasons.append(f"{self.sample.too_crowded:,} with over {limits.MESSAGE_PEOPLE:,} people")
        if dropped:
            reasons.append(f"{dropped:,} dropped")
        return listed(reasons)
