"""How a stage tells its caller what it is doing."""

import warnings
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

    def warn(self, message: str) -> None:
        """Something that even a silent script must not miss, such as a file that was not replaced."""
        warnings.warn(message, stacklevel=4)


SILENT = Reporter()
