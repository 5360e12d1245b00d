"""The app's entry point, which draws the sidebar and a page. Start it with `piiaudit app` or `streamlit run app.py`."""

import altair
import streamlit as st

from piiaudit.ui import download_dialog, errors, navigation, state

LOGO = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 150 32" fill="#3D85D1">
<rect y="10" width="26" height="14" rx="3"/><text x="34" y="25" font-family="sans-serif" font-size="23"
font-weight="bold">piiaudit</text></svg>"""
# Drawn here, because the browser would fetch a Material icon for its tab from Google.
ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" fill="#3D85D1">
<rect x="2" y="8" width="28" height="16" rx="4"/></svg>"""

# Streamlit validates each whole chart, and Altair would also validate every part as it is made.
altair.utils.schemapi.disable_debug_mode()

st.set_page_config(page_icon=ICON, layout="wide", initial_sidebar_state=230)
st.logo(LOGO, size="large")
pages = [
    st.Page(navigation.path(file), title=title, default=file == navigation.DEFAULT_PAGE)
    for file, title in navigation.TITLES.items()
]
page = st.navigation(pages, position="hidden")
try:
    with errors.shown_in_place():
        state.sweep_expired()
        state.open_session()
        download_dialog.mark_closed()
        navigation.sidebar(page.title)
        state.set_visitor_cookie()
        with st.sidebar:
            state.renew_while_open()
        if state.has_login():
            st.sidebar.button("Sign out", on_click=st.logout)
        page.run()
except Exception as error:
    errors.log(error, page.title)
    st.error("This page hit an unexpected error. Your audits are safe. The details are in the app's terminal.")
