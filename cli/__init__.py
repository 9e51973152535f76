"""Arguments, progress bars and messages."""
