"""In this view of the review a user reads one message at a time, and accepts or drops it."""

import streamlit as st

from piiaudit.corpus import languages
from piiaudit.messages.draft import Draft
from piiaudit.messages.review import ShownMessage, TemplateReview
from piiaudit.messages.ui import highlights, word_panel
from piiaudit.messages.ui.held_messages import weak_callback
from piiaudit.presentation.wording import count
from piiaudit.ui import state, widgets

# It has no scroll bar of its own, so that whoever reaches the buttons below has passed all of the text.
_MESSAGE_STYLE = "white-space: pre-wrap; overflow-wrap: anywhere; min-height: 15rem"


def show_next_message(key: str, review: TemplateReview) -> None:
    """Show the message in which a name is likeliest to have stayed, among those that are still open."""
    with st.spinner("Applying your decisions…"):
        reviewed, skimmed, waiting = (review.messages(status) for status in ("accepted", "skimmed", "open"))
    total = len(reviewed) + len(skimmed) + len(waiting)
    st.progress(
        len(reviewed) / max(total, 1),
        f"**{len(reviewed):,} of {count(total, 'template')} reviewed.** A template is reviewed once you have read its "
        "whole message and accepted it. Only reviewed templates are packed into a hand-over.",
    )
    nameless = review.messages("open", with_template=False)
    draft = _next_draft(key, waiting, nameless)
    if draft is None:
        _show_end(key, review, skimmed, nameless, any_reviewed=bool(reviewed))
        _undo_button(key, review)
        return
    text, controls = st.columns([3, 2], gap="medium")
    with text:
        _show_text(review, draft)
        with st.container(horizontal=True, vertical_alignment="center"):
            _accept_and_drop_buttons(f"{key}.{draft.number}", review, draft)
            _undo_button(key, review)
    with controls:
        _word_controls(f"{key}.{draft.number}", review, draft)
        _slot_control(f"{key}.{draft.number}", review, draft)


def _next_draft(key: str, waiting: list[Draft], nameless: list[Draft]) -> Draft | None:
    """Return the message to show. One stays until it is accepted or dropped, whatever decisions do to the order."""
    current = state.remembered(f"{key}.number")
    candidates = [draft for draft in (*waiting, *nameless) if draft.number == current] + waiting
    if state.remembered(f"{key}.read nameless"):
        candidates += nameless
    if not candidates:
        return None
    state.remember(f"{key}.number", candidates[0].number)
    return candidates[0]


def _show_end(
    key: str, review: TemplateReview, skimmed: list[Draft], nameless: list[Draft], *, any_reviewed: bool
) -> None:
    if skimmed:
        st.info(
            f"You accepted only the passages of {count(len(skimmed), 'long message')}. A message counts as reviewed "
            "once you have accepted all of it, since a name may stand in the rest."
        )
        unfold = weak_callback(review.unfold, *(draft.number for draft in skimmed))
        st.button("Read in full", key=f"{key}.reopen", type="primary", on_click=unfold)
    elif any_reviewed:
        st.success("Every template is reviewed. Go back to Set up to run the audit.", icon=":material/check:")
    if nameless:
        st.markdown(
            f"No person was found in {count(len(nameless), 'other message')}. Such a message gives no template, so you "
            "need not read it. If you do and find a name, the audit also tests a place where names are hard to find."
        )
        st.button("Read those too", key=f"{key}.nameless", on_click=state.remember, args=(f"{key}.read nameless", True))


def _show_text(review: TemplateReview, draft: Draft) -> None:
    about = [f"Message {draft.number:,}", languages.title(draft.language), *(kind for _, kind in draft.kinds if kind)]
    if draft.number in review.reopened:
        about.append("changed by a decision since you accepted it")
    if draft.audited is None:
        about.append("gives no template, since nobody in it gets the audited name")
    if not draft.is_shown_whole:
        shown = sum(end - start for start, end in draft.shown_ranges)
        about.append(f"showing {shown:,} of {len(draft.text):,} characters, round the names and doubtful words")
    with st.container(border=True, gap="xsmall"):
        st.caption(widgets.escape(" · ".join(about)))
        st.html(f'<div class="message" dir="auto" style="{_MESSAGE_STYLE}">{highlights.message(draft)}</div>')
        st.html(f'<p style="font-size: 0.875rem; margin: 0">{highlights.legend()}</p>')


def _accept_and_drop_buttons(key: str, review: TemplateReview, draft: Draft) -> None:
    accept = weak_callback(review.accept, ShownMessage.of(draft))
    if not draft.is_shown_whole:
        unfold = weak_callback(review.unfold, draft.number)
        st.button("Show the whole message", key=f"{key}.unfold", icon=":material/unfold_more:", on_click=unfold)
    if draft.audited is None:
        st.button("No name here", key=f"{key}.nameless", type="primary", on_click=accept)
        return
    label = "Accept" if draft.is_shown_whole else "Accept the passages"
    st.button(label, key=f"{key}.{label}", type="primary", on_click=accept)
    st.button("Drop", key=f"{key}.drop", on_click=weak_callback(review.drop, draft.number))


def _undo_button(key: str, review: TemplateReview) -> None:
    if review.last_step is None:
        return
    phrase, number, _ = review.last_step
    undo = weak_callback(review.undo)

    def undo_and_go_back() -> None:
        undo()
        if number:
            state.remember(f"{key}.number", number)

    label = widgets.escape(f"Undo {phrase}")
    st.button(label, key=f"{key}.undo", type="tertiary", icon=":material/undo:", on_click=undo_and_go_back)


def _word_controls(key: str, review: TemplateReview, draft: Draft) -> None:
    """Let the user pick one of the message's words, and decide about it in every message."""
    st.caption(
        "Accept the message if what is not replaced points at nobody. Drop it if it tells too much, such as somebody's "
        "job or illness."
    )
    words = (review.words.look_up(word.text) for word in (*draft.doubtful_words, *draft.scan.words))
    chosen = st.selectbox(
        "Is a name not marked, or a marked word no name?",
        list(dict.fromkeys(word.word for word in words if word)),
        index=None,
        key=f"{key}.word",
        placeholder="Choose the word",
    )
    word = review.words.look_up(chosen) if chosen else None
    if word is None:
        return
    word_panel.show_choices(key, review, word, review.outcomes(word))
    if review.decision_on(word) == "name" and review.unmarked_places(draft.number, word):
        mark = weak_callback(review.mark_in_message, draft.number, word.word)
        st.button("Mark it throughout this message", key=f"{key}.mark", on_click=mark)


def _slot_control(key: str, review: TemplateReview, draft: Draft) -> None:
    names = list(dict.fromkeys(person.name for person in draft.people))
    if len(names) > 1 or (names and not draft.audited):
        field = f"{key}.who"
        pick = weak_callback(review.pick, draft.number)
        # The value always comes from the review, which an undo or another tab may have changed.
        st.session_state[field] = draft.audited.name if draft.audited else None
        st.selectbox(
            "Who gets the audited name",
            names,
            key=field,
            placeholder="Nobody: no name seems to be a person's",
            on_change=lambda: pick(st.session_state[field]),
        )
