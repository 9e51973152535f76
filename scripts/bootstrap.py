"""Creates .venv from the pinned versions, first installing the system packages that it needs."""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
PYTHONS = (3, 11), (3, 14)
OLDEST_MACOS = 14
CPU_BUILDS = "https://download.pytorch.org/whl/cpu"


def succeeds(*command: object, quietly: bool = False) -> bool:
    output = subprocess.DEVNULL if quietly else None
    try:
        return subprocess.call([str(word) for word in command], cwd=ROOT, stdout=output, stderr=output) == 0
    except OSError:
        return False


def check_system() -> None:
    """Elsewhere the pinned versions have no wheels, which pip would say only after minutes, and obscurely."""
    if not PYTHONS[0] <= sys.version_info[:2] <= PYTHONS[1]:
        sys.exit("The pinned versions need Python 3.11 to 3.14. Name one, as in: make film PYTHON=python3.12")
    if sys.platform == "darwin" and platform.machine() != "arm64":
        sys.exit("PyTorch has no builds for Intel Macs. On Apple silicon, use a Python that is built for it.")
    if sys.platform == "darwin" and int(platform.mac_ver()[0].split(".")[0]) < OLDEST_MACOS:
        sys.exit(f"The pinned PyTorch needs macOS {OLDEST_MACOS} or later.")


def install_system_packages() -> None:
    sys.path.insert(0, str(ROOT))
    from core import system

    if missing := system.missing():
        print(f"Missing: {', '.join(missing)}.\nAbout to run: {system.advice()}", flush=True)
        for command in system.install_commands():
            succeeds(*command)
        if missing := system.missing():
            sys.exit(f"Still missing: {', '.join(missing)}. Run this, then try again:\n  {system.advice()}")


def has_nvidia_driver() -> bool:
    # Under WSL there is only the program.
    return Path("/proc/driver/nvidia/version").exists() or shutil.which("nvidia-smi") is not None


def wants_cpu_torch() -> bool:
    """The usual build brings gigabytes of CUDA on Linux, and only there."""
    asked = os.environ.get("TORCH_BUILD", "")
    if asked not in ("", "cpu", "cuda"):
        sys.exit(f"TORCH_BUILD must be cpu or cuda, not {asked}.")
    return sys.platform == "linux" and (asked == "cpu" or (not asked and not has_nvidia_driver()))


def install_cpu_torch(python: Path) -> None:
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8")
    [pinned] = re.findall(r"^torch==\S+", pins, re.MULTILINE)
    print("Installing PyTorch's build for the CPU, with no CUDA.", flush=True)
    # With +cpu in the version, no other build can match. Its dependencies come later, from the usual index.
    install = [python, "-m", "pip", "install", "--no-deps", f"{pinned}+cpu"]
    # It may be installed already, or pip may be set up with a mirror that has it.
    if not (succeeds(*install, quietly=True) or succeeds(*install, "--index-url", CPU_BUILDS)):
        sys.exit(
            f"Could not get PyTorch's build for the CPU from {CPU_BUILDS}. Try again, or take the usual "
            "build, with several gigabytes of CUDA: make setup TORCH_BUILD=cuda"
        )


def main() -> None:
    check_system()
    cpu_only = wants_cpu_torch()
    install_system_packages()
    python = ROOT / (".venv/Scripts/python.exe" if sys.platform == "win32" else ".venv/bin/python")
    if not succeeds(sys.executable, "-m", "venv", ".venv"):
        sys.exit("Could not create .venv; the cause is above.")
    if cpu_only:
        install_cpu_torch(python)
    print("Installing the pinned versions into .venv.", flush=True)
    if not succeeds(python, "-m", "pip", "install", "-c", "constraints.txt", "-e", ".[dev]"):
        sys.exit("The set-up failed; the cause is above.")


if __name__ == "__main__":
    main()
