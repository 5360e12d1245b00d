"""Decides which of a table's other columns sort the names into groups."""

from collections.abc import Sequence

from piiaudit import limits
from piiaudit.errors import PossibleAnswer, Question
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.inputs.names import headings
from piiaudit.inputs.names.contents import Column, whole_number
from piiaudit.inputs.names.headings import NAMES, SEXES
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.questions import answer
from piiaudit.inputs.tables import heading_key, heading_words

# Above this many labels, a column in which few rows share one is no grouping.
_FEW_LABELS = 30


def reason_to_ignore(column: Column) -> str | None:
    """Return the reason why a column is no grouping unless the user picks it, or None if it is one."""
    heading = column.heading
    if not column.values:
        return "empty"
    if column.numeric:
        return "numbers are a group only if you pick them"
    if _is_plainly_a_grouping(column):
        return None
    if _holds_companies(column):
        return "companies are a group only if you pick them"
    if heading.only(*SEXES) and column.wordy:
        return "holds people's names"
    if heading.has("remark") and not heading.has("group") and len(column.values) > len(column.filled) / 2:
        return "free text"
    if heading.only("rank") and column.codes:
        return "row numbers or ranks"
    if heading.has("thing") and column.mostly_different:
        return "a value of its own for nearly every name"
    labels = column.cells[column.cells != ""]
    distinct = labels.nunique() if len(column.values) <= limits.GROUPS else len(column.values)
    return None if distinct <= max(_FEW_LABELS, min(limits.GROUPS, len(labels) / 2)) else "too many different values"


def check_coded_groups(numeric: Sequence[Column], groups: Sequence[Column], asked: ReadingOptions, file: str) -> None:
    """Ask before leaving out numbers that stand for sexes or races, since an audit without them compares nobody.

    A user who has said what to group by is not asked.
    """
    coded = [column for column in numeric if _holds_codes_of_groups(column)]
    if not coded or asked.picked or asked.groups is not None:
        return
    titles = [column.title for column in coded]
    shown = abridged_list(list(map(quoted, titles)))
    ignoring = answer("No, ignore them", "ignored", (*(asked.ignored or ()), *titles))
    choices = [answer_picking("Yes, group by them", coded, groups, asked), ignoring]
    raise Question(file, f"Are the numbers in {shown} codes for groups of people?", choices)


def answer_picking(
    label: str, picked: Sequence[Column], others: Sequence[Column], asked: ReadingOptions
) -> PossibleAnswer:
    """Make the answer that picks columns as groups.

    Its option also names those of the `others` that are groups anyway, because `run` compares only what `--by` names.
    """
    titles = [column.title for column in picked]
    kept = [column.title for column in others if column not in picked and not reason_to_ignore(column)]
    option = answer(label, "picked", (*titles, *kept), flag="--by").option
    return PossibleAnswer(label, {"picked": (*(asked.picked or ()), *titles)}, option)


def _is_plainly_a_grouping(column: Column) -> bool:
    return column.heading.has("race", "gender") or heading_key(column.title) == "group"


def _holds_codes_of_groups(column: Column) -> bool:
    are_codes = len(column.values) <= _FEW_LABELS and column.most(lambda cell: cell.isdecimal() or whole_number(cell))
    return are_codes and _is_plainly_a_grouping(column) and not headings.is_statistic(column.title)


def _holds_companies(column: Column) -> bool:
    """Go by a heading such as "Parent company" and not "Company size", or else by endings such as Ltd."""
    ends_so = not headings.words_for("firm").isdisjoint(map(heading_key, heading_words(column.title)[-1:]))
    if ends_so or (column.heading.has("firm") and column.heading.only("firm", *NAMES)):
        return not column.flags
    # A department may be called Customer Services.
    return column.companies and not column.heading.has("group")
