"""The run on disk, and everything that writes one: training, recording, importing and sweeps."""
