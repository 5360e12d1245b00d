import streamlit as st

from piiaudit.studies.names.results import remedies
from piiaudit.studies.names.ui import frame
from piiaudit.studies.names.ui.deny_list_panel import deny_list_panel
from piiaudit.studies.names.ui.effect_panel import show_effect
from piiaudit.studies.names.views.remedies import effect_sentence
from piiaudit.studies.names.views.why import label_in_words
from piiaudit.ui import state, widgets

LABELS, SECOND, DENY = "Hide more kinds of data", "Add a second masker", "Add a deny list"

review = frame.open_page("What would help")
opening = st.container()
masker, by = frame.masker_and_grouping(review)
audit, settings = review.audit, review.settings
default = SECOND if len(review.titles) > 1 else LABELS
remedy = state.kept(
    st.segmented_control, "Remedy", key="remedy", default=default, options=(SECOND, LABELS, DENY), required=True
)


def finish(sentence: str) -> None:
    with opening:
        widgets.finding(sentence)
    st.stop()


if remedy == DENY:
    deny_list_panel(review, masker, by, opening)
    st.stop()

if remedy == SECOND:
    others = {other: title for other, title in enumerate(review.titles) if other != masker}
    if not others:
        finish("This audit has one masker. Run two in Set up to see what they would hide together.")
    second = state.kept(
        st.columns(2)[0].selectbox,
        "Second masker",
        key=frame.key(review, "second"),
        options=others,
        format_func=others.get,
    )
    title, action = "With both", f"Adding {others[second]}"
    before, after = remedies.alone_and_together(audit, masker, second, settings)
else:
    labels = remedies.other_labels(audit, masker, settings.count_labels)
    if settings.rule == "any" or audit.detections(masker).redacts:
        finish("Every label already counts as hiding here, so there is no further kind of data to hide.")
    if not labels:
        finish(f"{review.titles[masker]} reported nothing but people, so there is no further kind of data to hide.")
    chosen = state.kept(
        st.multiselect,
        "Also hide whatever the masker takes for",
        key=frame.key(review, f"also hide {masker}"),
        default=labels[:1],
        options=labels,
        format_func=lambda label: label if label_in_words(label) == label else f"{label_in_words(label)} ({label})",
    )
    if not chosen:
        finish("Choose a kind of data, and see what hiding it too would change.")
    title, action = "Hiding these too", "Hiding these too"
    before, after = review.outcomes(masker), remedies.what_if(audit, [masker], settings, also_hide=chosen)

if not after.scored.any():
    finish("No sentence has been scored by both maskers yet.")
with opening:
    frame.finding(review, effect_sentence(action, before, after, by, settings.min_group))
show_effect(title, before, after, by, settings.min_group)
st.caption("Worked out from the stored detections. Confirm a remedy with an audit on fresh names before relying on it.")
