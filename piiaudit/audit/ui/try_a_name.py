"""What Try a name takes over from the open audit."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.errors import AuditError
from piiaudit.maskers.base import Precomputed
from piiaudit.maskers.registry import build_masker
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.wording import RULES, count, listed
from piiaudit.ui import running, state

NAME, MASKERS = "try.name", "try.maskers"


def own_maskers(results: AuditResults) -> dict[str, MaskerResults]:
    """Those of the audit's that can be asked about a new sentence here, by spec."""
    found = {}
    for masker, record in zip(results.maskers, results.audit.maskers, strict=True):
        with suppress(AuditError):
            if spec := current_audit.runnable(results.audit, record.spec):
                running.check_maskers([spec])
                if not isinstance(build_masker(spec), Precomputed):
                    found[spec] = masker
    return found


def start_where_left(results: AuditResults, own: Mapping[str, MaskerResults]) -> None:
    """Once for each look at something else, so that what is typed here stays until then."""
    audit = current_audit.key_of(results.audit)
    position, name = page_frame.looked_at(results)
    if position is None and audit not in (current_audit.EXAMPLE, current_audit.EXAMPLE_FIX):  # whose models are large
        position = 0
    if state.remembered("try.started") == (now := (audit, position, name)):
        return
    state.remember("try.started", now)
    if name:
        state.remember(NAME, name)
    if chosen := [spec for spec, masker in own.items() if masker.position == position]:
        state.remember(f"{MASKERS}.chosen", chosen)
    else:
        state.forget(f"{MASKERS}.chosen")


def audited(results: AuditResults, name: str) -> int | None:
    """The name's row, if the audit has tried it in every template."""
    names = results.audit.names.table["name"]
    rows = names.index[names == name.strip()]
    return int(rows[0]) if len(rows) and results.complete and results.audit.plan.crossed else None


def settings_sentence(results: AuditResults, specs: Sequence[str], own: Mapping[str, MaskerResults]) -> str:
    settings = results.settings
    titles = [own[spec].title if spec in own else plain(build_masker(spec).traits.title) for spec in specs]
    labels = "".join(f", or as {label}" for label in settings.count_labels)
    foreign = " That audit's own maskers cannot be run here." * (not own)
    return (
        f"{listed(titles) if titles else 'No masker'}, with the {count(results.audit.plan.template_count, 'template')} "
        f"and the settings of “{current_audit.choices()[current_audit.key_of(results.audit)]}”: "
        "a name counts as hidden "
        f"{RULES[settings.rule].lower()}{labels}, from a score of {settings.threshold:g}.{foreign}"
    )
