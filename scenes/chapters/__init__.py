"""One storyboard per scene."""
