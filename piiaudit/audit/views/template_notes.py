"""Words what is said of an audit's text: where its slots came from, its languages, and where in it names leak."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.text_kinds import LANGUAGE
from piiaudit.audit.views.checks import where_measured
from piiaudit.audit.views.unit_and_scope import group_heading
from piiaudit.corpus.catalog import NAME_SETS, TEMPLATE_SETS
from piiaudit.corpus.finders import FINDERS, MAY_HOLD_NAMES
from piiaudit.corpus.model import NO_GROUPING, TemplateSet
from piiaudit.maskers.languages import language_mismatch_notes
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count, listed, percent, percent_range, plural

# What a template's slot may ask for.
_NAME_PARTS = {"first": "a first name", "last": "a surname", "full": "a full name", "reversed": "a full name"}


def warnings_before_run(plan: Plan, specs: Sequence[str]) -> list[str]:
    """Return the warnings about a plan's text that can be given before any masker has run."""
    warnings = []
    missing_parts = _missing_name_parts_note(plan)
    if missing_parts:
        warnings.append(missing_parts)
    return warnings + _language_warnings(plan, specs)


def caveats(masker: MaskerResults) -> list[str]:
    """Return what about the text could change how this masker's verdict is read."""
    notes = [_own_slots_note(masker), *masker.language_warnings()]
    return [note for note in notes if note]


def details(masker: MaskerResults) -> list[str]:
    """Return the further facts about the text that go under this masker's verdict."""
    notes: list[str | None] = []
    if LANGUAGE in masker.results.splits:
        notes.append(kinds_sentence(masker, LANGUAGE))
    notes += [_slot_origins_note(masker.results), _missing_name_parts_note(masker.audit.plan)]
    return [note for note in notes if note]


def unreviewed_note(templates: TemplateSet) -> str:
    """Warn of the templates from real messages that nobody has reviewed. Return "" if there are none."""
    if not templates.unreviewed:
        return ""
    total = count(len(templates.templates), "template")
    return f"{templates.unreviewed:,} of {total} from real messages had no review. {MAY_HOLD_NAMES}"


def english_only_note(templates: TemplateSet) -> str:
    """Warn that WordNet knows only English. Return "" if all the text is English."""
    if all(language == "en" for language in templates.languages):
        return ""
    return "WordNet knows only English. In this audit's other text, a name may have meanings that it does not list."


def _missing_name_parts_note(plan: Plan) -> str | None:
    """Warn if some slots ask for a part of a name, such as a surname, that the audited names do not have."""
    # Built-in text is written to read well with any name.
    if plan.as_written or plan.setup.templates in TEMPLATE_SETS:
        return None
    kind = NAME_SETS[plan.setup.names].kind if plan.setup.names in NAME_SETS else None
    # A user's list of single words is likelier one of first names. A slot with no part takes any name.
    available_parts = {"", kind or "first"}
    missing_by_template = [
        {form.part for form in template.forms} - available_parts for template in plan.templates.templates
    ]
    affected = sum(1 for parts in missing_by_template if parts)
    if not affected or plan.names.are_full:
        return None
    if kind == "first":
        audited = "first names only"
    elif kind == "last":
        audited = "surnames only"
    else:
        audited = "single names"
    wanted = " or ".join(sorted({_NAME_PARTS[part] for parts in missing_by_template for part in parts}))
    return (
        f"The audited names are {audited}, but {affected:,} of {count(plan.template_count, 'template')} had {wanted} "
        "in a slot. Those get the name as it is, which a masker may find easier or harder. For text closer to yours, "
        "audit full names."
    )


def _language_warnings(plan: Plan, specs: Sequence[str]) -> list[str]:
    templates_by_language = Counter(template.language for template in plan.templates.templates)
    return [plain_masker_names(warning) for warning in language_mismatch_notes(specs, templates_by_language)]


def _own_slots_note(masker: MaskerResults) -> str | None:
    """Warn if the masker's own model proposed some of the slots, which makes its rate look better."""
    if not masker.audit.templates.from_messages:
        return None
    own_templates, elsewhere = masker.own_slots()
    if not own_templates:
        return None
    total = masker.audit.plan.template_count
    warning = (
        f"In {own_templates:,} of {count(total, 'template')}, the name stands where the model of {masker.title} had "
        "found one before. That makes its miss rate look too low."
    )
    if not elsewhere.names:
        return f"{warning} No other place was scored. Review the messages for more."
    rate_elsewhere = percent(elsewhere.fnr)
    return (
        f"{warning} In the other {total - own_templates:,}, it misses {rate_elsewhere}, against "
        f"{percent(masker.outcomes().fnr)} in all."
    )


def _slot_origins_note(results: AuditResults) -> str | None:
    """Say what found the names in the real messages that the templates were made from."""
    templates = results.audit.templates.templates
    templates_by_finder = Counter(
        finder for template in templates if template.origin for finder in template.origin.found_by
    )
    if not templates_by_finder:
        return None
    finders = listed(
        f"{FINDERS.get(finder, finder)} ({number:,})" for finder, number in templates_by_finder.most_common()
    )
    return f"The templates come from real messages, where the names were found by {finders}."


def kinds_sentence(masker: MaskerResults, heading: str) -> str:
    """Give the miss rates in the hardest and the easiest kind of text. `heading` is a key of `results.splits`."""
    table = masker.by_kind(heading, NO_GROUPING).sort_values("fnr", ascending=False, kind="stable")
    if table.empty:
        return f"Nothing is scored yet to split by {heading}."
    worst, best = table.iloc[0], table.iloc[-1]
    sentence = (
        f"{masker.title} misses {percent(worst['fnr'])} of the {plural(masker.unit)} {_in_kind(heading, worst['kind'])}"
    )
    if len(table) == 1:
        return f"{sentence}."
    return f"{sentence}, against {percent(best['fnr'])} {_in_kind(heading, best['kind'])}."


def _in_kind(heading: str, kind: str) -> str:
    return where_measured("name", "language" if heading == LANGUAGE else "kind of text", heading, kind)


def kinds_table(masker: MaskerResults, heading: str, by: str) -> pd.DataFrame:
    """Lay out the miss rate in each kind of text: over all names, and then for each group."""
    groupings = [NO_GROUPING] if by == NO_GROUPING else [NO_GROUPING, by]
    parts = [masker.by_kind(heading, grouping).assign(by=grouping) for grouping in groupings]
    table = pd.concat(parts, ignore_index=True)
    # The rows of one kind go together, and the kinds keep their order.
    kind_numbers, _ = pd.factorize(table["kind"])
    table = table.iloc[kind_numbers.argsort(kind="stable")]
    groups = ["All" if row.by == NO_GROUPING else group_label(row.group, by) for row in table.itertuples()]
    return pd.DataFrame(
        {
            "Kind of text": table["kind"],
            "Messages" if masker.results.as_written else "Templates": table["templates"],
            group_heading(masker.unit, by): groups,
            plural(masker.unit).capitalize(): table["names"],
            "Miss rate": table["fnr"].map(percent),
            "95% interval": list(map(percent_range, table["low"], table["high"])),
        }
    )
