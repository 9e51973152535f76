"""The narration script: named beats, with placeholders for a run's facts."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from jinja2 import StrictUndefined, TemplateSyntaxError, nodes
from jinja2.sandbox import SandboxedEnvironment

from ..assets.theme import FOLDER
from ..core.errors import UserError, unknown
from ..core.files import read_text, write_bytes

DEFAULT = FOLDER / "script.txt"
MAX_BEAT_CHARACTERS = 3000
SHORTEST_BEAT, LONGEST_BEAT = 2.0, 120.0

_HEADER = re.compile(r"\[\s*([^\s\]]+)(?:\s+(\d+(?:\.\d+)?)\s*s)?\s*\]")
_TWO_WAYS = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
_WORD = re.compile(r"(?:\{[^{}]*\}|\S)+")
# A script can name facts and choose between sentences. It cannot call, loop, or look inside a value.
_ALLOWED = (nodes.Output, nodes.TemplateData, nodes.Name, nodes.If, nodes.And, nodes.Or, nodes.Not)
_JINJA = SandboxedEnvironment(undefined=StrictUndefined)


@dataclass(frozen=True)
class Word:
    shown: str
    spoken: str


@dataclass(frozen=True)
class Beat:
    name: str
    """`scene.beat`"""
    least_seconds: float
    words: tuple[Word, ...]


@dataclass(frozen=True)
class _Section:
    path: Path
    line: int
    seconds: float | None
    template: str = ""


def read_script(path: Path | None, facts: Mapping[str, str | bool], default: Path = DEFAULT) -> list[Beat]:
    """The beats of every scene in order, filled with `facts`. The file at `path` overrides some or all."""
    usual = _sections(default, None)
    own = _sections(path, usual) if path else {}
    beats = []
    for name, standard in usual.items():
        section = own.get(name, standard)
        beats.append(Beat(name, section.seconds or standard.seconds or SHORTEST_BEAT, _fill(section, facts)))
    return beats


def check_beats(path: Path) -> None:
    """As much as can be checked before there is a run."""
    _sections(path, _sections(DEFAULT, None))


def write_out(path: Path, default: Path = DEFAULT) -> Path:
    """Copy a script for editing. An existing file is never replaced."""
    if path.exists():
        raise UserError(f"{path} already exists. Edit it, or choose another name.")
    write_bytes(path, default.read_bytes())
    return path


def words_of(text: str) -> tuple[Word, ...]:
    return tuple(Word(_TWO_WAYS.sub(r"\1", word), _TWO_WAYS.sub(r"\2", word)) for word in _WORD.findall(text))


def _sections(path: Path, known: Collection[str] | None) -> dict[str, _Section]:
    sections: dict[str, _Section] = {}
    name = None
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        where = f"{path}, line {number}"
        if line.startswith("["):
            header = _HEADER.match(line)
            if not header:
                raise UserError(f"{where}: a beat starts like [task.clock] or [task.clock 3s].")
            name, seconds = header[1], float(header[2]) if header[2] else None
            if known is not None and name not in known:
                raise UserError(f"{where}: {unknown('beat', name, known)}")
            if name in sections:
                raise UserError(f"{where}: {name} is already on line {sections[name].line}. Keep one.")
            if seconds is not None and not SHORTEST_BEAT <= seconds <= LONGEST_BEAT:
                raise UserError(f"{where}: a beat lasts from {SHORTEST_BEAT:g}s to {LONGEST_BEAT:g}s.")
            sections[name], line = _Section(path, number, seconds), line[header.end() :]
        line = re.sub(r"^\s*#.*|\s#\s.*", "", line)
        if name is not None:
            sections[name] = replace(sections[name], template=f"{sections[name].template}{line}\n")
            if len(sections[name].template) > MAX_BEAT_CHARACTERS:
                raise UserError(f"{where}: {name} is over the limit of {MAX_BEAT_CHARACTERS:,} characters.")
        elif line:
            raise UserError(f"{where}: these words come before any beat. Put a line like [task.clock] first.")
    return sections


def _fill(section: _Section, facts: Mapping[str, str | bool]) -> tuple[Word, ...]:
    def mistake(line: int, message: str) -> UserError:
        return UserError(f"{section.path}, line {section.line + line - 1}: {message}")

    try:
        tree = _JINJA.parse(section.template)
    except TemplateSyntaxError as error:
        raise mistake(error.lineno, str(error.message)) from None
    for node in tree.find_all(nodes.Node):
        if not isinstance(node, _ALLOWED):
            raise mistake(node.lineno, "a script takes only {{ fact }} and {% if %} with and, or, not.")
        if isinstance(node, nodes.Name) and node.name not in facts:
            raise mistake(node.lineno, unknown("placeholder", node.name, facts))
        for printed in node.nodes if isinstance(node, nodes.Output) else ():
            if isinstance(printed, nodes.Name) and isinstance(facts.get(printed.name), bool):
                raise mistake(printed.lineno, f"{printed.name} is a yes or no. Use it in {{% if %}}.")
        if isinstance(node, nodes.TemplateData) and (stray := re.search("[{}]", _blank_pairs(node.data))):
            line = node.lineno + node.data.count("\n", 0, stray.start())
            raise mistake(
                line, "write a fact as {{ fact }}, and two readings as {shown|spoken} with no fact inside."
            )
    return words_of(_JINJA.from_string(tree).render(facts))


def _blank_pairs(text: str) -> str:
    return _TWO_WAYS.sub(lambda pair: " " * len(pair[0]), text)
