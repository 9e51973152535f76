"""Turns a run's story into files: videos, figures and the page."""
