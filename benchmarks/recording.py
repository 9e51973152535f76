"""What recording adds to a textbook loop, for the paper's model and for one that is stored as a graph."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import seconds, table
from torch import Tensor, nn

from grokfilm.api import Recorder
from grokfilm.core.progress import SILENT
from grokfilm.training.models.paper import PaperModel, initial_weights, textbook_updates
from grokfilm.training.settings import Settings
from grokfilm.training.task import Task

STEPS, SAVE_EVERY = 100, 25


class WithGelu(PaperModel):
    def neurons(self, stream: Tensor) -> Tensor:
        return nn.functional.gelu(stream @ self.W_in.T + self.b_in)


def recorded(kind: type[PaperModel], folder: Path) -> tuple[str, str, str]:
    settings = Settings()
    task = Task.shuffled(settings.modulus, settings.train_fraction, settings.seed)
    model = kind(initial_weights(settings))
    updates = textbook_updates(model, settings, task)
    training = recording = 0.0
    with Recorder(folder, task.train, reporter=SILENT) as recorder:
        first_save = seconds(lambda: recorder.save(0, model))
        for step in range(STEPS):
            start = time.perf_counter()
            loss = next(updates)
            trained = time.perf_counter()
            recorder.log(step, train_loss=loss)
            if (step + 1) % SAVE_EVERY == 0:
                recorder.save(step + 1, model)
            training += trained - start
            recording += time.perf_counter() - trained
    return f"{first_save:.1f} s", f"{1000 * training / STEPS:.0f} ms", f"{recording / training:.1%}"


def main() -> None:
    kinds = {"The paper's model": PaperModel, "The same with GELU, as a graph": WithGelu}
    with TemporaryDirectory() as scratch:
        rows = ((name, *recorded(kind, Path(scratch, kind.__name__))) for name, kind in kinds.items())
        added = f"Added by recording every {SAVE_EVERY} steps (goal: under 5%)"
        table(["Network", "The first save", "A textbook step", added], rows)


if __name__ == "__main__":
    main()
