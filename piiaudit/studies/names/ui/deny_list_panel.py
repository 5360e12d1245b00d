"""Building a deny list, and measuring it on names that played no part in building it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from piiaudit.corpus import catalog
from piiaudit.corpus.name_files.reader import by_name
from piiaudit.engine.store import Run
from piiaudit.reading.tables import TABLE_TYPES
from piiaudit.studies.names.results import remedies
from piiaudit.studies.names.results.deny_list import DenyList, commonest, missed_names
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.scoring.outcomes import Outcomes
from piiaudit.studies.names.ui import current, follow_up, frame
from piiaudit.studies.names.ui.effect_panel import show_effect
from piiaudit.studies.names.views.remedies import effect_sentence
from piiaudit.ui import name_upload, running, state, widgets
from piiaudit.views.wording import count, listed, percent, plural

_MISSED, _TABLE, _UPLOAD = "The names that this audit missed", "A built-in name table", "My own list"
_FRESH_PER_GROUP = 100


def deny_list_panel(review: Review, masker: int, by: str, opening: DeltaGenerator) -> None:
    key = frame.key(review, f"deny {masker}")
    names, credit = _choose_names(review, masker, key)
    if not names:
        with opening:
            widgets.finding("A deny list hides every name that is on it. Choose where its names come from.")
        return
    deny = DenyList(names)
    words = [f"“{word}”" for word, _ in deny.ordinary_words(review.audit.plan).most_common()]
    said = f"It also hides ordinary words in your templates: {listed(words, most=12)}." if words else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(widgets.escape(f"The list holds {count(len(deny.names), 'name')}. {said}"))
        st.download_button("Download as Presidio YAML", deny.to_yaml, "deny-list.yaml", on_click="ignore")

    fresh = _fresh_review(review, key)
    if fresh is None or not fresh.complete:
        with opening:
            widgets.finding("A deny list looks perfect on the names it was made from, so it is measured on fresh ones.")
        if fresh is None and (
            run := follow_up.offer(review, masker, _FRESH_PER_GROUP, key, "Measure it on fresh names")
        ):
            state.remember(f"{key}.fresh", run.id)
            state.remember(current.CHOICE, current.key_of(review.audit))  # the list's own audit stays open
            st.rerun()
        return
    by = by if set(by.split("+")) <= set(fresh.audit.names.attributes) else fresh.groupings[0]
    before, after = (
        fresh.outcomes(0),
        _with_list(current.key_of(fresh.audit), fresh.settings.model_dump_json(), hash(tuple(deny.names)), fresh, deny),
    )
    with opening:
        remedy = f"On fresh {plural(fresh.unit)}, this deny list"
        frame.finding(fresh, effect_sentence(remedy, before, after, by, fresh.settings.min_group))
    sample = fresh.audit.names
    on_list = sum(name in deny for name in sample.table["name"]) / len(sample.table)
    st.caption(
        widgets.escape(
            f"Measured on {count(len(sample.table), fresh.unit)} from {sample.title} that this audit did not use; "
            f"{percent(on_list)} of them are on the list."
        )
    )
    if on_list > 0.9 or (credit and credit == sample.source):
        st.warning(
            "The fresh names come from the same source as the list, or are nearly all on it. Rarer names will gain "
            "less."
        )
    show_effect("With the deny list", before, after, by, fresh.settings.min_group)
    st.button("Draw other fresh names", on_click=state.remember, args=(f"{key}.fresh", None))


def _choose_names(review: Review, masker: int, key: str) -> tuple[list[str], str]:
    """The names, and their source if it is a built-in table."""
    left, middle, right = st.columns([3, 3, 2])
    way = state.kept(
        left.selectbox, "Make the list from", key=f"{key}.way", default=_MISSED, options=(_MISSED, _TABLE, _UPLOAD)
    )
    if way == _MISSED:
        label = "Missed in at least this share of sentences, in %"
        share = state.kept(
            middle.number_input, label, key=f"{key}.share", default=50, min_value=0, max_value=100, step=10
        )
        names = missed_names(review.outcomes(masker), share / 100)
        if not names:
            st.info("No name was missed that often.")
        return names, ""
    if way == _UPLOAD:
        path = state.kept_upload("A file of names", f"{key}.file", list(TABLE_TYPES))
        read = name_upload.read_upload(key, path) if path else None
        return (commonest(by_name(read[1])) if read else []), ""
    titles = {source: entry.title for source, entry in catalog.NAME_SETS.items()}
    source = state.kept(
        middle.selectbox,
        "Table",
        key=f"{key}.table",
        default="census-first-all",
        options=titles,
        format_func=titles.get,
    )
    most = state.kept(
        right.number_input, "Its commonest names", key=f"{key}.most", default=5000, min_value=1, step=1000
    )
    with widgets.progress_bar() as progress:
        pool = catalog.load_pool(source, progress)
    return commonest(pool)[:most], pool.source


def _fresh_review(review: Review, key: str) -> Review | None:
    run_id = state.remembered(f"{key}.fresh")
    if run_id not in current.choices():
        return None
    audit = current.load(run_id)
    assert isinstance(audit.source, Run)
    running.status_panel(audit.source, status=audit.status)
    return current.review_of(audit, review.settings.model_copy(update={"groupings": audit.settings.groupings}))


@st.cache_resource(max_entries=4, show_spinner="Applying the list")
def _with_list(audit_id: str, settings: str, names: int, _fresh: Review, _deny: DenyList) -> Outcomes:
    return remedies.what_if(_fresh.audit, [0], _fresh.settings, extra=_deny.spans(_fresh.audit.plan))
