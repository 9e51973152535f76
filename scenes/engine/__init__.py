"""Storyboards, the camera and the marks that it draws."""
