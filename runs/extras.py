"""The files in which a run remembers what the user added to its analysis."""

CHOICES = "choices.json"
COMPUTED = "computed.json"
