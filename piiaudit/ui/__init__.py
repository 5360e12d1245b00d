"""The pieces of the Streamlit app that several features share."""

import streamlit as st

from piiaudit.ui import private_streamlit

# Until app.py has run once, Streamlit serves a link to a file in pages/ on its own, without our navigation and
# error handling. Every page imports this package, so the first one to run sends its visitor through app.py.
if private_streamlit.stop_serving_pages_directly():
    st.rerun()
