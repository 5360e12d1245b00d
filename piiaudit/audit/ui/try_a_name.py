"""What the page Try a name takes over from the open audit."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.errors import AuditError
from piiaudit.maskers.base import Precomputed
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
            if spec := current_audit.runnable_spec(results.audit, record.spec):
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
    return int(rows[0]) if len(rows) and results.complete and results.audit.plan.crossed else None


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
        f"{maskers}, with the {count(results.audit.plan.template_count, 'template')} and the settings of "
        f"“{audit_label}”: a name counts as hidden {RULES[settings.rule].lower()}{labels}, "
        f"from a score of {settings.threshold:g}."
    )
    if not runnable:
        sentence += " That audit's own maskers cannot be run here."
    return sentence
