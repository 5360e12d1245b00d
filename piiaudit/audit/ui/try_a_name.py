"""What the page Try a name takes over from the open audit."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

import streamlit as st

from piiaudit.audit.results import probe
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.corpus import catalog
from piiaudit.corpus.model import TemplateSet
from piiaudit.errors import AuditError
from piiaudit.maskers.base import Precomputed
from piiaudit.maskers.redacted import is_release
from piiaudit.maskers.registry import build_masker
from piiaudit.presentation.wording import RULES, count
from piiaudit.ui import running, state, widgets

NAME_KEY = "try.name"
MASKERS_KEY = "try.maskers"
_MOST_OFFERED = 4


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
    phrase = f"the {texts}" if tried == total else f"{tried:,} of the {texts}, to answer quickly"
    return f"{phrase}, and never in your messages" if results.as_written else phrase


def settings_sentence(results: AuditResults, runnable: Mapping[str, MaskerResults], *, has_sentence: bool) -> str:
    """Say which templates and settings a name is tried with."""
    settings = results.settings
    audit_label = current_audit.audit_labels()[current_audit.key_of(results.audit)]
    labels = "".join(f", or as {label}" for label in settings.count_labels)
    score = f", with a score of at least {settings.threshold:g}" if settings.threshold else ""
    sentences = [
        "" if has_sentence else f"The name is tried in {_templates_phrase(results)}.",
        f"A name counts as hidden {RULES[settings.rule].lower()}{labels}{score}, as in the audit “{audit_label}”.",
        "" if runnable else "That audit's own maskers cannot be run here.",
    ]
    return " ".join(filter(None, sentences))


def offer_names(names: Sequence[str]) -> None:
    """Draw a button for each name in the user's sentence, which makes it the name to try."""
    distinct = [name for name in dict.fromkeys(names) if not any(name != other and name in other for other in names)]
    with st.container(horizontal=True, vertical_alignment="center"):
        for number, name in enumerate(distinct[:_MOST_OFFERED]):
            label = widgets.escape(f"Use the name “{name}”")
            st.button(label, key=f"use name {number}", on_click=state.remember, args=(NAME_KEY, name))
        st.caption("To have a name checked, type it under Name. You can also write {name} where it should go.")
