"""Reads a script file into its beats and labels, as they are written."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...core.errors import UserError
from ...core.files import read_text
from ...story.labels import as_prose

MAX_BEAT_CHARACTERS = 3000
SHORTEST_BEAT, LONGEST_BEAT = 2.0, 120.0
LABELS = "[labels]"

_HEADER = re.compile(
    r"\[\s*(?P<name>[^\s\]]+)(?:\s+(?P<seconds>\d+(?:\.\d+)?)\s*s)?(?:\s+if\s+(?P<condition>[\w ()]+))?\s*\]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Section:
    """A beat or a label, with where it stands."""

    path: Path
    line: int
    text: str = ""
    seconds: float | None = None
    condition: str | None = None
    """Facts joined by and, or and not. A run that does not meet it goes without the beat."""

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.line}"


@dataclass(frozen=True)
class ScriptFile:
    beats: dict[str, Section] = field(default_factory=dict)
    labels: dict[str, Section] = field(default_factory=dict)


def read_script_file(path: Path | None) -> ScriptFile:
    file = ScriptFile()
    if path is None:
        return file
    current = None
    for number, line in enumerate(map(as_prose, read_text(path).splitlines()), 1):
        here = Section(path, number)
        if line.lower() == LABELS:
            current, line = LABELS, ""
        elif line.startswith("[") and not line.startswith("[["):
            current, line = _start_beat(file, here, line)
        if line.startswith("#"):
            line = ""
        if current == LABELS:
            _add_label(file, here, line)
        elif current is not None:
            _extend_beat(file, current, here, line)
        elif line:
            raise UserError(
                f"{here.where}: these words come before any beat. Put a line like [task.clock] first."
            )
    return file


def _start_beat(file: ScriptFile, here: Section, line: str) -> tuple[str, str]:
    """Returns the beat's name and the rest of the line."""
    header = _HEADER.match(line)
    if not header:
        raise UserError(f"{here.where}: a beat starts like [task.clock] or [task.clock 3s].")
    name, seconds = header["name"].lower(), float(header["seconds"]) if header["seconds"] else None
    _refuse_repeat(name, here, file.beats)
    if seconds is not None and not SHORTEST_BEAT <= seconds <= LONGEST_BEAT:
        raise UserError(f"{here.where}: a beat lasts from {SHORTEST_BEAT:g}s to {LONGEST_BEAT:g}s.")
    file.beats[name] = replace(here, seconds=seconds, condition=header["condition"])
    return name, line[header.end() :]


def _extend_beat(file: ScriptFile, name: str, here: Section, line: str) -> None:
    text = file.beats[name].text + re.sub(r"\s#\s.*", "", line) + "\n"
    if len(text) > MAX_BEAT_CHARACTERS:
        raise UserError(f"{here.where}: {name} is over the limit of {MAX_BEAT_CHARACTERS:,} characters.")
    file.beats[name] = replace(file.beats[name], text=text)


def _add_label(file: ScriptFile, here: Section, line: str) -> None:
    if not line:
        return
    name, equals, text = (part.strip() for part in line.partition("="))
    if not equals:
        raise UserError(f"{here.where}: under {LABELS}, write lines like name = words.")
    _refuse_repeat(name, here, file.labels)
    file.labels[name] = replace(here, text=text.replace("\\n", "\n"))


def _refuse_repeat(name: str, here: Section, earlier: dict[str, Section]) -> None:
    if name in earlier:
        raise UserError(f"{here.where}: {name} is already on line {earlier[name].line}. Keep one.")
