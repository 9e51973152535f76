"""Manim panels and the storyboards made of them."""
