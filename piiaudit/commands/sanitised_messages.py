"""Keeps names out of a command's progress lines, notes and errors, which are made before there are any results."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from piiaudit.commands import common
from piiaudit.engine.stored import MaskerRecord
from piiaudit.errors import AuditError, InputError, Question
from piiaudit.presentation.numbering import LEFT_OUT, Numbering
from piiaudit.presentation.sanitising import sanitised_maskers

_QUOTATION = re.compile("“[^”]*”")


@contextmanager
def sanitising_messages(*, with_names: bool, maskers: Sequence[MaskerRecord] = ()) -> Iterator[None]:
    """Unless `with_names`, leave whatever could be a name out of all that is printed to stderr or raised in here."""
    if with_names:
        yield
        return
    numbering = Numbering()
    for number, record in enumerate(sanitised_maskers(maskers), 1):
        numbering.masker(record, number)
    earlier = common.errors.shown
    common.errors.shown = numbering.sentence
    try:
        yield
    except AuditError as error:
        sanitise_error(error, numbering)
        raise
    finally:
        common.errors.shown = earlier


def sanitise_error(error: AuditError, numbering: Numbering) -> None:
    """Take out of an error's message whatever could be a name, and its quotations of the user's files."""
    message = str(error)
    # A question cannot be answered without the headings that it quotes.
    if isinstance(error, InputError) and not isinstance(error, Question):
        message = _QUOTATION.sub(f"“{LEFT_OUT}”", message)
    message = numbering.sentence(message)
    if message.count(LEFT_OUT) > str(error).count(LEFT_OUT):
        message += " To see what is left out, leave out --no-names."
    error.args = (message,)
