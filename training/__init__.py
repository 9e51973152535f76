"""The task, the model, the training loop and the run on disk."""
