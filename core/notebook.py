"""A progress bar for Jupyter and Colab. It is plain HTML, so it needs no widgets."""

import html
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

REDRAW_SECONDS = 0.5


def is_running() -> bool:
    ipython: Any = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def bar(label: str, total: int, done: int) -> Iterator[Callable[[int, str], None]]:
    """It appears once the work has taken a moment, and goes when the work ends."""
    from IPython.display import HTML, DisplayHandle

    handle, drawn_at, is_shown = DisplayHandle(), time.monotonic(), False

    def advance(done: int, detail: str) -> None:
        nonlocal drawn_at, is_shown
        if time.monotonic() - drawn_at > REDRAW_SECONDS:
            meter = f'<progress value="{done}" max="{total}"></progress>'
            content = HTML(f"{html.escape(label)} {meter} {done:,} of {total:,} {html.escape(detail)}")
            (handle.update if is_shown else handle.display)(content)
            drawn_at, is_shown = time.monotonic(), True

    try:
        yield advance
    finally:
        if is_shown:
            handle.update(HTML(""))
