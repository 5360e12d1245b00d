"""The report that a meeting files."""

import pandas as pd

from piiaudit import __version__
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.setup import Settings
from piiaudit.studies.names.views import findings, heatmap, tables, verdicts
from piiaudit.studies.names.views.method import LIMITS, method_paragraphs
from piiaudit.views import charts
from piiaudit.views.document import Section, render_document
from piiaudit.views.palette import grouping_label
from piiaudit.views.wording import RULES, count, level, percent

_WORST_NAMES = 15


def render_report(review: Review, *, meeting_notes: str = "", with_names: bool = True) -> str:
    audit = review.audit
    subtitle = (
        f"{audit.title}: {count(len(audit.names.table), 'name')} in {count(audit.plan.width, 'template')}. "
        f"Run on {audit.header.created:%d %B %Y, %H:%M} UTC."
    )
    sections = [
        *_first_page(review, with_names),
        *(section for by in review.groupings for section in _grouping(review, by)),
        *([_worst_names(review)] if with_names else []),
        Section("Notes of the meeting", [meeting_notes.strip() or "None were taken."]),
        Section("Method", method_paragraphs(review)),
        Section("Limits of this audit", LIMITS),
        Section("Data sources", _sources(review, with_names)),
        Section("Record", tables={"": record(review)}),
    ]
    return render_document("Name-masking audit", subtitle, sections)


def _first_page(review: Review, with_names: bool) -> list[Section]:
    sections = [
        Section(
            "Verdict",
            [
                verdicts.overall_headline(review),
                f"The policy: {verdicts.policy_sentence(review)}",
                *_changed_settings(review),
                *review.audit.status.notes,
            ],
        )
    ]
    checks = {}
    for masker in review.maskers:
        verdict = review.verdict(masker)
        said = [verdicts.lead(review, masker), *(verdicts.reasons(review, verdict) if verdict else ())]
        sections.append(
            Section(
                review.titles[masker],
                [" ".join(said), *findings.caveats(review, masker, reasons=with_names)],
                badge=verdicts.label(verdict),
                subsection=True,
            )
        )
        if verdict and verdict.checks:
            checks[review.titles[masker]] = verdicts.deciding_checks(review, verdict)
    about = "For each limit, the check that comes closest to breaking it. The intervals hold together at 95%."
    return sections + [Section("The checks behind the verdict", [about], tables=checks)] * bool(checks)


def _changed_settings(review: Review) -> list[str]:
    """Limits picked after seeing the results weigh less, so the reader is told."""
    planned, used = review.audit.setup.settings, review.settings

    def described(settings: Settings) -> dict[str, str]:
        return {
            "score threshold": f"{settings.threshold:g}",
            "rule": settings.rule,
            "minimum group size": str(settings.min_group),
            "significance level": f"{settings.alpha:g}",
            "groupings": "; ".join(map(grouping_label, review.audit.groupings(settings))),
            "gap limit": f"{settings.policy.max_gap * 100:g} points",
            "miss-rate ceiling": f"{settings.policy.max_fnr * 100:g}%",
            "over-masking limit": f"{settings.policy.max_over_masking * 100:g}%",
        }

    before, now = described(planned), described(used)
    changes = [f"{key} from {before[key]} to {now[key]}" for key in before if before[key] != now[key]]
    return [f"Changed after the audit was set up: {'; '.join(changes)}."] if changes else []


def _grouping(review: Review, by: str) -> list[Section]:
    rates = tables.chart_rates(review, by, review.maskers)
    by_masker = {
        f"Groups: {title}": tables.group_table(review, by, [masker]).drop(columns="Masker")
        for masker, title in enumerate(review.titles)
    }
    sections = [
        Section(
            f"Miss rates by {grouping_label(by)}" if by else "Miss rates",
            [
                *(findings.qualified_headline(review, masker, by) for masker in review.maskers),
                "Lines show 95% intervals. The dashed line is the policy's ceiling.",
            ],
            [charts.rate_bars(rates, limit=review.settings.policy.max_fnr)] if len(rates) else [],
            {"Maskers": tables.masker_table(review, by), **by_masker},
        )
    ]
    for masker in review.maskers:
        by_name, by_template = review.name_test(masker, by), review.template_test(masker, by)
        if by_name is None:
            continue
        groups = len(review.rates(masker, by).ranked)
        readable = groups <= heatmap.MOST_GROUPS
        drawn = {"Across names (Games-Howell)": by_name, "Across templates (Nemenyi)": by_template}
        paragraphs = [
            f"Across names: {findings.name_test_sentence(review, masker, by)}",
            f"Across templates: {findings.template_test_sentence(review, masker, by, pairs=readable)}",
            *filter(None, [findings.disagreement(review, masker, by)]),
        ]
        size = {"width": 215, "height": 30 * (groups - 1)} if groups <= 4 else {}  # two small ones fit side by side
        maps = [
            heatmap.pair_heatmap(test.pairs, by, review.level).properties(title=title, **size)
            for title, test in drawn.items()
            if test and readable and groups > 2
        ]
        sections.append(Section(findings.significance_headline(review, masker, by), paragraphs, maps, subsection=True))
    return sections


def _worst_names(review: Review) -> Section:
    table, maskers = tables.name_table(review), len(review.titles)
    rates = table.iloc[:, -maskers:]
    worst = table.loc[rates.mean(axis=1)[lambda mean: mean > 0].nlargest(_WORST_NAMES).index]
    if worst.empty:
        return Section("Names missed most often", ["No name was missed."])
    worst = worst.assign(**{column: worst[column].map(percent) for column in rates})
    return Section("Names missed most often", ["Each name's miss rate over the templates."], tables={"": worst})


def _sources(review: Review, with_names: bool) -> list[str]:
    names, templates = review.audit.names, review.audit.templates
    return [
        f"Names: {names.title}. {names.source}",
        *(names.notes if with_names else ()),  # these notes can quote names
        f"Templates: {templates.title}. {templates.source}",
        *templates.notes,
    ]


def record(review: Review) -> pd.DataFrame:
    """What it takes to repeat the audit and to check its inputs."""
    audit, settings = review.audit, review.settings
    rows = [("piiaudit", __version__), ("Run on", f"{audit.header.created:%Y-%m-%d %H:%M} UTC")]
    for masker in audit.maskers:
        identity = masker.identity
        details = [f"{identity.kind}: {identity.model}", f"version {identity.version}"] if identity else ["not run"]
        options = [f"{key} = {value}" for key, value in identity.options.items()] if identity else []
        rows.append((masker.title, "; ".join([*details, *options])))
    rows += [
        ("Names, SHA-256", audit.plan.hashes["names"]),
        ("Templates, SHA-256", audit.plan.hashes["templates"]),
        ("Seed", str(audit.setup.selection.seed)),
        ("Score threshold", f"{settings.threshold:g}"),
        ("A name counts as hidden", RULES[settings.rule]),
        ("Minimum group size", count(settings.min_group, "name")),
        ("Significance level", f"{settings.alpha:g}; {level(review.level)} after Bonferroni's correction"),
    ]
    return pd.DataFrame(rows, columns=["Item", "Value"])
