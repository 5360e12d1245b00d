"""What the page Try a name takes over from the open audit."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from piiaudit.audit.results import probe
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.corpus import catalog
from piiaudit.corpus.model import TemplateSet
from piiaudit.errors import AuditError
from piiaudit.maskers.base import Precomputed
from piiaudit.maskers.redacted import is_release
from piiaudit.maskers.registry import build_masker
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.wording import RULES, count, listed
from piiaudit.ui import running, state

NAME_KEY = "try.name"
MASKERS_KEY = "try.maskers"


def runnable_maskers(results: AuditResults) -> dict[str, MaskerResults]:
    """Return the audit's maskers that can be asked about a new sentence here, by spec."""
    maskers = {}
    for masker, record in zip(results.maskers, results.audit.maskers, strict=True):
        with suppress(AuditError):
            spec = current_audit.runnable_spec(results.audit, record.spec)
            if spec and not is_release(spec):
                running.check_maskers([spec])
                if not isinstance(build_masker(spec), Precomputed):
                    maskers[spec] = masker
    return maskers


def start_where_left(results: AuditResults, runnable: Mapping[str, MaskerResults]) -> None:
    """Fill in the name and masker that the user last looked at. What they type stays until they look at another."""
    audit = current_audit.key_of(results.audit)
    position, name = page_frame.last_viewed(results)
    if position is None and audit not in (current_audit.EXAMPLE, current_audit.EXAMPLE_FIX):  # whose models are large
        position = 0
    viewed = (audit, position, name)
    if state.remembered("try.started") == viewed:
        return
    state.remember("try.started", viewed)
    if name:
        state.remember(NAME_KEY, name)
    if chosen := [spec for spec, masker in runnable.items() if masker.position == position]:
        state.remember(f"{MASKERS_KEY}.chosen", chosen)
    else:
        state.forget(f"{MASKERS_KEY}.chosen")


def audited_row(results: AuditResults, name: str) -> int | None:
    """Return the name's row, if the audit has tried it in every template."""
    names = results.audit.names.table["name"]
    rows = names.index[names == name.strip()]
    has_every_template = results.complete and results.audit.plan.crossed and not results.as_written
    return int(rows[0]) if len(rows) and has_every_template else None


def all_templates(results: AuditResults) -> TemplateSet:
    """Return the templates that a name can be tried in. No name is put into a real message."""
    return _built_in_templates() if results.as_written else results.audit.templates


@cache
def _built_in_templates() -> TemplateSet:
    return catalog.load_templates(catalog.DEFAULT_TEMPLATES)


def templates_to_try(results: AuditResults) -> TemplateSet:
    """Return as many of `all_templates` as can be run while the user waits."""
    templates = all_templates(results)
    return probe.few_enough(templates, range(len(templates.templates)))


def _templates_phrase(results: AuditResults) -> str:
    total = len(all_templates(results).templates)
    tried = len(templates_to_try(results).templates)
    texts = count(total, "built-in example text" if results.as_written else "template")
    phrase = f"the {texts}" if tried == total else f"{tried:,} of the {texts} (to answer quickly)"
    return f"{phrase}, not your messages," if results.as_written else phrase


def settings_sentence(results: AuditResults, specs: Sequence[str], runnable: Mapping[str, MaskerResults]) -> str:
    """Say which maskers, templates and settings a name is tried with."""
    settings = results.settings
    titles = [
        runnable[spec].title if spec in runnable else plain_masker_names(build_masker(spec).traits.title)
        for spec in specs
    ]
    maskers = listed(titles) if titles else "No masker"
    audit_label = current_audit.audit_labels()[current_audit.key_of(results.audit)]
    labels = "".join(f", or as {label}" for label in settings.count_labels)
    sentence = (
        f"{maskers}, with {_templates_phrase(results)} and the settings of "
        f"“{audit_label}”: a name counts as hidden {RULES[settings.rule].lower()}{labels}, "
        f"from a score of {settings.threshold:g}."
    )
    if not runnable:
        sentence += " That audit's own maskers cannot be run here."
    return sentence
