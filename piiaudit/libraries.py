"""The slow imports that the first page needs.

`piiaudit app` imports this on a thread while the browser loads. app.py imports it before anything else, and so waits
for that thread.
"""

import altair
import pandas  # noqa: F401
import scipy.stats  # noqa: F401

# Streamlit validates each whole chart, and Altair would also validate every part as it is made.
altair.utils.schemapi.disable_debug_mode()
