"""The `grokfilm` program: its commands, and how it fails."""

import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from ..core.errors import UserError
from . import commands
from .figure import figure

INTERRUPTED = 130

app = App(
    name="grokfilm",
    help="Train the transformer that groks modular addition, and film what happens inside it.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
COMMANDS = (
    commands.make,
    commands.train,
    commands.analyse,
    commands.render,
    figure,
    commands.script,
    commands.list_,
    commands.doctor,
)
for order, command in enumerate(COMMANDS):
    app.command(command, sort_key=order)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except KeyboardInterrupt:
        print("Stopped. The same command carries on from here.", file=sys.stderr)
        return INTERRUPTED
    except ImportError as error:
        print(f"grokfilm: {error}. Run `grokfilm doctor` to see what is missing.", file=sys.stderr)
    except BrokenPipeError:
        pass
    except (UserError, CycloptsError, OSError) as error:
        print(f"grokfilm: {error}", file=sys.stderr)
    else:
        return 0
    return 1
