"""Sorts the people and the real messages of an audit into blocks that share no person and no conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from piiaudit.audit.plan import Plan
from piiaudit.corpus import seeded
from piiaudit.corpus.model import group_of

# With more than this share of the people in one block, the two sides could not be made alike.
_LARGEST_BLOCK = 0.1


@dataclass(frozen=True, eq=False)
class MessageBlocks:
    """The blocks of an audit of real messages. A block has people with all their conversations.

    Where shared conversations would join too many people, those with the most conversations are made *links*. A link
    is a block alone, and their conversations lie in other blocks.
    """

    # The block of each row of the name table, and of each message.
    of_person: np.ndarray
    of_message: np.ndarray
    is_link: np.ndarray
    # A seeded number from 0 to 1 for each block.
    chance: np.ndarray
    # The row of the name table, and the message, of each of the plan's cases.
    case_person: np.ndarray
    case_message: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        """The number of people in each block."""
        return np.bincount(self.of_person, minlength=len(self.chance))

    def people_named_in(self, messages: np.ndarray) -> np.ndarray:
        """Flag the people who have a case in one of the flagged messages."""
        return np.bincount(self.case_person[messages[self.case_message]], minlength=len(self.of_person)) > 0


def make_blocks(plan: Plan) -> MessageBlocks:
    """Find the blocks, with as few links as keep them small."""
    person = plan.forms["name"].to_numpy(np.int64)[plan.cases.form]
    message = plan.cases.template.astype(np.int64)
    conversation = _conversations(plan)
    conversation_count = int(conversation.max()) + 1
    person_count = len(plan.names.table)
    ties = pd.DataFrame({"person": person, "conversation": conversation[message]}).drop_duplicates()
    conversations_each = np.bincount(ties["person"], minlength=person_count)
    busiest_first = np.argsort(-conversations_each, kind="stable")[: np.count_nonzero(conversations_each > 1)]

    link_count = 0
    while True:
        is_link = np.isin(np.arange(person_count), busiest_first[:link_count])
        kept = ties[~is_link[ties["person"]]]
        block = _components(kept["person"], person_count + kept["conversation"], person_count + conversation_count)
        largest = np.bincount(block[:person_count]).max()
        if largest <= max(1, _LARGEST_BLOCK * person_count) or link_count >= len(busiest_first):
            break
        link_count += 1 + link_count // 4
    chance = seeded.generator(plan.setup.selection.seed, "holdout").random_sample(block.max() + 1)
    return MessageBlocks(block[:person_count], block[person_count + conversation], is_link, chance, person, message)


def _conversations(plan: Plan) -> np.ndarray:
    """Number each message's conversation. Those that have a message with the same text are one."""
    clusters = plan.templates.clusters
    digests = [message.digest for message in plan.templates.templates]
    first_with_text = pd.Series(clusters).groupby(digests).transform("first")
    return np.asarray(_components(pd.Series(clusters), first_with_text, plan.message_count)[clusters])


def _components(ones: pd.Series, others: pd.Series, node_count: int) -> np.ndarray:
    edges = sparse.coo_array((np.ones(len(ones), bool), (ones, others)), shape=(node_count, node_count))
    return np.asarray(connected_components(edges, directed=False)[1], np.int64)


def split_blocks(
    blocks: MessageBlocks, plan: Plan, groupings: Sequence[str], share: float, min_group: int
) -> tuple[np.ndarray, np.ndarray]:
    """Hold back about this share of every group and every kind of text. Returns flags for people and for messages."""
    table = plan.names.table
    groups = pd.DataFrame({by: group_of(table, by) for by in groupings}, table.index)
    stratum = groups.groupby(list(groups)).ngroup() if len(groupings) else pd.Series(0, table.index)
    kinds = pd.Series([repr((message.language, message.kinds)) for message in plan.templates.templates])
    keys = pd.DataFrame({"chance": blocks.chance, "size": blocks.sizes})
    keys["stratum"] = stratum.groupby(blocks.of_person).min()
    keys["kind"] = kinds.groupby(blocks.of_message).first()
    in_order = keys.sort_values(["stratum", "kind", "chance"])

    is_held = np.zeros(len(keys), bool)
    has_people = in_order["size"] > 0
    is_held[in_order.index[has_people]] = _in_proportion(in_order["size"][has_people].tolist(), share)
    is_held[in_order.index[~has_people]] = _in_proportion([1] * int((~has_people).sum()), share)
    for by in groups:
        _keep_groups_comparable(is_held, blocks, groups[by], min_group)

    messages = is_held[blocks.of_message]
    people = is_held[blocks.of_person]
    # A link whose conversations all fell on one side belongs there.
    return (people | ~blocks.people_named_in(~messages)) & blocks.people_named_in(messages), messages


def _in_proportion(sizes: Sequence[int], share: float) -> list[bool]:
    """Flag some of these sizes, so that the flagged ones stay as near as they can to this share of all so far."""
    flags = []
    shortfall = 0.0
    for size in sizes:
        shortfall += share * size
        flags.append(shortfall >= size / 2)
        if flags[-1]:
            shortfall -= size
    return flags


def _keep_groups_comparable(is_held: np.ndarray, blocks: MessageBlocks, groups: pd.Series, min_group: int) -> None:
    """Hold back further blocks, until each group that the audit compared has the minimum size again."""
    for group, rows in groups.groupby(groups).indices.items():
        if not group or len(rows) < min_group:
            continue
        own_blocks = blocks.of_person[rows]
        while is_held[own_blocks].sum() < min_group:
            searched = own_blocks[~is_held[own_blocks]]
            is_held[searched[np.argmin(blocks.chance[searched])]] = True
