"""The holdout of an audit of real messages: some of its people, with their conversations."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from piiaudit.audit.as_written.message_plan import OTHER_PERSON, make_message_plan
from piiaudit.audit.design import AuditDesign
from piiaudit.audit.plan import Plan
from piiaudit.audit.setup import Settings, Setup
from piiaudit.corpus.model import NO_GROUPING, TESTED_SHARE, NameSet, Template, group_of
from piiaudit.errors import InputError
from piiaudit.fix.holdout import (
    SHARE_HELD_BACK,
    Holdout,
    as_sample_of_list,
    closed_list_note,
    closed_list_split,
    group_size_range,
    has_every_compared_group,
    lets_a_very_good_masker_pass,
)
from piiaudit.fix.message_blocks import MessageBlocks, make_blocks, split_blocks
from piiaudit.presentation.wording import count

# A closed list's people must be tested in all their messages. Links are not, so only this share may be links.
_MOST_LINKS_IN_CLOSED_LIST = 0.05


@dataclass(frozen=True, eq=False)
class MessageSample:
    """The people and the messages of one validation."""

    # The people, weighted to stand for all of the audit's, and the row of each in the audit's name table.
    names: NameSet
    rows: np.ndarray
    # Positions among the audit's messages.
    messages: np.ndarray
    # The messages that a person has, as a harmonic mean, since those with few decide the precision.
    per_person: float


@dataclass(frozen=True, eq=False)
class _Pool:
    """The held-back people and messages from which a validation can be drawn, as flags."""

    plan: Plan
    blocks: MessageBlocks
    groupings: tuple[str, ...]
    people: np.ndarray
    messages: np.ndarray

    def without_used(self, digests: Collection[str]) -> "_Pool":
        """Leave out the blocks of the messages that earlier attempts had, and everybody who is named in those."""
        blocks = self.blocks
        is_used = np.array([message.digest in digests for message in self.plan.templates.templates])
        is_fresh = ~np.isin(blocks.of_message, blocks.of_message[is_used])
        return replace(self, people=self.people & ~blocks.people_named_in(is_used), messages=self.messages & is_fresh)

    def draw(self, per_group: int) -> MessageSample | None:
        """Take whole blocks until each group has so many people, or all that it has. Returns None if none is left."""
        blocks = self.blocks
        if not self.people.any():
            return None
        rows = np.flatnonzero(self.people)
        table = self.plan.names.table.iloc[rows[np.argsort(blocks.chance[blocks.of_person[rows]], kind="stable")]]
        ranks = [table.groupby(group_of(table, by)).cumcount() for by in self.groupings or [NO_GROUPING]]
        is_taken = np.zeros(len(blocks.chance), bool)
        is_taken[blocks.of_person[table.index[np.min(ranks, axis=0) < per_group]]] = True
        # Conversations that belong to nobody are taken at the same rate as the people.
        is_taken |= (blocks.sizes == 0) & (blocks.chance <= is_taken[blocks.of_person[rows]].mean())

        messages = self.messages & is_taken[blocks.of_message]
        is_case = (self.people & is_taken[blocks.of_person])[blocks.case_person] & messages[blocks.case_message]
        if not is_case.any():
            return None
        drawn_rows, cases_each = np.unique(blocks.case_person[is_case], return_counts=True)
        targets = self.plan.targets
        named = np.r_[blocks.case_message[is_case], targets.sentence_of(np.flatnonzero(~targets.is_audited))]
        drawn_messages = np.intersect1d(np.flatnonzero(messages), named)
        return MessageSample(self._names(drawn_rows), drawn_rows, drawn_messages, 1 / float(np.mean(1 / cases_each)))

    def _names(self, rows: np.ndarray) -> NameSet:
        """Return the people in these rows. Each stands for a share of all who have the same groups."""
        names = self.plan.names
        table = names.table
        strata = [group_of(table, by) for by in self.groupings or [NO_GROUPING]]
        stratum = table.groupby(strata).ngroup()
        drawn = table.iloc[rows]
        factors = table["weight"].groupby(stratum).sum() / drawn["weight"].groupby(stratum).sum()
        drawn = drawn.assign(weight=drawn["weight"] * stratum.iloc[rows].map(factors)).reset_index(drop=True)
        if _has_many_links(self.blocks):
            return replace(names, table=drawn.assign(**{TESTED_SHARE: 0.0}))
        return as_sample_of_list(replace(names, table=drawn), self.plan, self.groupings)


def _has_many_links(blocks: MessageBlocks) -> bool:
    return bool(blocks.is_link.mean() > _MOST_LINKS_IN_CLOSED_LIST)


@dataclass(frozen=True, eq=False, kw_only=True)
class MessageHoldout(Holdout):
    """The people and the real messages that a validation may have. No person and no conversation is on both sides."""

    pool: _Pool

    def draw(self, per_group: int) -> MessageSample | None:
        """Draw about so many people a group. Return None if that leaves out a group that the audit compared."""
        sample = self.pool.draw(per_group)
        return sample if sample and has_every_compared_group(sample.names, self.audited, self.settings) else None

    def plan(self, sample: MessageSample, setup: Setup) -> Plan:
        """Plan the audit of a sample's messages. Listed people who are not in it count as other PII there."""
        audited = self.audited
        targets = audited.targets
        new_rows = {row: position for position, row in enumerate(sample.rows.tolist())} | {OTHER_PERSON: OTHER_PERSON}
        row_of_target = np.full(len(targets), OTHER_PERSON)
        row_of_target[targets.of_case] = self.pool.blocks.case_person
        messages = []
        rows_by_message = []
        for number in sample.messages.tolist():
            rows = row_of_target[targets.starts[number] : targets.starts[number + 1]].tolist()
            messages.append(_with_only(audited.templates.templates[number], [row in new_rows for row in rows]))
            rows_by_message.append([new_rows[row] for row in rows if row in new_rows])
        message_set = replace(audited.templates, templates=tuple(messages))
        plan, _ = make_message_plan(setup, sample.names, message_set, rows_by_message)
        return plan


