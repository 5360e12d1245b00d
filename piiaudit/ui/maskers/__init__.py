"""Choosing and trying maskers in the app."""
