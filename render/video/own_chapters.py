"""Chapters from the user's own files. Here the file is only read; it is run when it is drawn."""

import ast
from collections.abc import Iterable
from pathlib import Path

from ...core.errors import UserError, unknown
from ...core.files import user_path
from ...core.own_code import code_digest, syntax_tree
from ...scenes.catalogue import NAMES, Entry

SILENT_SECONDS = 10.0
"""The length of one that has no beats in the script."""


def is_own(name: str) -> bool:
    return name.endswith(".py") or name.rpartition(":")[0].endswith(".py")


def scene_name(typed: str) -> str:
    """mine.py:Detour is the scene detour, and its beats are named like detour.start."""
    return typed.rpartition(":")[2].lower()


def own_entries(names: Iterable[str]) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for typed in names:
        entry, scene = _entry(typed), scene_name(typed)
        if scene in (*NAMES, "short", "compare") or entries.setdefault(scene, entry) != entry:
            raise UserError(f"{typed} would be the scene {scene!r}, which is taken. Rename the class.")
    return entries


def _entry(typed: str) -> Entry:
    file, _, name = typed.rpartition(":")
    if not file.endswith(".py"):
        raise UserError(f"Name your chapter by its file and class, such as mine.py:Detour, not {typed!r}.")
    path = user_path(file).resolve()
    classes = [node.name for node in syntax_tree(path).body if isinstance(node, ast.ClassDef)]
    if name not in classes:
        raise UserError(f"{file}: {unknown('class', name, classes)}" if classes else f"{file} has no class.")
    return Entry(name, f"{path}:{name}")


def own_code(storyboard: str) -> str:
    """A key for the chapter's file, and for the files beside it that it imports."""
    return code_digest(Path(storyboard.rpartition(":")[0]))
