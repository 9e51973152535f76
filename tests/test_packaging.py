import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_lists_every_package():
    """An editable install finds a new subpackage by itself, so only a wheel would show that it is missing."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
    found = [file.parent for top in listed["package-dir"].values() for file in (ROOT / top).rglob("*.py")]
    assert {".".join(["grokfilm", *folder.relative_to(ROOT).parts]) for folder in found} == {
        *listed["packages"]
    }
