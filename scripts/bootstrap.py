"""Creates .venv from the pinned versions, first installing the system packages that it needs."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def succeeds(*command: object) -> bool:
    try:
        return subprocess.call([str(word) for word in command], cwd=ROOT) == 0
    except OSError:
        return False


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("grokfilm needs Python 3.11 or later. Name one, as in: make film PYTHON=python3.12")
    sys.path.insert(0, str(ROOT))
    from core import system

    if missing := system.missing():
        print(f"Missing: {', '.join(missing)}.\nAbout to run: {system.advice()}", flush=True)
        for command in system.install_commands():
            succeeds(*command)
        if missing := system.missing():
            sys.exit(f"Still missing: {', '.join(missing)}. Run this, then try again:\n  {system.advice()}")

    print("Installing the pinned versions into .venv.", flush=True)
    pip = [ROOT / ".venv/bin/python", "-m", "pip", "install", "--quiet", "-c", "constraints.txt"]
    if not (succeeds(sys.executable, "-m", "venv", ".venv") and succeeds(*pip, "-e", ".[dev]")):
        sys.exit("The set-up failed; the cause is above.")


if __name__ == "__main__":
    main()
