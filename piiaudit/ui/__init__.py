"""Shared Streamlit pieces."""

import streamlit as st
from streamlit.runtime.pages_manager import PagesManager

# Until app.py has run once, Streamlit serves a link to a file in pages/ on its own, without our navigation and
# error handling. Every page imports this package, so the first one to run sends its visitor through app.py.
if PagesManager.uses_pages_directory:
    PagesManager.uses_pages_directory = False
    st.rerun()
