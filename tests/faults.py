"""Starts real commands, kills them part-way, and reads what they leave."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

PROGRAM = Path(sys.executable).with_name("grokfilm")
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}


def start(*arguments):
    return subprocess.Popen(
        [PROGRAM, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=ONE_THREAD,
        start_new_session=True,
        # A shell ignores Ctrl-C in a background job, and a child would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def finish(process, status=0):
    said = process.communicate(timeout=300)[0]
    assert process.returncode == status, said
    assert "Traceback" not in said, said
    return said


def wait_for(process, sign):
    """The first true value of `sign`, or None if the process ends first."""
    while process.poll() is None:
        if found := sign():
            return found
        time.sleep(0.002)
    return None


def family(process):
    """Every live process in its session, also after it has died."""

    def belongs(other):
        try:
            return os.getsid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE
        except (ProcessLookupError, psutil.NoSuchProcess):
            return False

    return [other for other in psutil.process_iter() if belongs(other)]


def interrupt(process, how):
    """As a terminal does, Ctrl-C goes to the whole group. SIGKILL goes to the command alone."""
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    said = process.communicate(timeout=60)[0]
    assert how == signal.SIGKILL or "Traceback" not in said, said
    deadline = time.monotonic() + 30
    while family(process) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert family(process) == []


def contents(folder, pattern="**/*"):
    """Files that have their final names, outside the cache."""
    files = [path.relative_to(folder) for path in folder.glob(pattern) if path.is_file()]
    shown = [path for path in files if not any(part[0] == "." or part == "cache" for part in path.parts)]
    return {path.as_posix(): (folder / path).read_bytes() for path in shown}


def copy_of(run, folder, *left_out):
    return Path(shutil.copytree(run, folder, ignore=shutil.ignore_patterns("videos", "figures", *left_out)))
