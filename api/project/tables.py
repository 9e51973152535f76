"""One table of grokfilm.toml, and the key that is to blame when its values are refused."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ...core.errors import UserError, as_choice
from ...core.files import user_path
from ..arguments import FILE_OPTIONS, found_from, with_tuples

Checked = TypeVar("Checked")


@dataclass(frozen=True)
class TomlTable:
    file: Path
    name: str
    """Such as runs.main, or figures[2] for the second [[figures]]."""
    values: Mapping[str, Any]

    @classmethod
    def read(cls, file: Path, name: str, content: object, keys: Collection[str]) -> "TomlTable":
        """With each key spelt as in `keys`, and the files that it names found from the TOML file's folder."""
        if not isinstance(content, dict):
            raise UserError(f"{file}: {name} must be a table of keys and values, not {content!r}.")
        values: dict[str, Any] = {}
        for written, value in content.items():
            key = as_choice("key", written, keys, f"{file}: {name}.{written}")
            if key in values:
                raise UserError(f"{file}: {name}.{key} is set twice. Keep one.")
            values[key] = with_tuples(value)
        table = cls(file, name, values)
        for key in values.keys() & FILE_OPTIONS:
            values[key] = table._file(key)
        return table

    def mistake(self, key: str | None, message: object) -> UserError:
        return UserError(f"{self.file}: {self.name}{f'.{key}' if key else ''}: {message}")

    @contextmanager
    def blamed(self, key: str | None = None) -> Iterator[None]:
        """Errors in the block are reported as this table's, or as those of one key."""
        try:
            yield
        except UserError as error:
            raise self.mistake(key, error) from None

    def text(self, key: str) -> str:
        if key not in self.values:
            raise self.mistake(key, f'It is missing. Add a line like {key} = "…".')
        if not isinstance(self.values[key], str) or not self.values[key].strip():
            raise self.mistake(key, f"It must be text in quotes, not {self.values[key]!r}.")
        return self.values[key]

    def texts(self, key: str) -> tuple[str, ...]:
        """One name may be written without the brackets."""
        given = self.values.get(key, ())
        names = given if isinstance(given, tuple) else (given,)
        if not all(isinstance(name, str) for name in names):
            raise self.mistake(key, f'It must be a list of names, like ["a", "b"], not {given!r}.')
        return names

    def path(self, key: str, default: str) -> Path:
        return self.file.parent / user_path(self.text(key) if key in self.values else default)

    def without(self, *keys: str) -> dict[str, Any]:
        return {key: value for key, value in self.values.items() if key not in keys}

    def check(self, check: Callable[[dict[str, Any]], Checked], values: Mapping[str, Any]) -> Checked:
        """Call `check`. If it refuses `values`, blame the last key without which it would not refuse so."""
        try:
            return check(dict(values))
        except (UserError, TypeError) as error:
            cause = str(error)
        suspects = [key for key in values if _refusal(check, values, key) != cause]
        named = [key for key in suspects if key in cause or str(values[key]) in cause]
        raise self.mistake(next(reversed(named or suspects), None), cause)

    def _file(self, key: str) -> object:
        """A name with an ending or a slash is a path even if nothing is there, for the error to show."""
        value = self.values[key]
        found = found_from(self.file.parent, key, value)
        if found is value and isinstance(value, str) and {*"./\\"} & {*value}:
            return str((self.file.parent / user_path(value)).absolute())
        return found


def _refusal(
    check: Callable[[dict[str, Any]], object], values: Mapping[str, Any], left_out: str
) -> str | None:
    try:
        check({key: value for key, value in values.items() if key != left_out})
    except (UserError, TypeError) as error:
        return str(error)
    return None
