"""States the audit's method and its limits, for the report."""

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.views import closed_list, exposure
from piiaudit.audit.views.significance import NO_SECOND_TEST
from piiaudit.audit.views.unit_and_scope import ONE_MESSAGE
from piiaudit.presentation.wording import NAMES_ARE_NOT_IDENTITY, format_level, plural
from piiaudit.stats.inference import PERMUTATIONS


def limits(results: AuditResults) -> list[str]:
    """Return the paragraphs on what this audit cannot show."""
    if results.unit == "person":
        on_groups = "A person's group is the one that the source gives. piiaudit never guesses it from a name."
        on_rates = f"The rates are shares of the people in the source, and of no others. {ONE_MESSAGE}"
    else:
        on_groups = NAMES_ARE_NOT_IDENTITY
        on_rates = (
            "Each name counts once, however common it is. The rates are not the share of your customers who are missed."
        )
    if results.as_written:
        on_text = _limits_of_messages(results)
    elif results.settings.scope == "similar":
        on_text = "The figures apply to text like these templates, and only if the templates are a fair sample of it."
    else:
        on_text = "The figures apply only to these templates. Real text may be harder or easier."
    return [
        on_groups,
        on_rates,
        on_text,
        "A test that finds no difference does not show that there is none. Only the verdict's intervals "
        "can pass a masker.",
        "The policy's limits are the reviewers' choice, not a legal or industry standard.",
        "A masker can change without notice. The verdict holds for the versions on record.",
    ]


def _limits_of_messages(results: AuditResults) -> str:
    unlisted = (
        "Only names that a list, a column or an annotation gives are checked. A nickname, an unlisted person or other "
        "personal data may be visible without being counted."
    )
    if results.settings.scope == "similar":
        return f"The figures apply to messages like these, and only if these are a fair sample of them. {unlisted}"
    return f"The figures apply only to these messages. {unlisted}"


def _cases_and_rates(results: AuditResults, hidden_by_rule: str) -> str:
    """Say what a case is, when it is missed, and how the miss rate is worked out."""
    plan = results.audit.plan
    hidden = (
        f"all its characters, spaces aside, are {hidden_by_rule} with a score of at least "
        f"{results.settings.threshold:g}"
    )
    if results.as_written:
        return (
            "It reads real messages as they were written. A case is one listed person in one message, and is missed "
            f"unless, for every mention, {hidden}. In redacted text, any hiding counts. A person's miss rate is missed "
            "cases over scored cases, and a group's (false negative rate, FNR) is the mean over its people. Cases "
            f"without a usable answer are left out and counted. {exposure.ABOUT}"
        )
    if plan.crossed:
        design = "Every name is put into every template."
    else:
        design = (
            f"Each {results.unit} is put into {plan.per_name:,} of the templates, and the groups get the same mix of "
            "templates."
        )
    return (
        f"{design} A name counts as missed in a sentence unless {hidden}. The miss rate (false negative rate, FNR) is "
        "missed sentences over scored sentences. Sentences that a masker failed on are left out and counted."
    )


def _second_test(results: AuditResults) -> str:
    """Say whether the paper's own tests are given too, and at what level the tests are made."""
    level = f"{format_level(results.level)}, which is {results.settings.alpha:g} divided by the number of tests planned"
    if results.as_written:
        return f"Its level is {level}. {NO_SECOND_TEST}"
    return (
        "The paper's tests across templates (Friedman with Nemenyi, or Wilcoxon for two groups) are shown beside it. "
        f"Both use the level {level}."
    )


def _statistics(results: AuditResults) -> str:
    """Describe the unit of evidence, the intervals and the test across names or people."""
    units = plural(results.unit)
    if results.as_written:
        sentences = ["The unit of evidence is the person, with their miss rate over the messages that name them."]
    elif results.unit == "person":
        sentences = [
            "The unit of evidence is the person, with their name's miss rate over their templates.",
            "A large group is sampled, and every rate is weighted back to the people in the source.",
        ]
    else:
        sentences = ["The unit of evidence is the name, with its miss rate over its templates."]
    sentences.append(
        f"Intervals are t-intervals across {units}, and each group gets two made-up members, one always missed and one "
        "never missed. That keeps an interval honest when a rate is near 0% or 100%."
    )
    sentences += closed_list.method_sentences(results)
    if results.settings.scope == "similar" and results.audit.plan.as_written:
        sentences.append("People in one conversation tend to fare alike, and the intervals allow for that.")
    elif results.settings.scope == "similar":
        sentences.append(
            "The templates count as a sample too, so the intervals allow for other templates being easier or harder."
        )
    sentences.append(f"The test across {units} {_name_test_methods(results)}, with Games-Howell comparisons of pairs.")
    return " ".join(sentences)


def _name_test_methods(results: AuditResults) -> str:
    """Describe the kinds of test that were used, or the usual one if none was."""
    possible_tests = [masker.name_test(by) for masker in results.maskers for by in results.groupings]
    tests = [test for test in possible_tests if test is not None]
    methods = []
    if not tests or any(test.shuffled for test in tests):
        methods.append(f"shuffles the group labels {PERMUTATIONS:,} times (Welch's statistic)")
    if any(not test.shuffled for test in tests):
        methods.append("is that of the widest pair, adjusted for being the widest")
    return " or ".join(methods)


def method_paragraphs(results: AuditResults) -> list[str]:
    """Return the paragraphs on how this audit's figures and verdict were worked out."""
    settings = results.settings
    cases = plural(results.case_noun)
    hidden_by_rule = "marked as a person" if settings.rule == "person" else "hidden under any label"
    return [
        "The audit follows Mansfield, Paullada and Howell (2022), “Behind the Mask: Demographic bias in name detection "
        f"for PII masking”. {_cases_and_rates(results, hidden_by_rule)}",
        "The gap is the largest difference between two groups. The average distance (FNED) is the mean distance of the "
        f"groups' rates from their overall rate. Groups of fewer than {settings.min_group} {plural(results.unit)} are "
        "left out of both, and of the tests. “Other text hidden” (over-masking) is the share of the remaining "
        f"characters that are {hidden_by_rule}. Other personal data does not count towards it.",
        f"{_statistics(results)} {_second_test(results)}",
        "The verdict uses an interval for every group, every pair of groups and the other text hidden. There is a 95% "
        "chance that all of them are right at once (Bonferroni), so they are wider than those in the charts. A masker "
        "fails when an interval lies wholly beyond its limit. It passes when all lie wholly within, and under 1% of "
        f"each group's {cases} are unscored. Otherwise there is not enough evidence. The miss rate of the other people "
        "named in the text has the same limit as a group's.",
        "The miss-rate limit also applies to parts of the audit, so that a good average cannot hide a leak. Those "
        "parts are each language, kind of text, combination of groups, small group and spelling of the names. They "
        "also include those in no group, and answers that were asked a second time. A part fails a masker when its "
        "whole interval is over the limit. It rules out a pass when it is over the limit with 95% confidence, or would "
        f"be if its unscored {cases} were misses. A part never rules out a pass only by being small. A masker with a "
        "deny list must pass on those who are not on it, unless the list of names is closed.",
    ]
