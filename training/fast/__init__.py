"""The paper's model folded for speed, on a CPU and on a GPU."""
