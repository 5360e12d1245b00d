"""Sizes past which input is refused. Each lies well above real use."""

FILE_BYTES = 50 * 2**20
UNPACKED_BYTES = 500 * 2**20
ROWS = 1_000_000
NAME_CHARACTERS = 200
TEXT_CHARACTERS = 20_000
TEMPLATES = 5_000
GROUPS = 300
SENTENCES = 10_000_000
