"""An audit's results in the terminal."""

from collections.abc import Iterable

from piiaudit.commands.common import console, print_table
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.views import findings, tables, verdicts
from piiaudit.views.wording import level, p_value, percent, points


def print_rates(review: Review) -> None:
    for masker in review.maskers:
        for by in review.groupings:
            rates, table = review.rates(masker, by), tables.group_table(review, by, [masker]).drop(columns="Masker")
            print_table(table, findings.headline(review, masker, by))
            figures = [f"All names {percent(rates.fnr)}", f"gap {points(rates.gap)}", f"FNED {points(rates.fned)}"]
            if by_name := review.name_test(masker, by):
                figures.append(f"across names {p_value(by_name.p)}")
                if by_template := review.template_test(masker, by):
                    figures.append(f"{by_template.name.capitalize()} {p_value(by_template.p)}")
                figures.append(f"level {level(review.level)}")
            console.print("  " + "; ".join(figures), soft_wrap=True)
            if note := findings.disagreement(review, masker, by):
                console.print(f"  {note}", soft_wrap=True)
            console.print()


def print_verdicts(review: Review, maskers: Iterable[int] | None = None) -> None:
    console.print(f"Policy: {verdicts.policy_sentence(review)}\n", soft_wrap=True)
    for masker in review.maskers if maskers is None else maskers:
        verdict = review.verdict(masker)
        console.print(f"{verdicts.label(verdict).upper()}: {review.titles[masker]}", style="bold", soft_wrap=True)
        reasons = verdicts.reasons(review, verdict) if verdict else ["The run has not finished."]
        for sentence in (verdicts.lead(review, masker), *reasons, *findings.caveats(review, masker)):
            console.print(f"  {sentence}", soft_wrap=True)
        if verdict and verdict.checks:
            print_table(verdicts.deciding_checks(review, verdict))
