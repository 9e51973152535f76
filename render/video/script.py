"""The narration: named beats, with placeholders for a run's facts."""

import re
from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import StrictUndefined, TemplateSyntaxError, nodes
from jinja2.sandbox import SandboxedEnvironment

from ...assets.theme import FOLDER
from ...core.errors import UserError, as_choice, unknown
from ...core.files import user_path, write_bytes
from ...story.language import current
from . import captions
from .captions import Word
from .script_file import SHORTEST_BEAT, Section, read_script_file

DEFAULT = FOLDER / "script.txt"
COMPARISON = FOLDER / "compare.txt"
ONE_RUN = (DEFAULT, *sorted(set(FOLDER.glob("*.txt")) - {DEFAULT, COMPARISON}))
"""The files that hold the words of every scene about one run."""
MAX_MINUTES = 30
CUT_FACTS = {"brief": False, "roomy": True}
"""What a script may ask about the length that the film is cut to, as it is for the whole film."""
# Beats that scripts written for earlier versions may name, each with the one that now has its place.
REPLACED = {"circuit.split": "circuit.delete", "circuit.fade": "circuit.control"}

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

    @property
    def usual_seconds(self) -> float:
        return max(self.least_seconds, captions.reading_time(self.words))

    @property
    def scene(self) -> str:
        return self.name.partition(".")[0]


def read_script(
    path: Path | None,
    facts: Mapping[str, str | bool],
    default: Path = DEFAULT,
    own_scenes: Collection[str] = (),
    only: Collection[str] = (),
) -> list[Beat]:
    """The beats that apply to a run, in order, in the current language and filled with `facts`.

    The file at `path` overrides some or all of them, and holds the beats of the user's `own_scenes`.
    Working out facts takes time, so `only` may name the scenes that are wanted.
    """
    facts, beats = ChainMap(facts, CUT_FACTS), []  # type: ignore[arg-type]
    for name, section in sections_of(path, default, own_scenes).items():
        is_wanted = not only or name.partition(".")[0] in only
        if is_wanted and _applies(section, facts):
            beats.append(Beat(name, section.seconds or SHORTEST_BEAT, _fill(section, facts)))
    minutes = sum(beat.usual_seconds for beat in beats) / 60
    if minutes > MAX_MINUTES:
        raise UserError(f"{path} runs to {minutes:.1f} minutes, and the limit is {MAX_MINUTES}. Shorten it.")
    return beats


def sections_of(
    path: Path | None, default: Path = DEFAULT, own_scenes: Collection[str] = ()
) -> dict[str, Section]:
    """Each beat as the user wrote it, or else as it is translated, or else in English."""
    sections, known = dict(english_beats(default)), {**english_beats(DEFAULT), **english_beats(COMPARISON)}
    for name, section in read_script_file(shipped_translation(current().code)).beats.items():
        if name in sections:
            sections[name] = _over(section, sections[name])
    for typed, section in read_script_file(path).beats.items():
        scene, _, beat = typed.partition(".")
        if scene in own_scenes and beat:
            sections[typed] = section
        elif (name := _known_beat(typed, known, section)) in sections:
            sections[name] = _over(section, sections[name])
    return sections


@cache
def english_beats(default: Path) -> Mapping[str, Section]:
    files = ONE_RUN if default == DEFAULT else [default]
    return {name: section for file in files for name, section in read_script_file(file).beats.items()}


def shipped_translation(code: str) -> Path | None:
    files = (FOLDER / "languages" / f"{name}.txt" for name in (code, code.partition("_")[0]))
    return next((file for file in files if file.is_file()), None)


def _over(section: Section, usual: Section) -> Section:
    """A user's condition can only narrow the usual one, without which the picture cannot be drawn."""
    conditions = [f"({condition})" for condition in (usual.condition, section.condition) if condition]
    return replace(section, seconds=section.seconds or usual.seconds, condition=" and ".join(conditions))


def _known_beat(name: str, known: Collection[str], section: Section) -> str:
    if name not in known and name in REPLACED:
        raise UserError(
            f"{section.where}: the film no longer has {name}. In its place, {REPLACED[name]} shows something "
            "else. Delete this beat to use the new words, or rename it and reword it."
        )
    try:
        return as_choice("beat", name, known, section.where)
    except UserError as error:
        cause = str(error).partition(" Choose from")[0]
        if any(beat.startswith(f"{name.partition('.')[0]}.") for beat in known):
            raise UserError(f"{cause} `grokfilm script` writes out every beat.") from None
        raise UserError(f"{cause} If it is of your own chapter, add --chapter mine.py:Class.") from None


def spoken_beats(path: Path | None, own_scenes: Collection[str] = ()) -> dict[str, bool]:
    """The beats of a sound script that have words for some run, and whether they do for every run."""

    def speaks(body: Sequence[nodes.Node], branches: Callable[[Iterable[bool]], bool]) -> bool:
        return any(
            branches(speaks(way, branches) for way in (node.body, *(e.body for e in node.elif_), node.else_))
            if isinstance(node, nodes.If)
            else any(not isinstance(p, nodes.TemplateData) or p.data.strip() for p in node.iter_child_nodes())
            for node in body
        )

    return {
        name: not section.condition and speaks(_parsed(section.text).body, all)
        for name, section in sections_of(path, DEFAULT, own_scenes).items()
        if speaks(_parsed(section.text).body, any)
    }


def write_out(path: Path, default: Path = DEFAULT) -> Path:
    """Copy a script for editing."""
    files = ONE_RUN if default == DEFAULT else [default]
    return write_new(path, "\n".join(file.read_text(encoding="utf-8") for file in files))


def write_new(path: Path, text: str) -> Path:
    """An existing file is never replaced."""
    path = user_path(path)
    if path.exists():
        raise UserError(f"{path} already exists. Edit it, or choose another name.")
    write_bytes(path, text.encode())
    return path


def words_of(text: str) -> tuple[Word, ...]:
    return tuple(Word(_TWO_WAYS.sub(r"\1", word), _TWO_WAYS.sub(r"\2", word)) for word in _WORD.findall(text))


def _applies(section: Section, facts: Mapping[str, str | bool]) -> bool:
    if not section.condition:
        return True
    return bool(_fill(replace(section, text="{% if " + section.condition + " %}yes{% endif %}"), facts))


def _fill(section: Section, facts: Mapping[str, str | bool]) -> tuple[Word, ...]:
    def mistake(line: int, message: str) -> UserError:
        return UserError(f"{section.path}, line {section.line + line - 1}: {message}")

    try:
        tree = _parsed(section.text)
        _check(tree, facts, mistake)
        named = {node.name: facts[node.name] for node in tree.find_all(nodes.Name)}
        words = words_of(_compiled(section.text).render(named))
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
