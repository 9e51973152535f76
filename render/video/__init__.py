"""Narration, timing and encoding."""
