"""The figures, clips, decks, pages and comparisons of a project, checked before any is made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...analysis.choices import BY_RULE
from ...core.errors import unknown
from ...core.products import Result
from ...core.progress import Reporter
from ...render.figures.catalogue import FIGURES, SWEEP_FIGURES
from ...render.figures.options import FOR_A_PAPER
from ...render.page.options import PageOptions
from ...render.video.options import USUAL, VideoOptions
from .. import figures as figure_api
from .. import rehearsal
from ..arguments import field_names, found_from, options_and_choices, with_keywords
from ..compare import check_comparison, compare
from ..explore import PAGE, explore
from ..render import render
from .sources import RunEntry
from .tables import TomlTable

CHOICE_KEYS = field_names(BY_RULE)


@dataclass(frozen=True)
class OutputEntry:
    table: TomlTable
    sources: Sequence[RunEntry]
    files: Sequence[Path]
    """The main files that it writes, as far as their names are known before the runs are."""
    make: Callable[[Reporter], Sequence[Result]]
    rehearse: Callable[[Reporter], None] = lambda reporter: None
    """Slower checks, such as that the voice can be fetched. They are worth making before training."""


def read_figures(file: Path, name: str, content: object, sources: Mapping[str, RunEntry]) -> OutputEntry:
    table = TomlTable.read(
        file, name, content, ["run", "names", "out", *field_names(FOR_A_PAPER), *CHOICE_KEYS]
    )
    source, out, names = _source(table, sources), _folder(table, "figures"), table.texts("names")

    def check(values: dict[str, Any]) -> str:
        wanted = names if values.pop("names", None) else ()
        options, choices = options_and_choices(source.folder, FOR_A_PAPER, BY_RULE, values)
        source.check_choices(choices)
        figure_api.check_request(wanted, options, choices, source.holds_many, source.folder)
        return options.format

    ending = table.check(check, table.without("run", "out"))
    keywords = table.without("run", "names", "out")
    catalogue = SWEEP_FIGURES if source.holds_many else FIGURES
    return OutputEntry(
        table,
        [source],
        [out / f"{figure}.{ending}" for figure in dict.fromkeys(names or catalogue)],
        lambda reporter: figure_api.figure(source.folder, *names, out=out, reporter=reporter, **keywords),
    )


def read_videos(file: Path, name: str, content: object, sources: Mapping[str, RunEntry]) -> OutputEntry:
    """A deck is a video whose format is pptx unless it says otherwise."""
    table = TomlTable.read(file, name, content, ["run", "scenes", "out", *field_names(USUAL), *CHOICE_KEYS])
    source, out = _single_run(table, "run", _source(table, sources)), _folder(table, "videos")
    scenes = [
        found_from(file.parent, "scene", scene) if ":" in scene else scene for scene in table.texts("scenes")
    ]
    usual: dict[str, Any] = {"format": "pptx"} if name.startswith("decks") else {}

    def check(values: dict[str, Any]) -> VideoOptions:
        wanted = scenes if values.pop("scenes", None) else ()
        options, choices = options_and_choices(source.folder, USUAL, BY_RULE, usual | values)
        source.check_choices(choices)
        rehearsal.check_request(wanted, options)
        return options

    options = table.check(check, table.without("run", "out"))
    keywords = usual | table.without("run", "scenes", "out")
    return OutputEntry(
        table,
        [source],
        [out / each for each in rehearsal.file_names(scenes, options)],
        lambda reporter: render(source.folder, *scenes, out=out, reporter=reporter, **keywords),
        lambda reporter: rehearsal.rehearse(source.folder, options, reporter, scenes),
    )


def read_page(file: Path, name: str, content: object, sources: Mapping[str, RunEntry]) -> OutputEntry:
    table = TomlTable.read(file, name, content, ["run", "out", *field_names(PageOptions), *CHOICE_KEYS])
    source, out = _single_run(table, "run", _source(table, sources)), table.path("out", PAGE)
    keywords = table.without("run", "out")

    def check(values: dict[str, Any]) -> None:
        source.check_choices(options_and_choices(source.folder, PageOptions(), BY_RULE, values)[1])

    table.check(check, keywords)
    return OutputEntry(
        table,
        [source],
        [out if out.suffix.lower() in (".html", ".htm") else out / PAGE],
        lambda reporter: [explore(source.folder, out=out, reporter=reporter, **keywords)],
    )


def read_comparison(file: Path, name: str, content: object, sources: Mapping[str, RunEntry]) -> OutputEntry:
    table = TomlTable.read(file, name, content, ["runs", "labels", "out", *field_names(USUAL)])
    compared = [_named(table, "runs", run, sources) for run in table.texts("runs")]
    out, labels = _folder(table, "videos"), table.texts("labels")
    folders = [source.folder for source in compared]

    def check(values: dict[str, Any]) -> VideoOptions:
        options = with_keywords(USUAL, {k: v for k, v in values.items() if k not in ("runs", "labels")})
        check_comparison(folders, labels if "labels" in values else (), options)
        return options

    options = table.check(check, table.without("out"))
    return OutputEntry(
        table,
        compared,
        [out / f"compare.{options.format}"],
        lambda reporter: [compare(*folders, labels=labels, options=options, out=out, reporter=reporter)],
    )


READERS = {
    "figures": read_figures,
    "videos": read_videos,
    "decks": read_videos,
    "pages": read_page,
    "comparisons": read_comparison,
}


def _source(table: TomlTable, sources: Mapping[str, RunEntry]) -> RunEntry:
    """In a project of one run, `run` may be left out."""
    if "run" not in table.values and len(sources) == 1:
        return next(iter(sources.values()))
    return _named(table, "run", table.text("run"), sources)


def _named(table: TomlTable, key: str, name: str, sources: Mapping[str, RunEntry]) -> RunEntry:
    if name not in sources:
        raise table.mistake(key, unknown("run", name, sources))
    return sources[name]


def _single_run(table: TomlTable, key: str, source: RunEntry) -> RunEntry:
    if source.holds_many:
        raise table.mistake(key, f"{source.table.name} holds many runs, and this needs one.")
    return source


def _folder(table: TomlTable, default: str) -> Path:
    out = table.path("out", default)
    if out.is_file():
        raise table.mistake("out", f"{out} is a file. Name a folder.")
    return out
