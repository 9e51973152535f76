"""The paper's model with a folded forward pass and a written-out gradient."""
