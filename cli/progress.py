"""Progress on standard error: bars on a terminal, occasional lines in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..core.progress import Advance, Reporter

SECONDS_PER_LOG_LINE = 20


class Terminal(Reporter):
    @contextmanager
    def task(self, label: str, total: int, done: int = 0) -> Iterator[Advance]:
        # Not at the top, so that a command with nothing to do is spared the import.
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

        console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        bar = Progress(
            TextColumn(label),
            BarColumn(bar_width=None),
            MofNCompleteColumn(),
            TimeRemainingColumn(compact=True),
            TextColumn("{task.fields[detail]}"),
            console=console,
            transient=True,
            refresh_per_second=2,
            disable=not console.is_terminal,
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
        # While a bar is drawn, rich stands in for standard error and keeps the two apart.
        print(message, file=sys.stderr)

    def warn(self, message: str) -> None:
        self.note(message)
