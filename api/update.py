"""Brings the outputs inside a run up to date, each with its own options, and names the stale ones outside."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ..core import ownership
from ..core.errors import UserError
from ..core.products import Result, holding_back, outdated
from ..core.progress import Reporter
from ..core.receipts import name_within
from .explore import explore
from .figures import figure
from .render import render
from .requests import Request, remembered, state_of


def repeat(run: Path, request: Request, reporter: Reporter, done: Collection[str] = ()) -> list[Result]:
    """Make the request's files again if they are stale, apart from those named in `done`.

    A file that the user has deleted stays deleted, and one that a later request made is that request's.
    """
    others = {name for other in remembered(run) for name in other.files if name not in request.files}
    deleted = {name for name in request.files if not (run / name).exists()}
    skipped = others | deleted | set(done)
    if skipped >= set(request.files):
        return []
    with holding_back(lambda path: request.runs_code or name_within(run, path) in skipped):
        results = _call_by_parts(run, request, request.names_in(run), reporter)
    results = [result for result in results if name_within(run, result.path) not in skipped]
    for result in results:
        if result.stale and request.runs_code:
            reporter.warn(
                f"{result.path} is stale. It has a chapter from a Python file, which only `render` and "
                "`build` will run. Repeat the command that made it."
            )
    return results


def is_kept_up_to_date(run: Path, request: Request) -> bool:
    """Files outside the run may be in a paper or a talk, and a comparison belongs to other runs too."""
    return request.command != "compare" and (run / (request.out or "")).resolve().is_relative_to(
        run.resolve()
    )


def note_stale(run: Path, weights: str, reporter: Reporter) -> None:
    stale, state = set(outdated(run, weights)), state_of(run)
    for request in remembered(run):
        if request.shows != state:
            files = {run / name: content for name, content in request.files.items()}
            # Another run may have written over the file since.
            stale |= {file for file in files if file.exists() and ownership.last_made(file) == files[file]}
    if stale:
        reporter.warn(
            f"These show {run} as it used to be. Repeat the commands that made them: "
            f"{', '.join(sorted(map(str, stale)))}."
        )


def _call_by_parts(run: Path, request: Request, names: Sequence[str], reporter: Reporter) -> list[Result]:
    """A scene or figure that the run can no longer give must not hold up those asked for with it."""
    try:
        return _call(run, request, names, reporter)
    except UserError as error:
        if len(names) < 2 or "join" in request.keywords:
            reporter.warn(f"Cannot make {', '.join(names or request.files)} again. {error}")
            return []
    return [result for name in names for result in _call_by_parts(run, request, [name], reporter)]


def _call(run: Path, request: Request, names: Sequence[str], reporter: Reporter) -> list[Result]:
    arguments = {"out": request.out and run / request.out, "reporter": reporter, **request.keywords_in(run)}
    if request.command == "explore":
        return [explore(run, **arguments)]
    return {"render": render, "figure": figure}[request.command](run, *names, **arguments)
