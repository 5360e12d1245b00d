"""Recognises local paths and cuts them down to file names, since a folder can name a user, a client or a project."""

import re
from pathlib import PureWindowsPath

# A path that starts otherwise is inside the current folder, or is an id such as `dslim/bert-base-NER`.
_PATH_START = r"""(?:
    /                                   # /home/ann
  | \\{1,2}                             # \Users\Ann, \\server\share
  | [A-Za-z]:[/\\]                      # C:\Users\Ann
  | ~(?:[A-Za-z_][\w.-]*)?[/\\]         # ~/models, ~ann/models
  | \.\.?[/\\]                          # ../models
  | file:///?                           # file:///home/ann
)"""
_LOCAL_PATH = re.compile(_PATH_START, re.VERBOSE)
_FOLDERS_IN_TEXT = re.compile(
    rf"""
    (?:(?<![\w/.<\\-])|(?<=\\[nrt]))    # not inside a word, a web address or a closing tag, but after an escape
    (?!\\[^\\])                         # in a message, a lone backslash starts an escape such as \n
    {_PATH_START}
    # A folder's name may hold spaces, but a sentence after the path does not go on to a further slash.
    (?:[^\s/\\](?:[^/\\\n:;,]*[^\s/\\])?[/\\])+
    """,
    re.VERBOSE,
)
# A masker's reply may be JSON or hold a URL, and those write slashes in their own ways.
_ESCAPED_FOLDERS = re.compile(
    r"""
    (?<![\w/.:])(?:\\/(?:[^\s/\\"](?:[^/\\"\n:;,]*[^\s/\\"])?\\/)+)        # \/home\/ann\/
  | (?<![A-Za-z])[A-Za-z]:\\{2,}(?:[^\s/\\"](?:[^/\\"\n:;,]*[^\s/\\"])?\\{2,})+   # C:\\Users\\Ann\\
  | (?:(?<![\w%])|(?<=%3[AD]))%2F(?:(?:[\w.+~-]|%(?!2F|26)\w\w)+%2F)+       # %2Fhome%2Fann%2F
    """,
    re.VERBOSE,
)


def file_name(value: str) -> str:
    """Return the last part of a local path. Any other value, such as a built-in set's id, is returned as it is."""
    if not _LOCAL_PATH.match(value):
        return value
    # This class reads both kinds of slash, but would take `//home/ann` for a server and its share, with no name.
    return PureWindowsPath(value.replace("//", "/")).name


def without_folders(text: str) -> str:
    """Return the text with each local path in it cut down to its last part."""
    return _FOLDERS_IN_TEXT.sub("", _ESCAPED_FOLDERS.sub("", text))
