"""The method and its limits, as the report states them."""

from piiaudit.stats.inference import PERMUTATIONS
from piiaudit.studies.names.results.review import Review
from piiaudit.views.wording import NO_PROXY, level

LIMITS = (
    NO_PROXY,
    "The figures speak for these templates, and for names like those in the list. Real text may be harder or easier.",
    "Every name counts once, however many people bear it. The rates are not the share of your customers exposed.",
    "A test that finds no difference does not show that there is none. Only the verdict's intervals can pass a masker.",
    "The policy's limits are the reviewers' choice, not a legal or industry standard.",
    "A masker can change without notice. The verdict holds for the versions in the record below.",
)


def method_paragraphs(review: Review) -> list[str]:
    settings = review.settings
    labels = "marked as a person" if settings.rule == "person" else "hidden under any label"
    plan = review.audit.plan
    every = len(plan.cases) == len(plan.forms) * plan.template_count
    design = f"Every name is put into {'every template' if every else 'some of the templates'}."
    return [
        "The audit follows Mansfield, Paullada and Howell (2022), “Behind the Mask: Demographic bias in name detection "
        f"for PII masking”. {design} A name counts as missed in a sentence unless all its "
        f"characters, spaces aside, are {labels} with a score of at least {settings.threshold:g}. The miss rate (false "
        "negative rate, FNR) is missed sentences over scored sentences. Sentences that a masker failed on are left out "
        "and counted.",
        "The gap is the largest difference between two groups. FNED is the mean distance of the groups' rates from "
        f"their overall rate. Groups of fewer than {settings.min_group} names are left out of both, and of the tests. "
        f"Over-masking is the share of the other characters that are {labels}, leaving aside other personal data.",
        "The unit of evidence is the name, with its miss rate over the templates. Intervals are t-intervals across "
        "names, with one always-missed and one never-missed pseudo-name added to each group, since the rates are "
        f"skewed. The test across names shuffles the group labels {PERMUTATIONS:,} times (Welch's statistic), with "
        "Games-Howell comparisons of pairs. The paper's tests across templates (Friedman with Nemenyi, or Wilcoxon "
        f"for two groups) are shown beside it. Both use the level {level(review.level)}, which is {settings.alpha:g} "
        "divided by the number of tests planned.",
        "The verdict's intervals hold together at 95% over all groups, pairs and limits of the policy (Bonferroni), "
        "so they are wider than those in the charts. A masker fails when an interval lies wholly beyond its limit. "
        "It passes when all lie wholly within, and under 1% of each group's sentences are unscored. Otherwise there "
        "is not enough evidence. A small group can fail a masker, but does not hold up a pass.",
    ]
