"""The `grokfilm` program: its commands, and how it fails."""

import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from ..core.errors import UserError

INTERRUPTED = 130


def _build() -> App:
    from .commands import analyse, doctor, list_, make, render, script, train
    from .figure import figure

    app = App(
        name="grokfilm",
        help="Train the transformer that groks modular addition, and film what happens inside it.",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for order, command in enumerate((make, train, analyse, render, figure, script, list_, doctor)):
        app.command(command, sort_key=order)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        _build()(arguments, exit_on_error=False, print_error=False)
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
