"""A recorded audit in which every name meets every template, so that any smaller design can be drawn from it.

It has 800 Census first names in the 40 `chat` templates. To record it again, run the maskers of the example with
`--templates chat`, and copy audit.piiaudit here.
"""

from pathlib import Path

CHAT_AUDIT = Path(__file__).with_name("chat.piiaudit")
