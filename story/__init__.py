"""What may be said of a run, once for the film, the figures and the page."""
