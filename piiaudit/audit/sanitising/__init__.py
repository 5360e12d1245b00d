"""The one step that takes names out of an audit. Whatever is filed without names is made from its result.

Each record is built anew from the fields that are known to be fit to show, so a field that is added later stays out.
"""
