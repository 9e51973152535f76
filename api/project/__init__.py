"""Builds the runs, figures, clips and decks that a grokfilm.toml lists."""
