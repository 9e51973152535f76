"""Turns scenes into files: voice, captions, video and figures."""
