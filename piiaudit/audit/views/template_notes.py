"""What to say of an audit's text: where its slots came from, its languages, and the kinds of it in which names leak."""

from collections import Counter

import pandas as pd

from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.text_kinds import LANGUAGE, Rate
from piiaudit.audit.views.unit_and_scope import group_heading
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.corpus.finders import ANNOTATION, FINDERS, MAY_HOLD_NAMES
from piiaudit.corpus.model import NO_GROUPING, TemplateSet
from piiaudit.maskers.languages import disagreements
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count, listed, percent, percent_range, plural

_KINDS_NAMED = 6
_WANTED = {"first": "a first name", "last": "a surname", "full": "a full name", "reversed": "a full name"}


def unreviewed(templates: TemplateSet) -> str:
    """Empty where there are none."""
    if not (number := templates.unreviewed):
        return ""
    total = count(len(templates.templates), "template")
    return f"{number:,} of {total} from real messages had no review. {MAY_HOLD_NAMES}"


def lacking_parts(plan: Plan) -> str | None:
    kind = NAME_SETS[plan.setup.names].kind if plan.setup.names in NAME_SETS else None
    wants = [{form.part for form in template.forms} - {"", kind} for template in plan.templates.templates]
    if kind is None:  # a list of single words is likelier one of first names
        wants = [parts - {"first"} for parts in wants]
    if not (number := sum(map(bool, wants))) or plan.names.are_full:
        return None
    have = {"first": "first names only", "last": "surnames only"}.get(kind or "", "single names")
    wanted = " or ".join(sorted({_WANTED[part] for parts in wants for part in parts}))
    return (
        f"The audited names are {have}, but {number:,} of {count(plan.template_count, 'template')} had {wanted} in a "
        "slot. Those get the name as it is, which a masker may find easier or harder. For text closer to yours, audit "
        "full names."
    )


def wrong_languages(plan: Plan, specs: list[str] | tuple[str, ...]) -> list[str]:
    return list(map(plain, disagreements(specs, Counter(template.language for template in plan.templates.templates))))


def before_the_run(plan: Plan, specs: list[str] | tuple[str, ...]) -> list[str]:
    return [*filter(None, [lacking_parts(plan)]), *wrong_languages(plan, specs)]


def english_senses(templates: TemplateSet) -> str:
    """Empty for English text."""
    if templates.languages.keys() <= {"en"}:
        return ""
    return "WordNet knows only English. In this audit's other text, a name may have meanings that it does not list."


def _with_interval(rate: Rate | pd.Series) -> str:
    return f"{percent(rate.fnr)} ({percent_range(rate.low, rate.high)})"


def flattery(masker: MaskerResults) -> str | None:
    """Where this masker's own model proposed slots."""
    if not masker.audit.templates.from_messages:
        return None
    own, rest = masker.own_slots()
    if not own:
        return None
    title, total = masker.title, masker.audit.plan.template_count
    said = (
        f"The model of {title} was among the finders of {own:,} of {count(total, 'template')}. That flatters it: "
        "those are places where it has seen a name before."
    )
    if not rest.names:
        return f"{said} No other slot was scored, so its true rate is probably higher. Review the messages for more."
    return (
        f"{said} In the {total - own:,} that it had not found itself, it misses {_with_interval(rest)}, against "
        f"{percent(masker.outcomes().fnr)} in all."
    )


def slot_origins(results: AuditResults) -> str | None:
    templates = results.audit.templates
    found = Counter(finder for one in templates.templates if one.origin for finder in one.origin.found_by)
    if not found:
        return None
    finders = listed(f"{FINDERS.get(finder, finder)} ({number:,})" for finder, number in found.most_common())
    exact = found[ANNOTATION] == len(templates.templates)
    unfound = "" if exact else " Names that nobody found became no slot, so the true rates are probably higher."
    return f"The slots come from real messages, where the names were found by {finders}.{unfound}"


def weak_kinds(masker: MaskerResults) -> str | None:
    """A verdict over all the text must not hide a part of it that is over the limit."""
    verdict, limit = masker.verdict(), masker.settings.policy.max_fnr
    if verdict is None or verdict.decision == "fail":
        return None
    over = [
        f"{heading} “{row.kind}”, {_with_interval(row)}"
        for heading in masker.results.splits
        for row in masker.by_kind(heading, NO_GROUPING).itertuples()
        if row.low > limit
    ]
    if not over:
        return None
    return (
        f"The verdict is for all the text together. In parts of it the miss rate is over the limit: {'; '.join(over)}."
    )


def kinds_sentence(masker: MaskerResults, heading: str) -> str:
    table = masker.by_kind(heading, NO_GROUPING).sort_values("fnr", ascending=False, kind="stable")
    if table.empty:
        return f"Nothing is scored yet to split by {heading}."
    rates = [f"{row.kind} {_with_interval(row)}" for row in table.head(_KINDS_NAMED).itertuples()]
    more = f"; and less in {len(table) - _KINDS_NAMED} more" * (len(table) > _KINDS_NAMED)
    return f"By {heading}, {masker.title} misses: {'; '.join(rates)}{more}."


def caveats(masker: MaskerResults) -> list[str]:
    said = [flattery(masker), weak_kinds(masker)]
    return [*wrong_languages(masker.audit.plan, [masker.audit.maskers[masker.position].spec]), *filter(None, said)]


def details(masker: MaskerResults) -> list[str]:
    spoken = kinds_sentence(masker, LANGUAGE) if LANGUAGE in masker.results.splits else None
    return list(filter(None, [spoken, slot_origins(masker.results), lacking_parts(masker.audit.plan)]))


def kinds_table(masker: MaskerResults, heading: str, by: str) -> pd.DataFrame:
    """Each kind over all names, and then in each group."""
    parts = [masker.by_kind(heading, grouping).assign(by=grouping) for grouping in dict.fromkeys((NO_GROUPING, by))]
    table = pd.concat(parts, ignore_index=True)
    table = table.iloc[pd.factorize(table["kind"])[0].argsort(kind="stable")]
    return pd.DataFrame(
        {
            "Kind of text": table["kind"],
            "Templates": table["templates"],
            group_heading(masker.unit, by): [
                group_label(row.group, by) if row.by else "All" for row in table.itertuples()
            ],
            plural(masker.unit).capitalize(): table["names"],
            "Miss rate": table["fnr"].map(percent),
            "95% interval": list(map(percent_range, table["low"], table["high"])),
        }
    )
