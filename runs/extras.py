"""The files in which a run remembers what the user added to its analysis."""

CHOICES_FILE = "choices.json"
COMPUTED_FILE = "computed.json"
