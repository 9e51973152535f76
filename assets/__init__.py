"""The script, the themes and the typeface."""
