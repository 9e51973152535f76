"""What a measure, figure, chapter or view may need of a run, and what to say when the run lacks it."""

LACKING = {
    "logits": "the run has only a log",
    "weights": "the run holds no weights",
    "split": "the run has no split, so training and test pairs cannot be told apart",
    "ring": "the task has no ring on which it is a rotation",
    "keys": "the run has no key frequencies",
    "embedding": "the network has no known embedding",
    "neurons": "the network has no known layer of neurons",
    "neuron_inputs": "the neurons' inputs are not known",
    "readout": "the logits are not a linear readout of the neurons",
    "attention": "the network has no attention that depends on its input",
    "rerun": "the run holds the network's outputs, and not the network",
    "filtered": "the network uses every frequency, so a filter would delete nothing",
}

BUILT_ON = {
    "keys": ("logits", "ring"),
    "filtered": ("keys", "split", "embedding", "rerun"),
    "neuron_inputs": ("neurons",),
    "readout": ("neurons",),
    **dict.fromkeys(["weights", "ring", "embedding", "neurons", "attention", "rerun"], ("logits",)),
}


def first_cause(need: str, parts: frozenset[str]) -> str:
    """Why a run with these parts lacks `need`. A run with only a log is not told that it has no ring."""
    for base in BUILT_ON.get(need, ()):
        if base not in parts:
            return first_cause(base, parts)
    return LACKING[need]
