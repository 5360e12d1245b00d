"""This package finds the addresses, numbers and codes in a message, and invents others of the same shape.

It fails safe. Shapes such as dates and streets are recognised so that a likely value can take their place. Whatever
else has digits, or is joined by dots or underscores, is an identifier too, unless it is shown to be ordinary.
"""

from piiaudit.messages.identifiers.invention import invent
from piiaudit.messages.identifiers.search import Identifier, find_all_identifiers, find_identifiers

__all__ = ["Identifier", "find_all_identifiers", "find_identifiers", "invent"]
