"""The narration script: named beats, with placeholders for a run's facts."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from jinja2 import StrictUndefined, TemplateSyntaxError, nodes
from jinja2.sandbox import SandboxedEnvironment

from ...assets.theme import FOLDER
from ...core.errors import UserError, as_choice, unknown
from ...core.files import read_text, user_path, write_bytes
from ...scenes.engine.typeface import undrawable
from ...story.labels import as_prose
from . import captions
from .captions import Word

DEFAULT = FOLDER / "script.txt"
MAX_BEAT_CHARACTERS = 3000
SHORTEST_BEAT, LONGEST_BEAT = 2.0, 120.0
MAX_MINUTES = 30

_HEADER = re.compile(r"\[\s*([^\s\]]+)(?:\s+(\d+(?:\.\d+)?)\s*s)?\s*\]", re.IGNORECASE)
_TWO_WAYS = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
_WORD = re.compile(r"(?:\{[^{}]*\}|\S)+")
# A script can name facts and choose between sentences. It cannot call, loop, or look inside a value.
_ALLOWED = (nodes.Output, nodes.TemplateData, nodes.Name, nodes.If, nodes.And, nodes.Or, nodes.Not)
_RULE = "a script takes only {{ fact }} and {% if %} with and, or, not."
_JINJA = SandboxedEnvironment(undefined=StrictUndefined)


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
    beats = [
        Beat(name, section.seconds or SHORTEST_BEAT, _fill(section, facts))
        for name, section in _merged(path, default).items()
    ]
    minutes = sum(max(beat.least_seconds, captions.reading_time(beat.words)) for beat in beats) / 60
    if minutes > MAX_MINUTES:
        raise UserError(f"{path} runs to {minutes:.1f} minutes, and the limit is {MAX_MINUTES}. Shorten it.")
    return beats


def spoken_beats(path: Path | None) -> dict[str, bool]:
    """The beats of a sound script that have words for some run, and whether they do for every run."""

    def speaks(body: Sequence[nodes.Node], branches: Callable[[Iterable[bool]], bool]) -> bool:
        return any(
            branches(speaks(way, branches) for way in (node.body, *(e.body for e in node.elif_), node.else_))
            if isinstance(node, nodes.If)
            else any(not isinstance(p, nodes.TemplateData) or p.data.strip() for p in node.iter_child_nodes())
            for node in body
        )

    bodies = {name: _JINJA.parse(section.template).body for name, section in _merged(path, DEFAULT).items()}
    return {name: speaks(body, all) for name, body in bodies.items() if speaks(body, any)}


def check_drawable(beats: Sequence[Beat]) -> None:
    """For captions that are drawn into the picture."""
    for beat in beats:
        if letter := undrawable(captions.shown(beat.words)):
            raise UserError(
                f"The typeface has no {letter!r}, for the beat {beat.name}. "
                "Reword it, or leave out --burn-captions for subtitles that the player draws."
            )


def write_out(path: Path, default: Path = DEFAULT) -> Path:
    """Copy a script for editing. An existing file is never replaced."""
    path = user_path(path)
    if path.exists():
        raise UserError(f"{path} already exists. Edit it, or choose another name.")
    write_bytes(path, default.read_bytes())
    return path


def words_of(text: str) -> tuple[Word, ...]:
    return tuple(Word(_TWO_WAYS.sub(r"\1", word), _TWO_WAYS.sub(r"\2", word)) for word in _WORD.findall(text))


def _merged(path: Path | None, default: Path) -> dict[str, _Section]:
    usual = _sections(default, None)
    own = _sections(path, usual) if path else {}
    return usual | {name: replace(s, seconds=s.seconds or usual[name].seconds) for name, s in own.items()}


def _sections(path: Path, known: Collection[str] | None) -> dict[str, _Section]:
    sections: dict[str, _Section] = {}
    name = None
    for number, line in enumerate(map(as_prose, read_text(path).splitlines()), 1):
        where = f"{path}, line {number}"
        if line.startswith("["):
            header = _HEADER.match(line)
            if not header:
                raise UserError(f"{where}: a beat starts like [task.clock] or [task.clock 3s].")
            name, seconds = header[1], float(header[2]) if header[2] else None
            if known is not None:
                name = as_choice("beat", name, known, where)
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
        tree = _parsed(section.template)
        _check(tree, facts, mistake)
        named = {node.name: facts[node.name] for node in tree.find_all(nodes.Name)}
        words = words_of(_compiled(section.template).render(named))
    except TemplateSyntaxError as error:
        reason = str(error.message).rstrip(".")
        raise mistake(error.lineno, f"{reason}; {_RULE}") from None
    except (RecursionError, SyntaxError):
        raise mistake(1, "this beat's conditions are nested too deeply.") from None
    for word in words:
        if not captions.fits((word,)):
            raise mistake(1, f"{word.shown[:30]!r}… cannot be cut, and is too long for a caption. Split it.")
    return words


# `make` reads the script once for each of its videos.
_parsed = lru_cache(maxsize=256)(_JINJA.parse)
_compiled = lru_cache(maxsize=256)(lambda template: _JINJA.from_string(_parsed(template)))


def _check(
    tree: nodes.Template, facts: Mapping[str, object], mistake: Callable[[int, str], UserError]
) -> None:
    for node in tree.find_all(nodes.Node):
        if not isinstance(node, _ALLOWED):
            raise mistake(node.lineno, _RULE)
        if isinstance(node, nodes.Name) and node.name not in facts:
            raise mistake(node.lineno, unknown("placeholder", node.name, facts))
        for printed in node.nodes if isinstance(node, nodes.Output) else ():
            if not isinstance(printed, nodes.Name | nodes.TemplateData):
                raise mistake(printed.lineno, _RULE)
            if isinstance(printed, nodes.Name) and isinstance(facts.get(printed.name), bool):
                raise mistake(printed.lineno, f"{printed.name} is a yes or no. Use it in {{% if %}}.")
        if isinstance(node, nodes.TemplateData) and (stray := re.search("[{}]", _blank_pairs(node.data))):
            line = node.lineno + node.data.count("\n", 0, stray.start())
            raise mistake(
                line, "write a fact as {{ fact }}, and two readings as {shown|spoken} with no fact inside."
            )


def _blank_pairs(text: str) -> str:
    return _TWO_WAYS.sub(lambda pair: " " * len(pair[0]), text)
