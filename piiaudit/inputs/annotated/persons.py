"""Decides which of a file's labels mark persons: those of the one list, and those that the user adds."""

from collections import Counter
from collections.abc import Iterable, Sequence

from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.name_labels import Extent, extent


def person_extent(label: str, added: Sequence[str]) -> Extent | None:
    """Say whether a label marks a whole name or a part of one. Returns None if it marks no person."""
    return extent(label) or ("whole" if label.casefold() in map(str.casefold, added) else None)


def other_labels(labels: Iterable[str], added: Sequence[str], file: str) -> tuple[tuple[str, int], ...]:
    """Count the labels that are not on the list, commonest first. Refuses an added label that the file lacks."""
    counts = Counter(labels)
    for label in added:
        if label.casefold() not in map(str.casefold, counts):
            raise InputError(
                f"{file} has no label {quoted(label)}. Its labels are: {abridged_list(sorted(counts), 30)}."
            )
    return tuple((label, count) for label, count in counts.most_common() if extent(label) is None)


def label_notes(others: Sequence[tuple[str, int]], added: Sequence[str]) -> list[str]:
    """Tell the user which of the other labels were taken for persons, and which were not."""
    taken = [label for label, _ in others if person_extent(label, added)]
    not_taken = [f"{label} ({count:,})" for label, count in others if label not in taken]
    notes = []
    if taken:
        notes.append(f"Taken for persons by your choice: {', '.join(taken)}.")
    if not_taken:
        notes.append(f"Labels not taken for persons: {abridged_list(not_taken, 60)}.")
    return notes
