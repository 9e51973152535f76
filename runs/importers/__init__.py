"""Readers for the weights that other programs save."""
