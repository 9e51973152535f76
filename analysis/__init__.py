"""Checkpoints in; clocks, plaids, curves and phases out, as plain arrays."""
