"""Builds the sections of the report, and sheets of the workbook, that say who is still named in real messages."""

import numpy as np
import pandas as pd

from piiaudit.audit.as_written.account import match_sentences
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.sentences import scored_targets
from piiaudit.audit.views import exposure, findings, many_groups, names, verdicts
from piiaudit.presentation.document import Section
from piiaudit.presentation.palette import grouping_label
from piiaudit.presentation.wording import percent

ABOUT_PASSAGES = "[Square brackets] mark what was hidden. This file holds message text: share it as you would that."
_MOST_PEOPLE = 25
_MOST_PASSAGES = 25


def answer_sections(results: AuditResults) -> list[Section]:
    """Return the sections that open the report: the answer, by group, and what was matched. They name nobody."""
    scored = [masker for masker in results.maskers if masker.outcomes().scored.any()]
    paragraphs = [*map(exposure.paragraph, results.maskers), verdicts.overall_headline(results)]
    sections = [Section("Who is still named", paragraphs, small_print=[exposure.ABOUT])]
    for masker in scored:
        by_caption = {
            f"By {grouping_label(by)}" if by else "": exposure.group_table(masker, by) for by in results.groupings
        }
        leading = findings.leading_grouping(masker)
        chart = exposure.group_chart(masker, leading, exposure.groups_to_show(masker, leading))
        note = many_groups.note(len(masker.rates(leading).table), many_groups.ROWS)
        sections.append(
            Section(masker.title, [note] if note else [], charts=[chart], tables=by_caption, subsection=True)
        )
    if matches := results.audit.plan.matches:
        sections.append(Section("What was checked", [" ".join(match_sentences(matches))], subsection=True))
    return sections


def people_section(results: AuditResults) -> Section:
    """Return the section that lists the people who are exposed most, with passages if the results hold the text."""
    by_caption = {}
    for masker in results.maskers:
        people = exposure.people_table(masker.outcomes(), results.groupings[0])
        people = people[people[exposure.STILL_NAMED_IN] > 0].head(_MOST_PEOPLE)
        if len(people):
            by_caption[masker.title] = people.assign(**{"Miss rate": people["Miss rate"].map(percent)})
        shown = passage_table(masker, _MOST_PASSAGES)
        if len(shown):
            by_caption[f"{masker.title}: up to {_MOST_PASSAGES} passages"] = shown
    title = "The people who are still named"
    if not by_caption:
        return Section(title, ["No listed person is still named in the messages that could be scored."])
    about = f"Up to {_MOST_PEOPLE} people, by the number of messages that still name them. exposed.csv has every place."
    on_text = ABOUT_PASSAGES if results.audit.holds_messages else "The text of the messages is left out."
    return Section(title, [about, on_text], tables=by_caption)


def passage_table(masker: MaskerResults, most: int) -> pd.DataFrame:
    """Lay out the passages in which listed people are still named. It is empty if the text is withheld."""
    outcomes = masker.outcomes()
    cases = np.flatnonzero(outcomes.exposed & masker.audit.holds_messages)[:most]
    scored = scored_targets(masker.audit, masker.position, outcomes.targets[cases], masker.settings)
    people = outcomes.people["name"].iloc[outcomes.person[cases]]
    rows = [(name, case.label, names.bracketed(case)) for name, case in zip(people, scored, strict=True)]
    return pd.DataFrame(rows, columns=["Name", "Message", "Passage"])
