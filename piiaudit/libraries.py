"""The slow imports that the first page needs.

`piiaudit app` imports this on a thread while the browser loads. app.py imports it before anything else, and so waits
for that thread.
"""

import altair  # noqa: F401
import pandas  # noqa: F401
import scipy.stats  # noqa: F401
