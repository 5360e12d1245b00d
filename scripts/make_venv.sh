#!/bin/sh
# Makes .venv with a Python that piiaudit supports, unless it has one. PYTHON names the interpreter to use.
set -eu

is_supported() {
  "$1" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14))' 2>/dev/null
}

if is_supported .venv/bin/python; then
  exit 0
fi
for python in ${PYTHON:-python3 python3.13 python3.12 python3.11 python3.14}; do
  if is_supported "$python"; then
    # --clear removes what an unsuitable Python has left, and a failure must leave nothing that looks usable.
    "$python" -m venv --clear .venv || { rm -rf .venv; exit 1; }
    exit 0
  fi
done
echo "piiaudit needs Python 3.11 to 3.14${PYTHON:+, which $PYTHON is not}. Install Python 3.13 from python.org, then try again." >&2
exit 1
