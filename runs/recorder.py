"""Lets a training loop of the user's own write a run as it goes."""

import atexit
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from operator import index
from pathlib import Path
from typing import Any, Self, SupportsFloat

import numpy as np

from ..core.errors import UserError, as_float, check_flag, check_range
from ..core.files import user_path
from ..core.progress import Reporter
from ..training.arrays import Arrays
from ..training.settings import LIMITS
from .architecture import LOG_ONLY
from .extras import CHOICES_FILE
from .folder import check_room_for_graph, check_vacant, claimed, unread
from .importers.location import check_count
from .log_file import LogFile
from .log_names import plain_name, standard_name
from .origin import UNKNOWN_TASK, Logged, Mark
from .run import MANIFEST, Run, check_no_import_stopped

START_AGAIN = "Name a new folder, or pass overwrite=True to replace the recording."

_open: dict[Path, "Recorder"] = {}
"""A loop may never close its recorder, and a notebook's cell may be run again."""


class _ToStderr(Reporter):
    def note(self, message: str) -> None:
        print(f"grokfilm: {message}", file=sys.stderr)


class Recorder:
    """Writes checkpoints and curves into `folder`. After each `save`, the folder is a whole run.

    Args:
        folder: Where the run goes.
        train: The training pairs: indices p·a + b, rows of tokens, or a mask over the table.
        modulus: The p of (a + b) mod p. Only the paper's model and arrays show it by themselves.
        logits: How to call the model: `logits(model, a, b)` gives a row of logits for each pair. Without it,
            the model gets the tokens `a b =` and is read at the last.
        embedding: The name of the weight that embeds the numbers, if it is not found by itself.
        neurons: The layer of neurons, by its number from 1 or a module's name. The last by default.
        operation: Any that `grokfilm train` knows. By default add, unless the network learns another.
        labels: For random or table: every pair's answer in the order p·a + b, or -1 if it has none.
        pairs: The pairs in the table: all, b-nonzero or a-le-b. By default, as `train` suggests.
        loss: What the logged losses are: cross-entropy or squared-error. By default, whichever they match.
        method: Your name for this way of training, such as Grokfast. Figures group runs by it.
        seed: The seed, for the film to quote. So too `lr` and `weight_decay`.
        resume: Go on with the recording in `folder`. Steps that it already has must come out the same.
        overwrite: Replace the recording in `folder`, at the first save.
        reporter: Is told which embedding and neurons were found. By default that is printed.
    """

    def __init__(
        self,
        folder: str | Path,
        train: Any = None,
        *,
        modulus: int | None = None,
        logits: Callable[[Any, Any, Any], Any] | None = None,
        embedding: str | None = None,
        neurons: str | int | None = None,
        operation: str | None = None,
        labels: Any = None,
        pairs: str | None = None,
        loss: str | None = None,
        method: str | None = None,
        seed: int | None = None,
        lr: float | None = None,
        weight_decay: float | None = None,
        resume: bool = False,
        overwrite: bool = False,
        reporter: Reporter | None = None,
    ) -> None:
        from .recorder_checks import Recipe
        from .recorder_model import RecordedModel

        check_flag("resume", resume)
        check_flag("overwrite", overwrite)
        if resume and overwrite:
            raise UserError("Pass resume=True to go on, or overwrite=True to start again, and not both.")
        stated = {"modulus": modulus, "operation": operation, "pairs": pairs, "loss": loss, "method": method}
        self._recipe = Recipe(stated | {"seed": seed, "lr": lr, "weight_decay": weight_decay}, train, labels)
        self._model = RecordedModel(self._recipe.known.get("modulus"), logits, embedding, neurons)
        self._reporter = reporter or _ToStderr()
        self.folder = user_path(folder).absolute()
        self._logs: dict[str, dict[int, float]] = {}
        self._names: dict[str, str] = {}
        self._marks: list[Mark] = []
        self._run: Run | None = None
        self._log_file: LogFile | None = None
        self._is_log_alone = True
        self._finds_operation = operation is None and labels is None
        if (resume or overwrite) and self.folder in _open:
            _open[self.folder].close(check=False)
        self._existing(resume, overwrite)
        with ExitStack() as stack:
            stack.enter_context(claimed(self.folder))
            self._resumed = self._existing(resume, overwrite)
            if self._resumed and self._resumed.checkpoints:
                self._recipe.known.setdefault("operation", self._resumed.settings.operation)
                self._model.resume(self._resumed)
                self._is_log_alone = False
            self._lock: ExitStack | None = stack.pop_all()
        _open[self.folder] = self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        self.close(check=failure is None)

    def log(
        self,
        step: int,
        train_loss: SupportsFloat | None = None,
        test_loss: SupportsFloat | None = None,
        **others: SupportsFloat | None,
    ) -> None:
        """Note numbers about the weights after `step` updates. They reach the disk with the next `save`."""
        if self._is_new(step := index(step)):
            given = {"train_loss": train_loss, "test_loss": test_loss, **others}
            for name, value in given.items():
                if value is not None:
                    self._logs.setdefault(self._curve_name(name), {})[step] = as_float(value, name)

    def mark(self, step: int, text: str) -> None:
        """Note an event, such as "weight decay off". Every curve of the run then shows it."""
        self._is_new(step := index(step))
        if not isinstance(text, str) or not text.strip():
            raise UserError(f"A mark needs a few words, not {text!r}.")
        self._marks.append(Mark(step, " ".join(text.split())))

    def save(self, step: int, model: Any = None, **arrays: Any) -> None:
        """Store the network after `step` updates.

        `model` is any torch module. Without one, give arrays for the whole table: `logits`, and any of
        `embedding`, `neurons`, `neuron_inputs`, `readout`, `attention` and `weights`.
        """
        from .recorder_checks import check_continues

        self._is_new(step := index(step))
        self._is_log_alone = False
        if (model is None) == (not arrays):
            raise UserError("Save either a model, or arrays such as logits=…")
        given = {"logits": None, **arrays} if model is None else model
        checkpoint = self._model.arrays(given, f"The model at step {step:,}")
        run = self._run or self._begin(checkpoint)
        if self._resumed and run.step == self._resumed.step:
            try:
                check_continues(self._resumed, step, checkpoint)
            except UserError as error:
                self._free()
                raise UserError(f"{error} {START_AGAIN}") from None
        self._run = run
        if not self._is_new(step):
            return
        if run.checkpoints and step <= run.step:
            raise UserError(f"Steps must rise, and step {run.step:,} is saved already.")
        check_count(self.folder, len(run.checkpoints) + 1)
        run = replace(self._with_notes(run), settings=replace(run.settings, steps=max(step, 1)))
        self._run = run.with_weights({step: checkpoint})
        # Now and then, so that a recording which is never closed has the right operation too.
        if len(self._run.checkpoints).bit_count() == 1:
            self._run = self._follow_operation(self._run)

    def close(self, check: bool = True) -> None:
        """Write the last rows and free the folder. Warns if the weights do not give the logged losses.

        A recorder that logged and never saved leaves a run of curves alone. `check` is false after a failure.
        """
        if not self._lock:
            return
        try:
            if self._run and self._run.checkpoints:
                self._finish(self._run, check)
            elif self._logs and self._is_log_alone:
                self._write_log_alone(is_whole=check)
        finally:
            self._free()

    def _curve_name(self, name: str) -> str:
        """The first spelling of a usual curve gets its usual name, and a second keeps its own."""
        if name not in self._names:
            if plain_name(name) in ("", "step"):
                raise UserError(f"{name!r} cannot name a curve. Use letters, as in grad_norm.")
            is_taken = standard_name(name) in self._names.values()
            self._names[name] = plain_name(name) if is_taken else standard_name(name)
            if is_taken and self._names[name] == standard_name(name):
                del self._names[name]
                raise UserError(f"{name} is logged already, under another spelling. Log it under one name.")
        return self._names[name]

    def _free(self) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None
            _open.pop(self.folder, None)

    def _existing(self, resume: bool, overwrite: bool) -> Run | None:
        """The recording to go on with."""
        if not (self.folder / MANIFEST).exists():
            check_no_import_stopped(self.folder)
            check_vacant(self.folder)
            return None
        run = Run.open(self.folder)
        if not run.origin or run.origin.source_digest:
            raise UserError(f"{self.folder} holds a run that no Recorder wrote. Name a new folder.")
        if overwrite or not (run.checkpoints or run.is_log_only):
            return None
        if not resume:
            raise UserError(
                f"{self.folder} holds a recording. Name a new folder, pass resume=True to go on with it, "
                "or pass overwrite=True to replace it."
            )
        return run

    def _is_new(self, step: int) -> bool:
        if not self._lock:
            raise UserError("This Recorder is closed. Open another with resume=True.")
        check_range("step", step, 0, LIMITS["steps"][1])
        return not self._resumed or step > self._resumed.step

    def _begin(self, checkpoint: Arrays | None) -> Run:
        """The modulus and the sizes are known only now. With no checkpoint, the run is a log alone."""
        from .layouts import shapes_of

        model = self._model
        stored = LOG_ONLY if checkpoint is None else model.stored
        shapes = stored.shapes if stored else shapes_of(checkpoint or {})
        settings, task, origin = self._recipe.describe(
            model.settings(checkpoint) if checkpoint else {}, shapes
        )
        if old := self._resumed:
            is_same_network = old.is_log_only or old.stored == stored
            if not (is_same_network and self._recipe.suits(old, settings, task)):
                self._free()
                raise UserError(f"{self.folder} was recorded with other pairs or settings. {START_AGAIN}")
            if old.stored == stored:
                return old
            # A run of curves gets its first checkpoint, and keeps its curves.
            origin, self._resumed = old.log_file().named_in(origin), None
            self._marks += old.marks
        if model.graph:
            check_room_for_graph(self.folder)
        with unread(self.folder, self._reporter):
            (self.folder / CHOICES_FILE).unlink(missing_ok=True)
            run = Run.create(self.folder, settings, task, origin).with_network(stored, model.graph)
            run.remove_leftovers()
        for note in model.notes:
            self._reporter.note(note)
        return run

    def _write_log_alone(self, is_whole: bool) -> None:
        """It never replaces checkpoints, and a loop that failed replaces nothing."""
        old = Run.open(self.folder) if (self.folder / MANIFEST).exists() and not self._resumed else None
        if old and (old.checkpoints or (old.is_log_only and not is_whole)):
            self._reporter.note(f"Nothing was saved, so the recording in {self.folder} stays as it was.")
            return
        last = max(max(log) for log in self._logs.values())
        run = self._with_notes(self._begin(None))
        replace(run, step=last, settings=replace(run.settings, steps=max(last, 1))).commit()

    def _with_notes(self, run: Run) -> Run:
        """With all that has been logged and marked."""
        assert run.origin
        logs = {
            name: Logged(np.array(list(log)), np.array(list(log.values())))
            for name, log in self._logs.items()
        }
        self._log_file = self._log_file or run.log_file()
        if logs:
            self._log_file, self._logs = self._log_file.appended(logs), {}
        marks = tuple(sorted({*run.marks, *self._marks}))
        return replace(run, marks=marks, origin=self._log_file.named_in(run.origin))

    def _follow_operation(self, run: Run) -> Run:
        from .recorder_checks import with_shown_operation

        shown = with_shown_operation(run) if self._finds_operation else run
        if shown is not run:
            formula = shown.task.arithmetic.formula
            self._reporter.note(f"The network has learnt {formula}, so that is now the run's operation.")
        return shown

    def _finish(self, run: Run, check: bool) -> None:
        from .recorder_checks import has_learnt_another_task, with_checked_loss

        run = self._follow_operation(self._with_notes(run).commit())
        assert run.origin
        is_unknown = self._finds_operation and has_learnt_another_task(run)
        if is_unknown != run.origin.learnt_unknown_task:
            run = replace(run, origin=replace(run.origin, learnt_unknown_task=is_unknown)).commit()
        if is_unknown:
            self._reporter.warn(UNKNOWN_TASK)
        elif check and (difference := with_checked_loss(run)[1]):
            self._reporter.warn(f"{difference} Check `train`, `operation` and `loss`.")


@atexit.register
def _close_all() -> None:
    for recorder in list(_open.values()):
        if recorder.folder.is_dir():
            # Python sets last_value when an exception ends the program.
            recorder.close(check=not hasattr(sys, "last_value"))
