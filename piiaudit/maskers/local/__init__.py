"""Bringing, loading and speeding up the models that run on this machine."""
