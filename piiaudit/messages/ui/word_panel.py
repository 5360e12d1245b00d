"""In these views of the review a user says which words are names."""

import html
import math
from collections import Counter
from collections.abc import Callable, Sequence

import streamlit as st

from piiaudit.messages.review import Outcome, TemplateReview
from piiaudit.messages.ui import highlights
from piiaudit.messages.ui.held_messages import weak_callback
from piiaudit.messages.word_decisions import WordDecision
from piiaudit.messages.word_queue import SampleWord, WordPlace
from piiaudit.presentation.wording import count, listed
from piiaudit.ui import state, widgets

# So many fit a window that is 720 pixels high.
_WORDS_ON_A_PAGE = 4
_EXAMPLES_SHOWN = 2
_EXAMPLES_ON_REQUEST = 30
_QUESTION = (
    "Is it a person's name? Products, firms and places count as ordinary. A decision holds in every message, with any "
    "ending. Pass over a word if you are not sure."
)
_CHOICES: dict[WordDecision, str] = {"name": "A name", "keep": "An ordinary word"}
_OUTCOMES: dict[Outcome, str] = {
    "stays": "stays as written",
    "slot": "gets the audited name",
    "replaced": "is replaced",
    "unused": "is in no template",
}
# Where a decision does not hold, and why.
_EXCEPTIONS: dict[WordDecision, tuple[tuple[Outcome, ...], str]] = {
    "name": (("stays",), "It stays where it reads like the ordinary word."),
    "keep": (("slot", "replaced"), "It is taken out where it is part of somebody's name."),
}


def progress_phrase(review: TemplateReview) -> str:
    """Say how many of the listed words are decided."""
    if not review.listed_words:
        return "No word is in doubt"
    return f"{_count_decided(review):,} of {count(len(review.listed_words), 'word')} decided"


def is_list_decided(review: TemplateReview) -> bool:
    """Tell whether every listed word has a decision."""
    return _count_decided(review) == len(review.listed_words)


def _count_decided(review: TemplateReview) -> int:
    return sum(review.decision_on(word) is not None for word in review.listed_words)


def show_list(key: str, review: TemplateReview, read_messages: Callable[[], None]) -> None:
    """Show a page of the words that most need a decision. The list's last page says what is left to do."""
    words = review.listed_words
    # The last page has no words.
    last_page = math.ceil(len(words) / _WORDS_ON_A_PAGE)
    page = min(state.remembered(f"{key}.page", 0), last_page)
    st.progress(
        _count_decided(review) / len(words) if words else 1.0,
        f"**{progress_phrase(review)}.** {_QUESTION if page < last_page else ''}",
    )
    if page < last_page:
        _show_rows(key, review, _on_page(words, page))
    else:
        _show_end_of_list(key, review, read_messages)
    is_page_decided = all(review.decision_on(word) for word in _on_page(words, page))
    _turn_pages(key, review, page, last_page, is_due=is_page_decided)


def _show_end_of_list(key: str, review: TemplateReview, read_messages: Callable[[], None]) -> None:
    words = review.listed_words
    undecided = [word for word in words if not review.decision_on(word)]
    staying = [word.word for word in undecided if word.treatment == "kept"]
    unlisted = review.unlisted_words
    if staying:
        st.warning(widgets.escape(f"These may be names, and stay as written unless you decide: {listed(staying)}."))
    elif unlisted["kept"]:
        st.warning(f"{count(unlisted['kept'], 'more word')} may be a name, and would stay as written. List more words.")
    else:
        st.success("You are done with the words. Go back to Set up to run the audit.", icon=":material/check:")
    if undecided:
        first_page = words.index(undecided[0]) // _WORDS_ON_A_PAGE
        label = f"Go back to the {count(len(undecided), 'word')} that you passed over"
        st.button(label, key=f"{key}.first", on_click=state.remember, args=(f"{key}.page", first_page))
    if taken_out := unlisted["slot"] + unlisted["replaced"]:
        st.markdown(
            f"Not listed, and taken out for safety: {count(taken_out, 'more word')}. Deciding about such words is "
            "optional, and makes the templates more like your real text."
        )
    if any(unlisted.values()):
        list_more = weak_callback(review.list_more_words)
        next_page = len(words) // _WORDS_ON_A_PAGE

        def show_more() -> None:
            list_more()
            state.remember(f"{key}.page", next_page)

        st.button("List more words", key=f"{key}.more", on_click=show_more)
    st.markdown(
        "Deciding about words makes the templates safer, but does not make them *reviewed*. To pack them into a "
        "hand-over, read and accept their messages."
    )
    st.button("Read the messages", key=f"{key}.read", on_click=read_messages)


def show_search(key: str, review: TemplateReview) -> None:
    """Let the user find any word of the sample, and decide about it."""
    typed = st.text_input("A word or a name, or its first letters", key=f"{key}.text", type="search", width=420)
    if words := review.words.search(typed or "", _WORDS_ON_A_PAGE):
        _show_rows(key, review, words)
        _note_reopened(review)
    elif typed:
        st.info(
            "No sampled message has such a word, except perhaps in an address or a code. Those are always replaced."
        )


