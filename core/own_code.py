"""Reads a Python file of the user's, with the files beside it that it imports. Nothing is run."""

import ast
from collections.abc import Iterator
from pathlib import Path

from .errors import UserError
from .freshness import digest


def syntax_tree(path: Path) -> ast.Module:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    try:
        return ast.parse(path.read_bytes(), path.name)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from None
    except ValueError as error:
        raise UserError(f"{path} is not valid Python: {error}.") from None


def own_files(path: Path) -> dict[Path, ast.Module]:
    """The file first, and then all that it imports from its own folder, directly or not."""
    found: dict[Path, ast.Module] = {}
    waiting = [path]
    while waiting:
        if (file := waiting.pop()) not in found:
            found[file] = syntax_tree(file)
            waiting += filter(Path.is_file, _imported(found[file], file, path.parent))
    return found


def code_digest(path: Path) -> str:
    """Stands for the code of `own_files`, whatever its comments and layout."""
    return digest("\0".join(map(ast.unparse, own_files(path).values())).encode())


def _imported(tree: ast.Module, file: Path, root: Path) -> Iterator[Path]:
    """Where the modules that `file` imports would be, if they were the user's own."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _along(root, alias.name)
        elif isinstance(node, ast.ImportFrom):
            start = file.parents[min(node.level, len(file.parents)) - 1] if node.level else root
            for alias in node.names:
                yield from _along(start, f"{node.module}.{alias.name}" if node.module else alias.name)


def _along(folder: Path, module: str) -> Iterator[Path]:
    for name in module.split("."):
        yield from (folder / f"{name}.py", folder / name / "__init__.py")
        folder /= name