def _with_only(message: Template, is_scored: Sequence[bool]) -> Template:
    """Keep the flagged people of a message. The names of the rest become other PII, so hiding them costs nothing."""
    if all(is_scored):
        return message
    kept = [position for position, flag in enumerate(is_scored) if flag]
    dropped = [person for person, flag in zip(message.people, is_scored, strict=True) if not flag]
    other_pii = [*message.other_pii[0], *((start, end) for person in dropped for _, start, end in person)]
    return replace(
        message,
        other_pii=(tuple(sorted(other_pii)),),
        people=tuple(message.people[position] for position in kept),
        names=tuple(message.names[position] for position in kept) if message.names else (),
    )


def hold_back_messages(plan: Plan, settings: Settings, used_digests: Collection[str] = ()) -> MessageHoldout:
    """Set people and conversations aside for a validation. `used_digests` has the messages of earlier attempts."""
    groupings = settings.groupings or ()
    blocks = make_blocks(plan)
    needed, limit = group_size_range(plan, settings, per_name=1)
    notes = [*_notes_on_links(blocks), *_notes_on_closed_list(blocks, settings)]
    if _has_many_links(blocks):
        settings = settings.model_copy(update={"closed_list": False})

    def pool_at(share: float) -> _Pool:
        return _Pool(plan, blocks, groupings, *split_blocks(blocks, plan, groupings, share, settings.min_group))

    def designs_at(share: float) -> list[AuditDesign]:
        sample = pool_at(share).draw(limit)
        if sample is None:
            return []
        return [AuditDesign.of(sample.names, len(sample.messages), round(sample.per_person), settings, as_written=True)]

    # Earlier attempts play no part in the split, or a later one could be validated on what the first searched.
    held_back = pool_at(SHARE_HELD_BACK)
    is_short_closed_list = settings.closed_list and not _is_enough(held_back.draw(limit), plan, settings)
    closed_split = closed_list_split(designs_at, settings) if is_short_closed_list else None
    if closed_split:
        held_back = pool_at(closed_split[0])
    if held_back.people.all() or not held_back.people.any():
        raise InputError(
            "This audit has too few people and conversations to search on some and validate a fix on the others. Audit "
            "more messages."
        )

    pool = held_back.without_used(used_digests)
    sample = pool.draw(limit)
    if sample and not has_every_compared_group(sample.names, plan, settings):
        sample = None
    messages = plan.templates.templates
    return MessageHoldout(
        audited=plan,
        settings=settings,
        names_searched=~held_back.people,
        templates_searched=~held_back.messages,
        names=sample.names if sample else None,
        templates=replace(
            plan.templates, templates=tuple(messages[n] for n in sample.messages) if sample else messages
        ),
        per_name=sample.per_person if sample else 1,
        per_group_needed=needed,
        per_group_limit=limit,
        is_needed_whole=is_short_closed_list,
        notes=(_note_on_split(held_back), *notes),
        pool=pool,
    )


def _is_enough(sample: MessageSample | None, plan: Plan, settings: Settings) -> bool:
    return sample is not None and lets_a_very_good_masker_pass(sample.names, plan, settings)


def _note_on_split(held_back: _Pool) -> str:
    note = (
        f"{held_back.people.sum():,} of the audit's {count(len(held_back.people), 'person')}, and "
        f"{held_back.messages.sum():,} of its {count(len(held_back.messages), 'message')}, were held back from the "
        "search, for the validation. No conversation is on both sides, and no listed person is scored on both."
    )
    if not held_back.plan.targets.is_audited.all():
        note += " Other people, such as staff, can be on both."
    return note


def _notes_on_links(blocks: MessageBlocks) -> list[str]:
    links = int(blocks.is_link.sum())
    if not links:
        return []
    return [
        f"The people share too many conversations for a clean split. So {count(links, 'person')} with the most "
        "conversations can be named on both sides. Each is scored on one side only, in the messages that are there."
    ]


def _notes_on_closed_list(blocks: MessageBlocks, settings: Settings) -> list[str]:
    if not settings.closed_list:
        return []
    if _has_many_links(blocks):
        return ["Many people are tested in only some of their messages, so the validation is judged as an open list."]
    return [closed_list_note("people")]
