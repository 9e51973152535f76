"""The system packages that Manim's Cairo and Pango bindings compile against.

The set-up script imports this before anything is installed, so it uses the standard library alone.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

INSTALLS = {
    "apt-get": "apt-get install -y build-essential pkg-config python3-dev python3-venv "
    "libcairo2-dev libpango1.0-dev",
    "dnf": "dnf install -y gcc pkgconf-pkg-config python3-devel cairo-devel pango-devel",
    "brew": "brew install pkg-config cairo pango",
}


def missing() -> list[str]:
    if sys.platform == "win32":
        return []  # Both bindings come as wheels there.

    def has_headers(library: str) -> bool:
        return bool(shutil.which("pkg-config")) and subprocess.call(["pkg-config", "--exists", library]) == 0

    present = {
        "the Cairo headers": has_headers("cairo"),
        "the Pango headers": has_headers("pangocairo"),
        "a C compiler": shutil.which("cc"),
        "the Python headers": Path(sysconfig.get_path("include"), "Python.h").exists(),
        "Python's venv": find_spec("ensurepip"),
    }
    return [name for name, found in present.items() if not found]


def install_commands() -> list[list[str]]:
    """Empty if there is no package manager that we know."""
    manager = next(filter(shutil.which, INSTALLS), None)
    if manager is None:
        return []
    sudo = ["sudo"] if manager != "brew" and os.geteuid() else []
    refresh = ["apt-get update"] if manager == "apt-get" else []
    return [sudo + command.split() for command in (*refresh, INSTALLS[manager])]


def advice() -> str:
    commands = " && ".join(map(" ".join, install_commands()))
    return commands or "install pkg-config, a C compiler, and the Cairo, Pango and Python headers"
