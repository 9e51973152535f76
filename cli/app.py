"""The `grokfilm` program: its commands, and how it fails."""

import errno
import io
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from ..core.errors import UserError
from ..core.memory import claim_process

INTERRUPTED = 130
CURES: dict[int | None, str] = {
    **dict.fromkeys(
        (errno.ENOSPC, errno.EDQUOT), "Make room, as with `grokfilm clean`; the same command then carries on."
    ),
    **dict.fromkeys(
        (errno.EACCES, errno.EROFS),
        "grokfilm writes in the run's folder and in --out. Allow that, or work on a copy.",
    ),
}
# A command's module is imported only when it is run, which keeps `--help` quick.
COMMANDS = {
    "make": ("commands:make", "Train, analyse, and write the film, a GIF, a figure and the page, as needed."),
    "build": ("build:build", "Make everything that a grokfilm.toml lists, as far as it is stale."),
    "train": ("commands:train", "Train a new run, or resume or extend one."),
    "import": ("transfer:import_", "Turn weights that another program saved into a run."),
    "export": ("transfer:export", "Write a checkpoint as a state dict for another program."),
    "analyse": ("commands:analyse", "Measure every checkpoint and print a summary."),
    "render": ("render:render", "Render the film, or the scenes named."),
    "figure": ("figure:figure", "Export figures with their captions."),
    "explore": ("explore:explore", "Write an interactive page of the run."),
    "script": ("render:script", "Write out the narration for editing."),
    "sweep": ("sweep:sweep", "Train and analyse a grid of seeds and settings."),
    "compare": ("compare:compare", "Play two to four runs side by side, with narration."),
    "list": ("commands:list_", "List the scenes, the figures, and the runs in a folder."),
    "clean": ("commands:clean", "Delete cached analyses, speech and frames."),
    "doctor": ("commands:doctor", "Say what is missing from the installation, and how to get it."),
}


def _build() -> App:
    app = App(
        name="grokfilm",
        help="Train the transformer that groks modular addition, and film what happens inside it.",
        default_parameter=Parameter(negative=()),
        # Markdown costs a third of the time that `--help` takes.
        help_format="plaintext",
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for order, (name, (function, summary)) in enumerate(COMMANDS.items()):
        app.command(f"{__package__}.{function}", name=name, help=summary, sort_key=order)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    # Into a file or a pipe, Windows would write cp1252, which has no 10⁻⁷.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    if arguments is None:
        claim_process()
    try:
        _build()(arguments, exit_on_error=False, print_error=False)
    except KeyboardInterrupt:
        print("Stopped. The same command carries on from here.", file=sys.stderr)
        return INTERRUPTED
    except ImportError as error:
        print(f"grokfilm: {error}. Run `grokfilm doctor` to see what is missing.", file=sys.stderr)
    except BrokenPipeError:
        pass
    except MemoryError:
        print(
            "grokfilm: Out of memory. Close other programs, or choose a smaller model or quality.",
            file=sys.stderr,
        )
    except OSError as error:
        print(f"grokfilm: {error}. {CURES.get(error.errno, '')}".strip(), file=sys.stderr)
    except (UserError, CycloptsError) as error:
        print(f"grokfilm: {error}", file=sys.stderr)
    else:
        return 0
    finally:
        if arguments is None:
            # The work is over. A Ctrl-C now would only print a traceback from the libraries' tidying up.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
    return 1
