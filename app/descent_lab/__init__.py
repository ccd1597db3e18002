"""Descent Lab: watch optimisers go downhill, one half-step at a time."""

__version__ = "0.1.0"
