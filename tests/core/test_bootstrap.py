"""What the set-up would run on each kind of machine. Nothing is installed."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/bootstrap.py"


@pytest.fixture
def set_up(monkeypatch):
    def run(system="linux", driver=False, python=(3, 12), machine="arm64", macos="15.1", fails=(), torch=""):
        def succeeds(*command, quietly=False):
            run.commands.append(" ".join(map(str, command)))
            return not any(run.commands[-1].endswith(ending) for ending in fails)

        def leave(message):
            raise SystemExit(message)

        main, run.commands = runpy.run_path(str(SCRIPT))["main"], []
        monkeypatch.setenv("TORCH_BUILD", torch)
        main.__globals__.update(
            succeeds=succeeds,
            install_system_packages=lambda: None,
            has_nvidia_driver=lambda: driver,
            sys=SimpleNamespace(platform=system, version_info=python, executable="python", exit=leave),
            platform=SimpleNamespace(machine=lambda: machine, mac_ver=lambda: (macos,)),
        )
        main()
        return run.commands

    return run


def test_linux_with_no_driver_takes_the_cpu_build_or_stops(set_up):
    assert set_up()[1].endswith("+cpu")
    _, _, fetched, rest = set_up(fails=["+cpu"])
    assert "+cpu --index-url" in fetched and "--quiet" not in fetched + rest
    with pytest.raises(SystemExit, match="TORCH_BUILD=cuda"):
        set_up(fails=["+cpu", "/cpu"])
    assert not any("constraints.txt" in command for command in set_up.commands)


@pytest.mark.parametrize("where", [{"driver": True}, {"torch": "cuda"}, {"system": "darwin"}])
def test_elsewhere_it_takes_the_usual_build(set_up, where):
    _, install = set_up(**where)
    assert "-c constraints.txt" in install


def test_windows_keeps_its_programs_in_scripts(set_up):
    assert "Scripts" in set_up(system="win32")[1]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"python": (3, 15)}, "3.11 to 3.14"),
        ({"python": (3, 9)}, "3.11 to 3.14"),
        ({"system": "darwin", "machine": "x86_64"}, "Intel Macs"),
        ({"system": "darwin", "macos": "13.6"}, "macOS 14"),
    ],
)
def test_an_unsupported_system_is_named_before_anything_is_installed(set_up, where, message):
    with pytest.raises(SystemExit, match=message):
        set_up(**where)
    assert set_up.commands == []
