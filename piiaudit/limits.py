"""Input that is larger than these sizes is refused. Each lies well above real use."""

FILE_BYTES = 50 * 2**20
# A file or folder of real messages. 100,000 messages of 400 characters, with their redacted copies, are 80 MB.
MESSAGE_BYTES = 200 * 2**20
UNPACKED_BYTES = 200 * 2**20
ROWS = 1_000_000
COLUMNS = 1_000
CELLS = 10_000_000
# Objects and lists within each other in JSON. A forum whose replies are nested ten deep needs about 55.
JSON_DEPTH = 100
NAME_CHARACTERS = 200
TEXT_CHARACTERS = 20_000
# One template, or one real message. This is about 60 pages.
TEMPLATE_CHARACTERS = 200_000
# The people in one real message, or in the headers of one mail.
MESSAGE_PEOPLE = 1_000
# A mail's parts within parts. Forwarding a mail as an attachment adds two levels.
MIME_DEPTH = 100
# Elements within elements, where HTML is read as the text that it shows.
HTML_DEPTH = 500
TEMPLATES = 5_000
GROUPS = 300
GROUPINGS = 50
SENTENCES = 10_000_000