def show_decisions(key: str, review: TemplateReview) -> None:
    """Show a page of the decided words."""
    words = review.decided_words
    if not words:
        st.info("You have not decided about any word yet.")
        return
    names = sum(review.decision_on(word) == "name" for word in words)
    st.markdown(f"**{count(names, 'name')} and {count(len(words) - names, 'ordinary word')}**, the latest first.")
    last_page = (len(words) - 1) // _WORDS_ON_A_PAGE
    page = min(state.remembered(f"{key}.page", 0), last_page)
    _show_rows(key, review, _on_page(words, page))
    _turn_pages(key, review, page, last_page)


def _on_page(words: Sequence[SampleWord], page: int) -> Sequence[SampleWord]:
    return words[page * _WORDS_ON_A_PAGE : (page + 1) * _WORDS_ON_A_PAGE]


def _turn_pages(key: str, review: TemplateReview, page: int, last_page: int, *, is_due: bool = False) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if page > 0:
            st.button("Previous words", key=f"{key}.previous", on_click=state.remember, args=(f"{key}.page", page - 1))
        _note_reopened(review)
        st.space("stretch")
        if page < last_page:
            st.button(
                "Next",
                key=f"{key}.next",
                type="primary" if is_due else "secondary",
                width=120,
                on_click=state.remember,
                args=(f"{key}.page", page + 1),
            )


def _note_reopened(review: TemplateReview) -> None:
    if reopened := review.reopened:
        st.caption(
            f"Your decisions have changed {count(len(reopened), 'accepted message')}, to be read again.",
            width="content",
        )


def _show_rows(key: str, review: TemplateReview, words: Sequence[SampleWord]) -> None:
    with st.container(gap="xsmall"):
        for word in words:
            with st.container(border=True, key=f"word-{word.word}"):
                about, examples, choices = st.columns([2, 6, 5], gap="small")
                outcomes = review.outcomes(word)
                with about:
                    _show_count(f"{key}.{word.word}", word, outcomes)
                examples.html(_examples(outcomes, _EXAMPLES_SHOWN))
                with choices:
                    show_choices(key, review, word, outcomes)


def _show_count(key: str, word: SampleWord, outcomes: dict[WordPlace, Outcome]) -> None:
    with st.container(gap=None):
        st.html(f'<b style="font-size: 1.15rem; overflow-wrap: anywhere">{html.escape(word.word)}</b>')
        times = {1: "once", 2: "twice"}.get(word.count, f"{word.count:,} times")
        if word.count <= _EXAMPLES_SHOWN:
            st.caption(times)
            return
        with st.popover(times, key=f"{key}.places", type="tertiary"):
            shown = "" if word.count <= _EXAMPLES_ON_REQUEST else f" Here are {_EXAMPLES_ON_REQUEST} of its places."
            st.caption(widgets.escape(f"“{word.word}” is in {count(word.messages, 'message')}.{shown}"))
            st.html(_examples(outcomes, _EXAMPLES_ON_REQUEST))


def _examples(outcomes: dict[WordPlace, Outcome], most: int) -> str:
    """Return a word's first places as HTML. One of each outcome comes first, so that no exception is hidden."""
    firsts = {outcome: place for place, outcome in reversed(outcomes.items())}
    places = list(dict.fromkeys([*(firsts[outcome] for outcome in _OUTCOMES if outcome in firsts), *outcomes]))
    style = "font-size: 0.9rem; line-height: 1.4; margin: 0 0 0.3rem; overflow-wrap: anywhere"
    lines = (highlights.example(place, outcomes[place]) for place in places[:most])
    return "".join(f'<p dir="auto" style="{style}">{line}</p>' for line in lines)


def show_choices(key: str, review: TemplateReview, word: SampleWord, outcomes: dict[WordPlace, Outcome]) -> None:
    """Draw the two choices for a word, and say what becomes of it as things stand."""
    decision = review.decision_on(word)
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, gap="xsmall"):
            for choice, label in _CHOICES.items():
                st.button(
                    label,
                    key=f"{key}.{word.word}.{choice}",
                    type="primary" if choice == decision else "secondary",
                    icon=":material/check_circle:" if choice == decision else ":material/radio_button_unchecked:",
                    on_click=weak_callback(review.decide, word.word, choice),
                )
            if decision:
                take_back = weak_callback(review.decide, word.word, None)
                st.button("Take back", key=f"{key}.{word.word}.back", type="tertiary", on_click=take_back)
        st.html(f'<p class="outcome" style="font-size: 0.875rem; margin: 0">{_effect(word, decision, outcomes)}</p>')


def _effect(word: SampleWord, decision: WordDecision | None, outcomes: dict[WordPlace, Outcome]) -> str:
    """Say, as HTML, what becomes of a word in how many places."""
    counts = Counter(outcomes.values())
    phrases = [
        highlights.as_outcome(phrase, outcome) + (f" ({counts[outcome]:,}×)" if len(counts) > 1 else "")
        for outcome, phrase in _OUTCOMES.items()
        if counts[outcome]
    ]
    scope = f", in its first {len(outcomes):,} places" if len(outcomes) < word.count else ""
    if decision is None:
        return f"If nobody decides, it {listed(phrases)}{scope}."
    exceptions, reason = _EXCEPTIONS[decision]
    lead = f"As {_CHOICES[decision].lower()}, it {listed(phrases)}{scope}."
    return f"{lead} {reason}" if any(counts[outcome] for outcome in exceptions) else lead
