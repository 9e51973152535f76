"""Every figure by name. Light to import: a figure's module loads only when it is drawn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    summary: str
    module: str
    """Holds a function named as the figure is, which draws on a `Sheet` and returns the caption."""
    shows: tuple[str, ...]
    """A curve, a step or a strip: decides which of the options that choose steps apply."""
    wide: bool = False
    """Takes the full page width unless told otherwise."""
    needs_keys: bool = False
    needs_evidence: bool = False
    takes_logs: bool = False
    """Logged losses are enough for it, with one checkpoint."""


CURVE, STEP, STRIP = ("curve",), ("step",), ("strip",)

FIGURES = {
    "losses": Entry("Training and test loss", "curves", CURVE, takes_logs=True),
    "accuracies": Entry("Training and test accuracy", "curves", CURVE),
    "progress": Entry("Training, test, restricted and excluded loss", "curves", CURVE, takes_logs=True),
    "lag": Entry("Test loss divided by restricted loss", "curves", CURVE, needs_keys=True),
    "excluded": Entry("Excluded loss for each key frequency", "curves", CURVE, needs_keys=True),
    "restricted": Entry("Restricted loss on training and test pairs", "curves", CURVE, needs_keys=True),
    "gini": Entry("Sparsity of the embedding's and readout's spectra", "curves", CURVE),
    "weights": Entry("Sum of squared weights", "curves", CURVE),
    "matrices": Entry("Squared weights of each matrix", "curves", CURVE),
    "sharpness": Entry("Clock sharpness beside test accuracy", "curves", CURVE, needs_keys=True),
    "four-panel": Entry("The four progress measures", "curves", CURVE, wide=True, needs_keys=True),
    "spectra": Entry("Fourier spectra of the embedding and readout", "spectra", STEP),
    "spectra-history": Entry(
        "Spectra of the embedding and readout through training", "spectra", CURVE, wide=True
    ),
    "logit-spectrum": Entry("The logits' spectrum in a and b", "spectra", STEP, needs_evidence=True),
    "ablations": Entry("Loss with each frequency removed", "spectra", STEP, needs_evidence=True),
    "clocks": Entry("The clocks, with the star and ring of one sum", "clocks", STEP, needs_keys=True),
    "vernier": Entry("The clocks' waves adding up to one answer", "clocks", STEP, needs_keys=True),
    "plaids": Entry("Neurons' activations over all pairs", "plaids", STEP),
    "plaid-shares": Entry("One neuron split into its waves", "plaids", STEP),
    "neurons": Entry("Variance explained by one frequency, over all neurons", "plaids", STEP),
    "attention": Entry("Each head's attention to a", "plaids", STEP, needs_evidence=True),
    "table": Entry("Which sums the model gets right", "table", STEP),
    "clocks-strip": Entry("The clocks through training", "clocks", STRIP, needs_keys=True),
    "plaids-strip": Entry("The plaids through training", "plaids", STRIP),
    "table-strip": Entry("The table through training", "table", STRIP, wide=True),
    "poster": Entry("The run on one page", "poster", (*CURVE, *STEP), wide=True),
}

# For many runs. Those that are wide have a panel for each recipe, and take a column if there is only one.
SWEEP_FIGURES = {
    "accuracies": Entry("Training and test accuracy over seeds", "bands", CURVE, wide=True),
    "losses": Entry("Training and test loss over seeds", "bands", CURVE, wide=True),
    "progress": Entry("The four losses over seeds", "bands", CURVE, wide=True, needs_keys=True),
    "weights": Entry("Sum of squared weights over seeds", "bands", CURVE, wide=True),
    "test-accuracy": Entry("Every recipe's test accuracy in one panel", "bands", CURVE),
    "grokking": Entry("The grokking step against a setting", "delays", ("against",)),
    "frequencies": Entry("Key frequencies by seed", "frequencies", (), wide=True, needs_keys=True),
}
