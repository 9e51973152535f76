"""How a stage tells its caller what it is doing."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from . import notebook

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


class _Automatic(Reporter):
    """Shows bars and notes in a notebook, and says nothing in a script."""

    @contextmanager
    def task(self, label: str, total: int, done: int = 0) -> Iterator[Advance]:
        with (
            notebook.bar(label, total, done)
            if notebook.is_running()
            else super().task(label, total) as advance
        ):
            yield advance

    def note(self, message: str) -> None:
        if notebook.is_running():
            print(message)


AUTOMATIC: Reporter = _Automatic()
