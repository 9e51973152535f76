"""The task, the models and their training."""
