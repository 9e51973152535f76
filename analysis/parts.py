"""Which of the needs in `needs.py` a run meets."""

from collections.abc import Sequence

from ..runs.run import Run
from ..training.operations import Arithmetic
from .activations import ACTIVATIONS
from .needs import BUILT_ON


def parts_of(run: Run) -> frozenset[str]:
    """All that is known before the key frequencies are."""
    if run.is_log_only:
        has_test = any(name.startswith("test_") for name in run.logged())
        return frozenset(["split"] if has_test else [])
    parts = set(run.architecture.parts)
    if run.architecture.activation not in ACTIVATIONS:
        parts.discard("neuron_inputs")
    if run.has_split:
        parts.add("split")
    if run.task.arithmetic.has_ring:
        parts.add("ring")
    return frozenset(parts)


def with_keys(parts: frozenset[str], keys: Sequence[int], ring: Arithmetic) -> frozenset[str]:
    """`parts`, and what these key frequencies add to them."""
    if not keys:
        return parts
    parts |= {"keys"}
    can_filter = parts.issuperset(BUILT_ON["filtered"]) and len(keys) < ring.period // 2
    return parts | {"filtered"} if can_filter else parts
