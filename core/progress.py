"""How a stage tells its caller what it is doing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int, str], None]
"""Takes the amount done so far and a line of detail."""


class Reporter:
    """Says nothing. The command line subclasses it to draw progress bars."""

    @contextmanager
    def task(self, label: str, total: int, done: int = 0) -> Iterator[Advance]:
        yield lambda done, detail: None

    def note(self, message: str) -> None:
        """Something the user should know, such as what a GIF gave up to fit its budget."""


SILENT = Reporter()
