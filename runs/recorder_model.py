"""What a Recorder is given at each save: a module, a state dict in a known layout, or arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from torch import nn

from ..core.errors import UserError
from ..training.arrays import Arrays
from ..training.user_model import LogitsFunction
from .architecture import StoredNetwork
from .layouts import (
    GIVE_MODEL,
    check_finite,
    check_same_model,
    from_state_dict,
    settings_of,
    shapes_of,
    sizes_of,
)
from .networks.capture import Captured, capture, papers_modulus
from .networks.given_arrays import as_checkpoint, describe_arrays, modulus_of
from .run import Run


@dataclass
class RecordedModel:
    """Turns each save into a checkpoint's arrays, and sees that they all come from one network."""

    modulus: int | None
    logits: LogitsFunction | None
    embedding: str | None
    neurons: str | int | None
    stored: StoredNetwork | None = None
    graph: bytes | None = None
    notes: list[str] = field(default_factory=list)
    _captured: Captured | None = None
    _shapes: dict[str, list[int]] | None = None
    """Of all that a checkpoint holds, if no graph says so."""
    _saves: int = 0

    def resume(self, run: Run) -> None:
        self.modulus, self.stored = self.modulus or run.settings.modulus, run.stored
        if not (run.stored and run.stored.form == "arrays"):
            self._captured = Captured(run.stored, run.network, logits=self.logits)
        if not (run.stored and run.stored.form == "graph"):
            self._shapes = shapes_of(run.weights(run.step))

    def arrays(self, model: Any, where: str) -> Arrays:
        if isinstance(model, nn.Module) and _can_run(model):
            arrays = self._of_module(model, where)
        elif isinstance(model, Mapping) and "logits" in model:
            self.modulus = self.modulus or modulus_of(model)
            arrays = as_checkpoint(model, self.modulus)
            self.stored = self.stored if self._is_begun else describe_arrays(arrays)
        else:
            arrays = self._of_state_dict(model.state_dict() if isinstance(model, nn.Module) else model, where)
        check_finite(arrays, where)
        if self.stored and self.stored.form == "graph":
            parameters = {name: w for name, w in arrays.items() if name in self.stored.shapes}
            check_same_model(parameters, self.stored.shapes, where)
        else:
            check_same_model(arrays, self._shapes or shapes_of(arrays), where)
            self._shapes = shapes_of(arrays)
        self._saves += 1
        return arrays

    def settings(self, arrays: Arrays) -> dict[str, Any]:
        """Those that the network fixes."""
        return {"modulus": self.modulus} if self.stored else settings_of(arrays)

    @property
    def _is_begun(self) -> bool:
        return bool(self._captured or self._shapes)

    def _of_module(self, module: nn.Module, where: str) -> Arrays:
        if self._captured:
            # At the 2nd, 3rd, 5th, 9th… save, and on resuming: often enough to notice, and almost free.
            if self._saves & (self._saves - 1) == 0:
                self._captured.check(module, where)
            return self._captured.arrays(module, where)
        if self._is_begun:
            raise UserError(f"{where} is a module, and the earlier saves were not. Save all in the same way.")
        self.modulus = self.modulus or papers_modulus(module)
        if self.modulus is None:
            raise UserError("The Recorder needs the modulus for this model, as in Recorder(…, modulus=97).")
        captured = self._captured = capture(module, self.modulus, self.logits, self.embedding, self.neurons)
        self.stored, self.graph, self.notes = captured.stored, captured.graph, captured.notes
        return captured.arrays(module, where)

    def _of_state_dict(self, state: object, where: str) -> Arrays:
        try:
            arrays = from_state_dict(state, where)
        except UserError as error:
            raise UserError(str(error).replace(GIVE_MODEL, "Save the module, not its state dict.")) from None
        if self.modulus not in (None, found := sizes_of(arrays)["modulus"]):
            raise UserError(f"{where} is for modulus {found}, not {self.modulus}.")
        return arrays


def _can_run(module: nn.Module) -> bool:
    """A ParameterDict only holds weights."""
    return not isinstance(module, nn.ParameterDict)
