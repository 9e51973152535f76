"""Progress on standard error: bars on a terminal, occasional lines in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from ..core.progress import Advance, Reporter

SECONDS_PER_LOG_LINE = 20


class Terminal(Reporter):
    def __init__(self) -> None:
        self.console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

    @contextmanager
    def task(self, label: str, total: int, done: int = 0) -> Iterator[Advance]:
        bar = Progress(
            TextColumn(label),
            BarColumn(bar_width=None),
            MofNCompleteColumn(),
            TimeRemainingColumn(compact=True),
            TextColumn("{task.fields[detail]}"),
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=2,
            disable=not self.console.is_terminal,
        )
        task = bar.add_task(label, total=total, completed=done, detail="")
        started = logged = time.monotonic()

        def advance(done: int, detail: str) -> None:
            nonlocal logged
            bar.update(task, completed=done, detail=detail)
            if bar.disable and time.monotonic() - logged > SECONDS_PER_LOG_LINE:
                left, logged = bar.tasks[0].time_remaining or 0, time.monotonic()
                self.note(f"{label}: {done:,} of {total:,}, {left:.0f} s left. {detail}".strip())

        with bar:
            yield advance
        self.note(
            f"{label}: done in {time.monotonic() - started:.1f} s. {bar.tasks[0].fields['detail']}".strip()
        )

    def note(self, message: str) -> None:
        self.console.print(message)
