"""Finds a storyboard's class, among the chapters or in the user's own file."""

import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from manim import tempconfig

from ..core.errors import UserError, unknown
from ..core.layout import Box
from . import chapters
from .engine.marks import PIXEL
from .storyboard import Storyboard


def storyboard_class(name: str) -> type[Storyboard]:
    """`name` is `module.Class` under `chapters`, or `/path/to/file.py:Class`."""
    file, _, class_name = name.rpartition(":")
    if not file:
        module, class_name = name.split(".")
        return getattr(import_module(f"{chapters.__name__}.{module}"), class_name)
    with mistakes_in(name):
        members = _run_file(Path(file))
    boards = {
        key: value
        for key, value in members.items()
        if isinstance(value, type) and issubclass(value, Storyboard) and value is not Storyboard
    }
    if not boards:
        raise UserError(
            f"{file} has no chapter. Write one as a subclass of grokfilm.scenes.storyboard.Storyboard."
        )
    if class_name not in boards:
        raise UserError(unknown(f"chapter in {Path(file).name}", class_name, boards))
    return boards[class_name]


@contextmanager
def mistakes_in(name: str) -> Iterator[None]:
    """Report an error that arose in the user's file by its line there, and not as a fault of grokfilm's."""
    file = name.rpartition(":")[0]
    try:
        yield
    except Exception as error:
        lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == file]
        cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename == file:
            lines, cause = [error.lineno], error.msg
        if not lines:
            raise
        raise UserError(f"{file}, line {lines[-1]}: {cause}") from error


@contextmanager
def manim_set_for(frame: Box) -> Iterator[None]:
    """So that `to_edge` finds this frame's edges, and `Text` and `MathTypst` leave no files behind."""
    with TemporaryDirectory() as folder:
        size = {"frame_width": frame.width * PIXEL, "frame_height": frame.height * PIXEL}
        with tempconfig({"media_dir": folder, "verbosity": "WARNING", **size}):
            yield


def _run_file(file: Path) -> dict[str, object]:
    # Compiled afresh, since Python's own cache misses an edit made within a second of the last.
    code = compile(file.read_bytes(), str(file), "exec")
    spec = importlib.util.spec_from_file_location(f"grokfilm_chapter_{file.stem}", file)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # As for any script, the files beside it can be imported.
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    exec(code, vars(module))
    return vars(module)
