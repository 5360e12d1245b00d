"""The one path through the app, and the pages beside it."""

import streamlit as st

from piiaudit.ui import clicks

# Each page's file, which is also its address, with its title.
STEPS = {"set_up": "Set up", "verdict": "Verdict", "who_and_why": "Who and why", "fix": "Fix", "decide": "Decide"}
# These are listed under the step "Who and why".
DETAIL_PAGES = {"is_it_luck": "Is it luck?", "names": "Names", "why": "Why", "try_a_name": "Try a name"}
_MORE = {
    "saved_audits": "Saved audits",
    "compare": "Compare",
    "thresholds": "Thresholds",
    "passages": "Passages",
    "retraining": "Retraining",
    "pii_types": "PII types",
    "about_the_data": "About the data",
}
TITLES = STEPS | DETAIL_PAGES | _MORE
DEFAULT_PAGE = "verdict"
_STYLE = """<style>
.st-key-closer { padding-left: 1.9rem }
[data-testid=stPageLink-NavLink]:focus-visible { outline: 2px solid #3D85D1 }
</style>"""


def path(page: str) -> str:
    """Return a page's file as Streamlit wants it."""
    return f"pages/{page}.py"


def sidebar(title: str) -> None:
    """Draw the links to all pages. `title` is that of the page which is open."""
    if st.session_state.get("page") != title:
        st.session_state["page"] = title
        clicks.clear_click()
    st.html(_STYLE)
    with st.sidebar.container(gap="xsmall"):
        for number, (page, label) in enumerate(STEPS.items(), 1):
            st.page_link(path(page), label=label, icon=f":material/counter_{number}:", width="stretch")
            if page == "who_and_why":
                with st.container(key="closer", gap="xsmall"):
                    _draw_links(DETAIL_PAGES)
    with st.sidebar.expander("More", expanded=title in _MORE.values()), st.container(gap="xsmall"):
        _draw_links(_MORE)


def _draw_links(pages: dict[str, str]) -> None:
    for page, label in pages.items():
        st.page_link(path(page), label=label, width="stretch")


def button(page: str, label: str, key: str) -> None:
    """Draw a button that leads to another page."""
    if st.button(label, key=key, type="primary", icon=":material/arrow_forward:", icon_position="right"):
        st.switch_page(path(page))


def next_step(page: str, label: str) -> None:
    """Draw the button to the next step, which a page ends with."""
    st.divider()
    button(page, f"Next: {label[0].lower()}{label[1:]}", "next step")
