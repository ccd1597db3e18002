"""Gaussian mixtures by EM."""
