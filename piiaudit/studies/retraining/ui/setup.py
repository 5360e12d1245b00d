"""This panel sets up a retraining."""

from typing import Any

import streamlit as st

from piiaudit.engine.store import Run
from piiaudit.studies.passages.ui import setup as passage_setup
from piiaudit.studies.retraining.design import RetrainDesign, RetrainSetup, create_retraining, design
from piiaudit.studies.retraining.training import BATCH, BLANK
from piiaudit.ui import running, state, widgets
from piiaudit.ui.maskers import picker

_OWN = "own"
_BASES = {_OWN: "The masker's own model", "en_core_web_sm": "spaCy's small English model", BLANK: "A blank model"}


def set_up() -> None:
    """Show the choices for a retraining, and the button that starts it."""
    picked = passage_setup.pick_passages("retrain")
    sets = passage_setup.pick_sets("retrain")
    options = _pick_options()
    if not picked or not sets:
        return
    passages, reading, _ = picked
    setup = RetrainSetup(passages=passages, reading=reading, sets=sets, **options)

    def texts() -> list[str]:
        # The texts do not depend on the base, and finding one may download it.
        from_blank = setup.model_copy(update={"base": BLANK})
        return [case.text for case in _cached_design(from_blank.model_dump_json()).cases]

    maskers = picker.pick_maskers("retrain.maskers", texts=texts)
    if len(maskers) > 1:
        st.info("A retraining is about one masker. Remove the others.")
        return
    st.caption(
        f"This trains {2 * setup.seeds} models, which takes a few minutes with the usual settings. "
        "You can leave the page meanwhile."
    )

    def create() -> Run:
        with widgets.progress_bar() as progress:
            planned = design(setup.model_copy(update={"masker": maskers[0]}), progress)
        return create_retraining(planned, owner=state.owner())

    if running.start_button("Start retraining", "retrain.start", maskers, texts, create):
        st.rerun()


def _pick_options() -> dict[str, Any]:
    defaults = RetrainSetup()
    first, *others = st.columns([2, 1, 1, 1])
    base = state.persisted_widget(
        first.selectbox,
        "Start from",
        key="retrain.base",
        default=_OWN,
        options=_BASES,
        format_func=_BASES.get,
        help="Only spaCy models without a transformer can be trained here. Otherwise a blank one stands in.",
    )
    numbers = {
        "worst": ("Sets to copy", 1, None, "How many of the sets that the masker serves worst get synthetic copies."),
        "seeds": ("Seeds", 2, 50, "Training involves chance, so it is repeated. More seeds give narrower intervals."),
        "steps": ("Updates", 1, None, f"How long each model is trained. An update reads {BATCH} texts."),
    }
    options = {"base": None if base == _OWN else base}
    for column, (field, (label, low, high, explanation)) in zip(others, numbers.items(), strict=True):
        options[field] = state.persisted_widget(
            column.number_input,
            label,
            key=f"retrain.{field}",
            default=getattr(defaults, field),
            min_value=low,
            max_value=high,
            help=explanation,
        )
    return options


@st.cache_resource(max_entries=2, ttl=600, show_spinner="Filling the passages")
def _cached_design(setup: str) -> RetrainDesign:
    return design(RetrainSetup.model_validate_json(setup))
