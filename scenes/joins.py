"""How one chapter of the film travels to the next, in seconds outside either one's own time."""

LEAD_OUT = 1.4
"""A chapter is drawn on for this long after its end."""
LEAD_IN = 0.3
"""The next is drawn from this long before its start."""
