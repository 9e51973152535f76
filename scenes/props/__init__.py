"""Panels that serve one moment of one chapter."""
