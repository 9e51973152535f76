"""Turns arrays into pixels, for films and figures alike. It needs neither Manim nor matplotlib."""
