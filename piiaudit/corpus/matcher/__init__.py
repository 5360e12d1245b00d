"""Finds known people in text, however their names are spelt, inflected or escaped."""

from piiaudit.corpus.matcher.name_matcher import NameMatch, NameMatcher, PartMatch

__all__ = ["NameMatch", "NameMatcher", "PartMatch"]
