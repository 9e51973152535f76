"""What each output was asked for with. The run keeps this, so that `make` can make it the same way again."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..analysis.choices import Choices
from ..core import ownership
from ..core.errors import UserError
from ..core.files import user_path, write_bytes
from ..core.freshness import key_of
from ..core.products import Result, Results
from ..core.progress import Reporter
from ..core.receipts import name_within
from ..runs.run import MANIFEST, Run
from .arguments import FILE_OPTIONS, field_names, found_from, with_tuples

REQUESTS = ".outputs.json"


@dataclass(frozen=True)
class Request:
    """One call of `render`, `figure`, `explore` or `compare`. Paths inside the run are relative to it."""

    command: str
    names: Sequence[str] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """The options and choices that differ from the defaults."""
    out: str | None = None
    files: Mapping[str, str | None] = field(default_factory=dict)
    """The main files that it made and no later request has, each with the digest of its content."""
    shows: str = ""
    """Stands for the run as it then was."""

    @property
    def runs_code(self) -> bool:
        """Whether it has a chapter from a Python file. A run may come from anyone, so `make` runs none."""
        return bool(self.keywords.get("chapter")) or any(".py" in name for name in self.names)

    def keywords_in(self, run: Path) -> dict[str, Any]:
        return {
            name: found_from(run, name, value) if name in FILE_OPTIONS else with_tuples(value)
            for name, value in self.keywords.items()
        }

    def names_in(self, run: Path) -> list[str]:
        return [found_from(run, "scene", name) if ":" in name else name for name in self.names]


def remember(
    run: Path,
    command: str,
    names: Sequence[str],
    given: Sequence[Any],
    out: str | Path | None,
    results: Sequence[Result],
    reporter: Reporter,
) -> Results:
    """Store how these results were asked for, and report the user's files that stood in their way.

    `given` holds the dataclasses of options and choices. The caller must hold the run's lock.
    """
    for file in (file for result in results for file in result.left):
        reporter.warn(
            f"Kept {file}, which grokfilm did not make or someone has changed. "
            "Delete or rename it to have it made afresh."
        )
    current = [result.path for result in results if not result.stale]
    if current and (run / MANIFEST).exists():
        keywords = {name: value for each in given for name, value in _changed_fields(each).items()}
        request = Request(
            command,
            [_stored_path(run, "scene", name) if ":" in name else name for name in names],
            {name: _stored_path(run, name, v) if name in FILE_OPTIONS else v for name, v in keywords.items()},
            name_within(run, user_path(out).resolve()) if out else None,
            {name_within(run, file): ownership.last_made(file) for file in current},
            state_of(run),
        )
        _add(run, request)
    return Results(results)


def remembered(run: Path) -> list[Request]:
    path = run / REQUESTS
    try:
        return [Request(**request) for request in json.loads(path.read_bytes())] if path.exists() else []
    except (ValueError, TypeError):
        raise UserError(f"{path} is damaged. Delete it; the outputs then forget their options.") from None


def state_of(run: Path) -> str:
    return key_of(Run.open(run).identity, Choices.saved(run))


def _add(run: Path, new: Request) -> None:
    """A request that is repeated keeps its place, so that a command with nothing to do writes nothing."""
    new = Request(**json.loads(json.dumps(asdict(new), default=str)))
    before, after = remembered(run), []
    for old in before:
        others = {name: content for name, content in old.files.items() if name not in new.files}
        if _is_same_call(old, new):
            after.append(replace(new, files=others | dict(new.files)))
        elif others:
            after.append(replace(old, files=others))
    if not any(_is_same_call(old, new) for old in before):
        after.append(new)
    if after != before:
        write_bytes(run / REQUESTS, json.dumps([asdict(request) for request in after], indent=1).encode())


def _is_same_call(one: Request, other: Request) -> bool:
    return replace(one, files={}, shows="") == replace(other, files={}, shows="")


def _changed_fields(options: Any) -> dict[str, Any]:
    usual = type(options)()
    names = field_names(options)
    return {name: getattr(options, name) for name in names if getattr(options, name) != getattr(usual, name)}


def _stored_path(run: Path, option: str, value: Any) -> Any:
    """The user may call `make` from another folder, or move the run with the script that lies in it."""
    if isinstance(value, tuple):
        return [_stored_path(run, option, each) for each in value]
    found = found_from(Path.cwd(), option, value)
    return name_within(run, Path(found)) if isinstance(found, str) and Path(found).is_absolute() else value
